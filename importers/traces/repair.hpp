#pragma once

#include <dovetail/importers/traces/trace.hpp>

namespace dovetail::traces {

/// Turns what a profiler wrote into ops that a workload can hold, in order of start.
void repair(Trace& trace);

} // namespace dovetail::traces
