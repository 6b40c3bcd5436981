#pragma once

#include <dovetail/model/verdict.hpp>
#include <dovetail/scheduler/scheduler.hpp>

namespace dovetail::advice {

/// What a verdict on a plan may offer.
struct AdviceScope {
    bool is_saved = false;
    bool other_schedulers = true;
    bool assumed_ratios = true; ///< of compression
    bool proposals = true;      ///< otherwise only `advice`, which takes less planning
};

/// advise(), within a scope. Each cure changes the workload, the machine or the options, and is planned anew.
Verdict advise_on_plan(const Workload& workload, const Machine& machine, const ScheduleOptions& options,
                       const Schedule& current, const AdviceScope& scope);

} // namespace dovetail::advice
