#pragma once

#include <dovetail/executor/backend.hpp>
#include <dovetail/executor/sampling.hpp>
#include <dovetail/model/fit.hpp>

namespace dovetail {

/// A small plan, written by hand, whose makespan tells something about a machine.
class Probe {
public:
    /// `figure` names what it mainly measures.
    explicit Probe(std::string figure = {}) : figure_(std::move(figure)) {}

    StepId kernel(Micros time, std::uint32_t stream, std::vector<StepId> waits = {});
    /// Between pinned memory and the device, without a buffer.
    StepId copy(OpKind kind, Bytes size, std::uint32_t stream, std::vector<StepId> waits = {});
    /// `pieces` of `size` bytes, from a buffer of their own, in one call on stream 0.
    StepId copy_buffer(OpKind kind, Bytes size, std::size_t pieces, HostMemory memory, Route route);
    /// Device memory for accesses of the op's shapes, filled before the run where the op reads.
    /// It shares the host memory of `earlier` operands, because pinning more takes longer than timing does.
    std::vector<Operand> operands_like(const Op& op, std::span<const Operand> earlier);
    StepId run(Op op, std::vector<Operand> operands, std::uint32_t stream, std::vector<StepId> waits = {});

    const std::string& figure() const { return figure_; }
    Observation& observation() { return observation_; }
    const Observation& observation() const { return observation_; }

private:
    BlockId add_block(BufferId buffer, const Region& region, bool preloaded);

    std::string figure_;
    Observation observation_;
    Bytes arena_ = 0;
};

/// Runs the probes in turn, and sets each one's measured time to its median.
std::vector<Samples> measure_probes(Backend& backend, const Machine& machine, const KernelLibrary& kernels,
                                    std::span<Probe> probes, Launch launch, const Patience& patience);

} // namespace dovetail
