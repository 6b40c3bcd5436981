#pragma once

#include <dovetail/importers/traces/trace.hpp>
#include <dovetail/model/machine.hpp>

namespace dovetail::traces {

struct Profile {
    Machine machine;
    /// By activity: the time that the machine gives a copy, beside the opposite copies that it met.
    std::vector<Micros> copy_times;
    /// By activity. Ops that were seen side by side fit side by side, since their times already hold the slow-down.
    std::vector<double> shares;
    std::vector<Micros> times; ///< of each activity if it ran alone
    std::vector<std::string> notes;
};

/// Fits a machine to activities that are in order of start, with devices numbered densely. The card named `gpu` stands
/// in for what they do not show.
Profile fit_profile(const Trace& trace, std::size_t devices, const std::string& gpu);

} // namespace dovetail::traces
