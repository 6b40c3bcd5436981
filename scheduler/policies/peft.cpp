#include <dovetail/scheduler/list_scheduling.hpp>
#include <dovetail/scheduler/policies/policies.hpp>

#include <boost/range/adaptor/reversed.hpp>

#include <algorithm>

namespace dovetail::policies {

/// Arabnejad and Barbosa (2014). The optimistic cost of an op on a device is the longest path from its end to the
/// exit, if each later op could have the device that suits that path best.
Arrangement peft(const Problem& problem, const PolicyOptions& /*options*/) {
    const std::size_t devices = problem.machine().devices.size();
    const IdVector<DatumId, Micros> costs = mean_transfer_times(problem);
    std::vector<Micros> table_of_costs(problem.size() * devices);
    const auto optimistic = [&](OpId op, DeviceId device) -> Micros& {
        return table_of_costs[index(op) * devices + index(device)];
    };

    Priorities ranks(problem.size());
    for (const OpId op : boost::adaptors::reverse(problem.dependencies().order())) {
        IdVector<DeviceId, Micros> from_start(devices, std::numeric_limits<Micros>::infinity());
        for (const Placement& placement : problem.placements(op)) {
            from_start[placement.device] = optimistic(op, placement.device) + placement.time;
            ranks[op] += optimistic(op, placement.device) / static_cast<double>(problem.placements(op).size());
        }
        const Micros least = std::ranges::min(from_start);
        for_each_edge(problem, costs, op, [&](OpId earlier, Micros cost) {
            for (const DeviceId device : from_start.ids())
                optimistic(earlier, device) =
                    std::max(optimistic(earlier, device), std::min(from_start[device], least + cost));
        });
    }

    Timetable table(problem);
    for (const OpId op : order_by_priority(problem, ranks)) {
        const Placement placement = std::ranges::min(problem.placements(op), {}, [&](const Placement& there) {
            return table.earliest(op, there).end + optimistic(op, there.device);
        });
        table.book(op, table.earliest(op, placement));
    }
    return table.arrangement();
}

} // namespace dovetail::policies
