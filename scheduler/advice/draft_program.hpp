#pragma once

#include "written_program.hpp"

namespace dovetail::advice {

/// Ops of devices that are launched as one graph.
using Capture = std::vector<OpId>;

/// A written program under change. Ops keep their ids: one that is removed stays as host work of no length.
struct DraftProgram {
    explicit DraftProgram(const WrittenProgram& written)
        : workload(written.workload), removed(written.workload.ops.size()) {}

    Workload workload;
    IdVector<OpId, bool> removed;
    std::vector<Capture> captures;

    void remove(OpId id) {
        workload.ops[id] = {.name = std::move(workload.ops[id].name), .kind = OpKind::host, .time = 0};
        removed[id] = true;
    }
};

// The changes, in the order in which they apply.

/// What waited for a copy then waits for what the copy did. `copies` are sorted.
void remove_copies(const WrittenProgram& written, const std::vector<OpId>& copies, DraftProgram& draft);
/// Gives the uploads and the downloads of each device a stream, unless theirs holds nothing else.
void separate_copies(const WrittenProgram& written, DraftProgram& draft);
/// Events take over where one stream may need another's work. `syncs` are sorted.
void remove_syncs(const WrittenProgram& written, const std::vector<OpId>& syncs, DraftProgram& draft);
/// Adds the waits that the declared accesses need.
void order_accesses(DraftProgram& draft);
/// Leaves each stream only the waits that tell it something new.
void drop_implied_waits(DraftProgram& draft);
/// Captures each long run of ops that the host only launches. A launch outside them costs `call`.
void capture_graphs(const WrittenProgram& written, Micros call, DraftProgram& draft);

} // namespace dovetail::advice
