#pragma once

#include <dovetail/model/machine.hpp>
#include <dovetail/model/schedule.hpp>

namespace dovetail::advice {

/// A hand-written schedule with an `after` for each of its races. It keeps the findings that no wait mends.
Schedule with_races_mended(Schedule written, const Machine& machine);

} // namespace dovetail::advice
