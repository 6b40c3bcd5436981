#pragma once

#include <dovetail/importers/traces/trace.hpp>

namespace dovetail::traces {

/// A kernel stands still while its page faults are served, so those copies are not hidden behind it. Each such kernel
/// becomes one copy for each direction, and then a kernel with the rest of its time. The activities are in order of
/// start, and stay so.
void split_off_page_faults(Trace& trace);

/// Says how long kernels wait for page faults, if any do.
void note_page_faults(Trace& trace);

} // namespace dovetail::traces
