#pragma once

#include <dovetail/model/plan.hpp>
#include <dovetail/model/timeline.hpp>

#include <memory>
#include <span>

namespace dovetail {

/// Predicts a plan whose waits all point to earlier steps.
Timeline simulate(const Workload& workload, const Machine& machine, const Plan& plan);

/// One way to issue a fixed set of steps, as flat arrays by position in the issue order.
struct Ordering {
    std::vector<StepId> steps;
    std::vector<StreamId> streams; ///< numbered densely
    /// Position p waits for the earlier positions waits[first_wait[p]] to waits[first_wait[p + 1] - 1].
    std::vector<std::uint32_t> first_wait{0};
    std::vector<std::uint32_t> waits;
};

/// For search: prices the steps once, then predicts any ordering of them, or of some of them, without allocating.
/// It gives what simulate() gives for the same plan. One object serves one thread.
class Simulator {
public:
    /// The streams and waits of `steps` are not read.
    Simulator(const Workload& workload, const Machine& machine, std::span<const Step> steps, Launch launch);
    Simulator(Simulator&&) noexcept;
    ~Simulator();

    Micros makespan(const Ordering& ordering);
    /// By position. It tells the stalls apart only as host, stream, engine and, for any wait, dependency.
    Timeline timeline(const Ordering& ordering);

private:
    class Run;
    std::unique_ptr<Run> run_;
};

} // namespace dovetail
