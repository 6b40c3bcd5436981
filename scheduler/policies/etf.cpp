#include <dovetail/scheduler/list_scheduling.hpp>
#include <dovetail/scheduler/policies/policies.hpp>

namespace dovetail::policies {

/// Hwang, Chow, Anger and Lee (1989). Among equal starts, the longest path to the end wins.
Arrangement etf(const Problem& problem, const PolicyOptions& /*options*/) {
    const Priorities levels = upward_ranks(problem, IdVector<DatumId, Micros>(problem.data().size(), 0));
    return schedule_greedily(problem, [&](const Timetable& table, OpId op) {
        Slot best{.start = std::numeric_limits<Micros>::infinity()};
        for (const Placement& placement : problem.placements(op))
            if (const Slot slot = table.earliest(op, placement); slot.start < best.start) best = slot;
        return Offer{best, {-best.start, levels[op]}};
    });
}

} // namespace dovetail::policies
