#pragma once

#include <dovetail/executor/backend.hpp>

namespace dovetail {

/// Defined only in a build with the toolkit. Requires that why_no_gpu() is empty.
std::unique_ptr<Backend> open_cuda_backend(Launch launch, int device);

} // namespace dovetail
