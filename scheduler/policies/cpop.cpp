#include <dovetail/scheduler/list_scheduling.hpp>
#include <dovetail/scheduler/policies/policies.hpp>

#include <algorithm>

namespace dovetail::policies {

namespace {

/// From the entry op of highest priority, always on to the successor of highest priority.
IdVector<OpId, bool> find_critical_path(const Problem& problem, const Priorities& priorities) {
    IdVector<OpId, bool> critical(problem.size(), false);
    std::vector<OpId> entries;
    for (const OpId op : problem.workload().ops.ids())
        if (problem.dependencies().into(op).empty()) entries.push_back(op);
    for (std::span<const OpId> next = entries; !next.empty();) {
        const OpId op = std::ranges::max(next, {}, [&](OpId other) { return static_cast<float>(priorities[other]); });
        critical[op] = true;
        next = problem.dependencies().successors(op);
    }
    return critical;
}

DeviceId fastest_device(const Problem& problem, const IdVector<OpId, bool>& critical) {
    IdVector<DeviceId, std::pair<int, Micros>> cost(problem.machine().devices.size()); // the most ops, then the time
    for (const OpId op : problem.workload().ops.ids()) {
        if (!critical[op]) continue;
        for (const Placement& placement : problem.placements(op)) {
            --cost[placement.device].first;
            cost[placement.device].second += placement.time;
        }
    }
    return static_cast<DeviceId>(std::ranges::min_element(cost) - cost.begin());
}

} // namespace

/// Topcuoglu, Hariri and Wu (2002).
Arrangement cpop(const Problem& problem, const PolicyOptions& /*options*/) {
    const IdVector<DatumId, Micros> costs = mean_transfer_times(problem);
    Priorities priorities = upward_ranks(problem, costs);
    const Priorities downward = downward_ranks(problem, costs);
    for (const OpId op : priorities.ids()) priorities[op] += downward[op];
    const IdVector<OpId, bool> critical = find_critical_path(problem, priorities);
    const DeviceId device = fastest_device(problem, critical);

    Timetable table(problem);
    for (const OpId op : order_by_priority(problem, priorities)) {
        const auto placements = problem.placements(op);
        const auto there = std::ranges::find(placements, device, &Placement::device);
        table.book(op, critical[op] && there != placements.end() ? table.earliest(op, *there) : table.soonest_done(op));
    }
    return table.arrangement();
}

} // namespace dovetail::policies
