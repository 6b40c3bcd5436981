#include "mending.hpp"

#include <dovetail/scheduler/scheduler.hpp>
#include <dovetail/scheduler/spec.hpp>

#include <algorithm>

namespace dovetail::advice {

namespace {

/// Nothing if no race has a new wait to offer.
std::optional<Workload> with_missing_waits(const Schedule& written) {
    Workload workload = *written.workload;
    bool has_changed = false;
    for (const Finding& finding : written.findings) {
        if (finding.fault != Fault::race || finding.second == no_id<StepId> || finding.first >= finding.second)
            continue;
        const OpId earlier = written.plan.steps[finding.first].op, later = written.plan.steps[finding.second].op;
        if (earlier == no_id<OpId> || later == no_id<OpId>) continue;
        if (std::ranges::count(workload.ops[later].after, earlier) > 0) continue;
        workload.ops[later].after.push_back(earlier);
        has_changed = true;
    }
    return has_changed ? std::optional(std::move(workload)) : std::nullopt;
}

} // namespace

Schedule with_races_mended(Schedule written, const Machine& machine) {
    ScheduleOptions options;
    options.scheduler = SchedulerSpec::as_written;
    options.launch = written.plan.launch;
    options.memory_limit = written.plan.memory_limit;
    options.host_memory_limit = written.plan.host_memory_limit;
    try {
        // The verifier notes only so many conflicts at a time.
        while (const std::optional<Workload> mended = with_missing_waits(written))
            written = schedule(*mended, machine, options);
    } catch (const InputError&) {
        return written; // with the findings whose waits cannot be planned
    }
    return written;
}

} // namespace dovetail::advice
