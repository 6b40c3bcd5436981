#pragma once

#include "trace.hpp"

#include <limits>

namespace dovetail::traces {

inline constexpr std::size_t none = std::numeric_limits<std::size_t>::max();
inline constexpr Micros never = std::numeric_limits<Micros>::infinity();
/// Shorter host time is carried over to the next op, and a shorter delay is noise.
inline constexpr Micros resolution = 2;
/// An op that starts this soon after another's end was waiting for it.
inline constexpr Micros reaction = 15;

struct Issue {
    Micros time = 0;
    std::size_t activity = none;
    const Call* call = nullptr;
    const EventWait* wait = nullptr;
    std::uint32_t thread = 0;
    bool queued = false;       ///< it waited for room on the device, so the host is not to blame
    Micros next_start = never; ///< the earliest start of an op that its thread issues from here on
    Micros next_issue = never; ///< of its thread's next op
};

/// The ops, waits and synchronisations of a trace in the order in which they were issued.
std::vector<Issue> issue_order(const Trace& trace);

} // namespace dovetail::traces
