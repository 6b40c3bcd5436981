#pragma once

#include <dovetail/importers/traces/trace.hpp>

namespace dovetail::traces {

/// Nsight's table has no row for a CUDA graph that was recorded as a whole, which is the default. Adds a note where
/// the GPU's idle time may be such graphs, and kernels where it can hardly be anything else.
void allow_for_omitted_graphs(Trace& trace);

} // namespace dovetail::traces
