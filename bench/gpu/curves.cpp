// Times the built-in kernels against their size, and prints the profile with those curves, as configs/machines ships
// it.

#include "gpu/support/rig.hpp"

#include <dovetail/executor/measure/calibrate.hpp>
#include <dovetail/model/kernel_costs.hpp>

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace dovetail::bench {
namespace {

/// One op, on buffers of its own.
struct Specimen {
    std::string kernel;
    std::vector<Bytes> read;
    std::vector<Bytes> written;
    std::vector<Bytes> updated;
    std::vector<Argument> args;

    /// `uses` of the op. Many keep its operands from all staying in the cache, as in a real workload.
    Workload workload(HostMemory inputs, HostMemory results, int uses) const {
        Workload made;
        Op op{.name = kernel, .kernel = kernel, .args = args};
        for (const auto& [sizes, mode] :
             {std::pair{read, AccessMode::read}, {written, AccessMode::write}, {updated, AccessMode::update}})
            for (const Bytes size : sizes)
                op.accesses.push_back(
                    {made.buffers.add({.size = size, .memory = writes(mode) ? results : inputs}), {0, size}, mode});
        for (int use = 0; use < uses; ++use) made.ops.add(op);
        return made;
    }
};

std::vector<Specimen> specimens() {
    std::vector<Specimen> all;
    for (const Bytes size :
         {4 * KiB, 32 * KiB, 128 * KiB, 512 * KiB, MiB, 2 * MiB, 4 * MiB, 8 * MiB, 32 * MiB, 128 * MiB}) {
        constexpr Bytes width = 1024, row = width * sizeof(float), signal_length = 2048;
        all.push_back({"saxpy", {size}, {}, {size}});
        all.push_back({"polynomial", {}, {}, {size}, {{"iterations", 1500}}});
        all.push_back({"black-scholes", {size, size, size}, {size, size}});
        all.push_back({"stencil", {size + 2 * row}, {size}, {}, {{"width", width}}});
        all.push_back({"word-count", {size}, {sizeof(std::uint64_t)}});
        all.push_back({"sort", {size}, {size}});
        all.push_back({"merge", {size / 2, size / 2}, {size}});
        if (size >= 8 * signal_length) all.push_back({"fft-filter", {size}, {size}, {}, {{"length", signal_length}}});
    }
    for (const Bytes size : {Bytes{64}, KiB, 16 * KiB, 128 * KiB, MiB})
        all.push_back({"sum", std::vector<Bytes>(200, size), {size}});
    // Libraries change their algorithms with the size, so these lie closer.
    for (const Bytes side : {32, 64, 96, 128, 192, 256, 320, 384, 512, 640, 768, 1024, 1280, 1536, 2048, 3072, 4096}) {
        const Bytes doubles = side * side * sizeof(double), floats = side * side * sizeof(float);
        all.push_back({"gemm", {doubles, doubles}, {}, {doubles}});
        all.push_back({"gemm", {floats, floats}, {}, {floats}, {{"precision", 32}}});
        all.push_back({"dense", {floats / 4, floats}, {floats / 4}});
        all.push_back({"linear", {2 * side * 32, floats / 2}, {2 * side * 32}});
        all.push_back({"potrf", {}, {}, {doubles}});
        all.push_back({"trsm", {doubles}, {}, {doubles}});
        all.push_back({"syrk", {doubles}, {}, {doubles}});
    }
    // The large batches that make a linear layer bound by arithmetic.
    constexpr Bytes width = 4096;
    for (const Bytes batch : {128, 512, 2048, 8192})
        all.push_back({"linear", {2 * batch * width, 2 * width * width}, {2 * batch * width}});
    return all;
}

std::pair<double, double> passes_and_share(Rig& rig, const Specimen& specimen, HostMemory results) {
    const Workload workload = rig.ready(specimen.workload(HostMemory::mapped, results, 2));
    const Cost cost = op_cost(workload, workload.ops.front(), rig.machine, first_device);
    return {cost.time / mapped_time(workload, workload.ops.front(), rig.machine, first_device), cost.share};
}

void run(const std::vector<std::string>& words) {
    Rig rig(words);
    const auto as_graph = open_backend("cuda-graph");
    Machine profile = rig.machine;
    KernelCurves curves{.card = profile.devices[first_device]};
    for (const Specimen& specimen : specimens()) {
        if (words.size() > 1 && std::ranges::count(words, specimen.kernel) == 0) continue;
        Workload workload = specimen.workload(HostMemory::pinned, HostMemory::pinned, 16);
        bind_kernels(workload, rig.kernels);
        time_kernels(*as_graph, workload, rig.kernels, rig.machine);
        const Op& op = workload.ops.front();
        std::vector<KernelPoint>& curve = curves.points[curve_name(op)];
        KernelPoint point = curve.empty() ? KernelPoint{} : curve.back();
        point.size = op.demand.size;
        point.timing = rig.machine.kernel_timings.at(kernel_signature(workload, op));
        point.peak = peak_time(curves.card, op.demand);
        // Larger ones take long over the link, and cross it as often.
        constexpr Bytes largest_mapped = 4 * MiB;
        if (op.demand.size <= largest_mapped) {
            std::tie(point.mapped, point.mapped_share) = passes_and_share(rig, specimen, HostMemory::mapped);
            if (!specimen.read.empty()) point.mapped_inputs = passes_and_share(rig, specimen, HostMemory::pinned).first;
        }
        curve.push_back(point);
    }
    profile.kernel_curves = std::make_shared<const KernelCurves>(std::move(curves));
    fmt::print("{}", machine_to_yaml(profile));
}

} // namespace
} // namespace dovetail::bench

int main(int argc, char** argv) {
    return dovetail::bench::run_benchmark(argc, argv, dovetail::bench::run);
}
