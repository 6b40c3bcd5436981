#pragma once

#include <dovetail/scheduler/arrangement.hpp>
#include <dovetail/scheduler/search/budget.hpp>

namespace dovetail {

/// Anneals the order and the devices of the ops on the timetable, which is far cheaper than the simulator.
/// It stops early at `good_enough`. The budget counts timetables.
Arrangement improve_tasks(const Problem& problem, const Arrangement& start, Micros good_enough, Budget& budget,
                          std::uint64_t seed);

} // namespace dovetail
