#include <dovetail/scheduler/list_scheduling.hpp>
#include <dovetail/scheduler/policies/policies.hpp>

namespace dovetail::policies {

/// Ibarra and Kim (1977), on the ops that are ready.
Arrangement min_min(const Problem& problem, const PolicyOptions& /*options*/) {
    return schedule_greedily(problem, [](const Timetable& table, OpId op) {
        const Slot slot = table.soonest_done(op);
        return Offer{slot, {-slot.end, 0}};
    });
}

Arrangement max_min(const Problem& problem, const PolicyOptions& /*options*/) {
    return schedule_greedily(problem, [](const Timetable& table, OpId op) {
        const Slot slot = table.soonest_done(op);
        return Offer{slot, {slot.end, 0}};
    });
}

} // namespace dovetail::policies
