#pragma once

#include <dovetail/model/units.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dovetail {

enum class Change : std::uint8_t {
    scheduler, ///< plan with another scheduler
    pin,       ///< keep pageable data in pinned memory
    memory,    ///< allow more device memory
    graph,     ///< launch as a CUDA graph
    serial,    ///< give up overlap, which gains next to nothing
    compress,  ///< let constants be packed
};

constexpr std::string_view name_of(Change change) {
    switch (change) {
    case Change::scheduler: return "scheduler";
    case Change::pin: return "pin";
    case Change::memory: return "memory";
    case Change::graph: return "graph";
    case Change::compress: return "compress";
    default: return "serial";
    }
}

/// One change, with the time per iteration that simulating it gave.
struct Advice {
    Change change = Change::scheduler;
    Micros predicted = 0;
    std::string text;
};

enum class Cure : std::uint8_t { pin, overlap, drop_sync, graph, keep_resident, drop_download, memory, compress };

constexpr std::string_view name_of(Cure cure) {
    switch (cure) {
    case Cure::pin: return "pin";
    case Cure::overlap: return "overlap";
    case Cure::drop_sync: return "drop-sync";
    case Cure::graph: return "graph";
    case Cure::keep_resident: return "keep-resident";
    case Cure::drop_download: return "drop-download";
    case Cure::memory: return "memory";
    default: return "compress";
    }
}

/// One thing to change at one place of a program. A place in a loop has many ops.
struct Edit {
    Cure kind = Cure::pin;
    std::string text;
    std::vector<std::string> ops;
    std::vector<std::string> buffers;
    std::optional<std::uint32_t> stream; ///< of the first op, after the change
    std::string event;                   ///< the op after which to record the event that the first op waits for
    std::string source;                  ///< a line of the user's file, or what the trace says of the call
};

/// Cures that were simulated together.
struct Proposal {
    std::vector<Cure> cures;
    Micros predicted = 0;
    Micros saved = 0;
    std::string text;
    std::vector<std::string> assumptions;
    std::vector<Edit> edits;

    std::string_view kind() const { return cures.size() == 1 ? name_of(cures.front()) : "combined"; }
};

/// What limits a schedule and what would help, in plain words.
struct Verdict {
    std::string text;
    std::vector<Advice> advice; ///< the shortest time first
    /// Likewise. For a trace or a hand-written schedule they change the program as written, and `advice` the plan.
    std::vector<Proposal> proposals;
    std::vector<std::string> notes; ///< doubts, and gains that rest on what only the user can know
};

} // namespace dovetail
