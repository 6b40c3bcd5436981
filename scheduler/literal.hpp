#pragma once

#include <dovetail/scheduler/problem.hpp>

namespace dovetail {

/// A hand-written schedule as it stands: its streams, a wait for each `after` between streams, each buffer whole on
/// every device that uses it, and nothing added. The plan may well fail verification.
Plan literal_plan(const Problem& problem);

} // namespace dovetail
