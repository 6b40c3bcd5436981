#include <dovetail/scheduler/list_scheduling.hpp>
#include <dovetail/scheduler/policies/policies.hpp>

namespace dovetail::policies {

/// Topcuoglu, Hariri and Wu (2002).
Arrangement heft(const Problem& problem, const PolicyOptions& /*options*/) {
    return list_schedule(problem, upward_ranks(problem, mean_transfer_times(problem)));
}

} // namespace dovetail::policies
