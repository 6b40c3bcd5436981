#include <dovetail/scheduler/list_scheduling.hpp>
#include <dovetail/scheduler/policies/policies.hpp>

namespace dovetail::policies {

Arrangement critical_path(const Problem& problem, const PolicyOptions& /*options*/) {
    const IdVector<DatumId, Micros> free_transfers(problem.data().size(), 0);
    return list_schedule(problem, upward_ranks(problem, free_transfers));
}

} // namespace dovetail::policies
