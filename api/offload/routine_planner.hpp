#pragma once

#include "call_history.hpp"
#include "weight_store.hpp"

#include <dovetail/report/report.hpp>

namespace dovetail::offload {

/// The weights of each use.
using UseTable = IdVector<UseId, std::vector<BufferId>>;

/// Plans and predicts a routine over the weights of a store.
class RoutinePlanner {
public:
    /// Refers to the store and the table.
    RoutinePlanner(Machine machine, WeightStore& store, const UseTable& uses)
        : machine_(std::move(machine)), store_(store), uses_(uses) {}

    /// Throws InputError if a use does not fit.
    Schedule plan(const Routine& routine, Bytes memory) const;
    /// The same plan with other times.
    Schedule assess(const Routine& routine, Plan plan) const;
    /// What plan() makes as short as it can: the time of a pass whose uses are quicker than they were timed.
    Micros time_in_haste(const Routine& routine, const Plan& plan) const;
    /// For a walker that has no plan to follow.
    Schedule nothing() const;

    std::vector<BufferId> resident(const Schedule& schedule) const;
    /// What the model adds to the times of a pass's uses even if no upload holds it up: unpacking, and gaps.
    Micros overhead(const Schedule& schedule) const;
    /// With the verdict, and so with what more memory would buy.
    Report report(const Routine& routine, const Schedule& schedule, std::optional<Samples> measured,
                  Hardware hardware) const;

private:
    Workload workload_of(const Routine& routine) const;

    Machine machine_;
    WeightStore& store_;
    const UseTable& uses_;
};

} // namespace dovetail::offload
