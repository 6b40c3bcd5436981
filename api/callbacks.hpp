#pragma once

#include "task.hpp"

namespace dovetail {

/// A kernel that calls the callback with the op's tag. The callbacks must outlive it.
Kernel kernel_of_callbacks(const std::vector<Callback>& callbacks);

} // namespace dovetail
