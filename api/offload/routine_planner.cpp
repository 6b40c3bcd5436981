#include "routine_planner.hpp"

#include "../judge.hpp"
#include "../ordered_planning.hpp"
#include "../version.hpp"

#include <dovetail/model/explain.hpp>
#include <dovetail/model/packing.hpp>

#include <fmt/format.h>

#include <numeric>

namespace dovetail::offload {

namespace {

/// A call waits while it is planned, and a full search gains under 1% on a chain.
ScheduleOptions options_for(Bytes memory) {
    constexpr std::uint64_t many_passes = 1000;
    return {.scheduler = "auto:once=1", .memory_limit = memory, .iterations = many_passes, .overlap_iterations = true};
}

/// A plan for the times as they were measured keeps the link just as busy as the kernels, so any jitter in either
/// holds the other up. Slack on the link costs only a little more unpacking.
Routine in_haste(Routine routine) {
    constexpr double part_of_time = 0.7;
    for (Micros& time : routine.times) time *= part_of_time;
    return routine;
}

} // namespace

Workload RoutinePlanner::workload_of(const Routine& routine) const {
    Workload workload{.name = "model", .buffers = store_.buffers()};
    std::map<BufferId, std::size_t> counts;
    for (std::size_t at = 0; at < routine.uses.size(); ++at) {
        const std::vector<BufferId>& weights = uses_[routine.uses[at]];
        Op op{.name = workload.buffers[weights.front()].name, .device = machine_.devices[first_device].name};
        if (const std::size_t count = ++counts[weights.front()]; count > 1) op.name += fmt::format(" ({})", count);
        for (const BufferId id : weights) op.accesses.push_back({id, {0, workload.buffers[id].size}});
        if (at > 0) op.after.push_back(static_cast<OpId>(at - 1));
        if (!routine.times.empty()) op.time = routine.times[at];
        workload.ops.add(std::move(op));
    }
    return workload;
}

Schedule RoutinePlanner::plan(const Routine& routine, Bytes memory) const {
    // Where the disk holds a pass up, all that can should stay, as it does for tasks without times.
    const Routine assumed = store_.overflows() ? Routine{routine.uses} : in_haste(routine);
    return assess(routine, plan_in_order(workload_of(assumed), machine_, options_for(memory)).plan);
}

Micros RoutinePlanner::time_in_haste(const Routine& routine, const Plan& plan) const {
    return assess(in_haste(routine), plan).time();
}

Schedule RoutinePlanner::assess(const Routine& routine, Plan plan) const {
    Schedule schedule = dovetail::assess(workload_of(routine), machine_, std::move(plan));
    if (const Micros reading = store_.time_to_read(schedule); reading > 0) {
        // The thread that launches the kernels also reads the files.
        schedule.period =
            std::max(schedule.time(), std::accumulate(routine.times.begin(), routine.times.end(), reading));
        schedule.range = {schedule.time(), schedule.time()};
    }
    return schedule;
}

Schedule RoutinePlanner::nothing() const {
    return {.workload = std::make_shared<const Workload>(workload_of({}))};
}

std::vector<BufferId> RoutinePlanner::resident(const Schedule& schedule) const {
    return resident_load(*schedule.workload, machine_, schedule.plan).buffers;
}

Micros RoutinePlanner::overhead(const Schedule& schedule) const {
    Micros time = 0;
    for (const Op& op : schedule.workload->ops)
        time += machine_.streams.kernel_gap +
                (op.unpacks ? unpacking_time(machine_, first_device, op.accesses.back().region.size) : 0);
    return time;
}

Report RoutinePlanner::report(const Routine& routine, const Schedule& schedule, std::optional<Samples> measured,
                              Hardware hardware) const {
    const PlanOptions options{.schedule = options_for(schedule.plan.memory_limit)};
    Report report{.version = std::string(version()),
                  .workload = schedule.workload->name,
                  .machine = machine_,
                  .hardware = std::move(hardware),
                  .iterations = options.schedule.iterations,
                  .results = {Result{.scheduler = schedule.plan.scheduler,
                                     .memory_limit = schedule.plan.memory_limit,
                                     .schedule = schedule}}};
    if (measured) report.results.front().measurement = Measurement{*measured};
    const Micros reading = store_.time_to_read(schedule);
    report.verdict = reading == 0 ? verdict_on(report, workload_of(routine), options)
                                  : Verdict{fmt::format("A pass reads files for {}, which the timeline leaves out; "
                                                        "more memory on the device or the host would shorten that.",
                                                        format_time(reading))};
    return report;
}

} // namespace dovetail::offload
