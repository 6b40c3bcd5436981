#pragma once

#include <dovetail/scheduler/scheduler.hpp>

#include <set>

namespace dovetail::advice {

/// What a plan is made from, with changes that are being tried.
struct Variant {
    Workload workload;
    Machine machine;
    ScheduleOptions options;
    std::set<OpId> dropped; ///< ops of `workload` to plan without

    /// Nothing if the scheduler refuses it, or its plan has findings.
    std::optional<Schedule> plan() const;
};

} // namespace dovetail::advice
