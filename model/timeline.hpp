#pragma once

#include <dovetail/model/ids.hpp>
#include <dovetail/model/units.hpp>

#include <string_view>

namespace dovetail {

/// The last thing that kept a step from starting.
enum class Stall : std::uint8_t {
    none,       ///< nothing, or not known, as in a measured timeline
    host,       ///< the host had not issued it yet
    stream,     ///< the step before it on its stream
    dependency, ///< a step whose result it needs
    memory,     ///< a step that was still using its addresses
    engine,     ///< a step that held its engine
};

constexpr std::string_view name_of(Stall stall) {
    switch (stall) {
    case Stall::host: return "host";
    case Stall::stream: return "stream";
    case Stall::dependency: return "dependency";
    case Stall::memory: return "memory";
    case Stall::engine: return "engine";
    default: return "none";
    }
}

struct Span {
    Micros start = 0;
    Micros end = 0;
    Stall stall = Stall::none;
    /// The step that it waited for. For Stall::host, the last step whose end the host had waited for, if any.
    StepId cause = no_id<StepId>;
};

/// When each step of a plan ran, predicted or measured. Time 0 is the host's first call.
struct Timeline {
    IdVector<StepId, Span> spans;
    Micros makespan = 0; ///< until the host has seen the last step end
};

} // namespace dovetail
