#pragma once

#include <dovetail/importers/traces/trace.hpp>

namespace dovetail::traces {

/// Threads whose waits start and end within this part of their length of each other wait as one.
inline constexpr double in_step = 0.05;

/// Numbers the threads that issue ops from 0, in the calls and in the activities, and sets `trace.threads`. Threads
/// that take turns, as PyTorch's forward and backward passes do, or that keep in step, count as one. The activities are
/// in order of start.
void number_threads(Trace& trace);

} // namespace dovetail::traces
