#pragma once

#include <dovetail/importers/traces/trace.hpp>
#include <dovetail/model/machine.hpp>

namespace dovetail::traces {

/// What the traced program did, in the order in which its host did it.
struct Statement {
    OpKind kind = OpKind::kernel;
    std::size_t activity = 0; ///< unless it is a host op or a sync
    std::uint32_t stream = 0; ///< of a host op, its thread; where there are several, the GPU's streams follow them
    Interval time;
    std::vector<std::size_t> after; ///< earlier statements
};

/// Works out the host's time and the dependencies, by the rules in docs/traces.md. The activities are in order of
/// start.
std::vector<Statement> reconstruct(const Trace& trace, const Overheads& overheads);

} // namespace dovetail::traces
