#include <dovetail/executor/backend.hpp>
#include <dovetail/executor/cpu/backend.hpp>
#include <dovetail/executor/cuda/backend.hpp>

#include <fmt/core.h>

namespace dovetail {

#if !DOVETAIL_HAS_CUDA
std::string why_no_gpu() {
    return "dovetail was built without the CUDA toolkit";
}
#endif

std::unique_ptr<Backend> open_backend(std::string_view name, [[maybe_unused]] int device) {
    if (name == "cpu" || (name == "auto" && !why_no_gpu().empty())) return open_cpu_backend();
    if (name != "auto" && name != "cuda" && name != "cuda-graph")
        throw InputError(
            fmt::format("unknown back end '{}'{}", name, suggest(name, {"auto", "cuda", "cuda-graph", "cpu"})));
#if DOVETAIL_HAS_CUDA
    if (why_no_gpu().empty()) return open_cuda_backend(name == "cuda-graph" ? Launch::graph : Launch::streams, device);
#endif
    throw DeviceError(fmt::format("cannot use the {} back end: {}. The cpu back end needs no GPU", name, why_no_gpu()));
}

} // namespace dovetail
