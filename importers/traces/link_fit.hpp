#pragma once

#include <dovetail/importers/traces/trace.hpp>
#include <dovetail/model/machine.hpp>

namespace dovetail::traces {

struct TimedCopy {
    Bytes bytes = 0;
    bool pageable = false;
    Micros time = 0;    ///< for which it takes the link
    Micros opposed = 0; ///< for which copies ran the other way meanwhile
};

/// Fits the figures of `link` that the copies of one direction show, in a trace that lasts `span`. Says whether the
/// bandwidth is among them.
bool fit_link(Link& link, const std::vector<TimedCopy>& copies, Micros span);

} // namespace dovetail::traces
