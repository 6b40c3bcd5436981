#pragma once

#include <dovetail/model/workload.hpp>

#include <vector>

namespace dovetail::advice {

/// Longer work of a traced host is more than a framework's way from one call to the next.
inline constexpr Micros longest_dispatch = 1000;

/// A trace or a hand-written schedule, as its host issues it.
struct WrittenProgram {
    explicit WrittenProgram(const Workload& given);

    std::vector<OpId> given_ids; ///< of each op
    Workload workload;           ///< in the order of issue, so that every edge points back
    bool is_trace = false;       ///< its edges and its host ops were inferred
    bool declares_data = false;  ///< every op of a device says which bytes it touches

    /// The ops of the host from this one's successor up to the next op of a device.
    std::vector<OpId> host_ops_after(OpId id) const;
    /// The line of a hand-written file, or what a trace says of the call. May be empty.
    std::string source_of(OpId id) const;
    std::string source_of(BufferId id) const;
};

inline bool is_on_device(const Op& op) {
    return !runs_on_host_thread(op.kind);
}

/// By an import's name for the copies of managed memory that no call asked for.
inline bool is_page_fault(const Op& op) {
    return op.recorded && op.moves_value() && op.name.starts_with("page-faults");
}

inline StreamId stream_of(const Op& op) {
    return op.stream.value_or(StreamId{0});
}

} // namespace dovetail::advice
