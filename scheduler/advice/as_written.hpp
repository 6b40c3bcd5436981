#pragma once

#include <dovetail/model/schedule.hpp>
#include <dovetail/model/verdict.hpp>

#include <map>

namespace dovetail::advice {

/// A trace or a hand-written schedule, and what to hold its cures against.
struct WrittenCase {
    const Schedule& as_written;
    Machine machine;
    /// What gains are counted from, if not from the time of `as_written`.
    std::optional<Micros> recorded;
    /// For each cure that rests on a figure which was not measured on that machine, the sentence that says so.
    std::map<Cure, std::string> borrowed;
    bool was_mended = false; ///< `as_written` has waits that the user's program lacks
    /// dovetail's own plan, if it does the same work.
    const Schedule* planned = nullptr;
};

/// What limits the program itself, and its proposals. It gives no `advice`, which is about plans. Nothing for a program
/// with findings, or one that takes no time.
std::optional<Verdict> advise_as_written(const WrittenCase& given);

} // namespace dovetail::advice
