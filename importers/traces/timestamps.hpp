#pragma once

#include <dovetail/importers/traces/trace.hpp>

namespace dovetail::traces {

// Both take activities in order of start, leave them so, and add a note where they doubt the profiler.

/// Leaves out the ops that the profiler put at the zero of its clock, and tells of all that had no time.
void drop_untimed(Trace& trace);

/// Makes the ops of each stream follow one another, as they do in a workload.
void separate_overlaps(Trace& trace);

} // namespace dovetail::traces
