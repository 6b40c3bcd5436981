#include "cures.hpp"

#include <algorithm>
#include <iterator>

namespace dovetail::advice {

namespace {

/// A framework frees a tensor's host memory once it is up, and maps new pages for it to come down. That is the long
/// work right after such a copy, as far as the tensor's size explains it.
std::vector<OpId> find_allocations(const WrittenProgram& program, const NeedlessCopies& copies) {
    constexpr BytesPerMicro slowest_mapping = 1000;
    std::vector<OpId> found;
    if (!program.is_trace || !copies.downloads_are_likely) return found;
    const IdVector<OpId, Op>& ops = program.workload.ops;
    for (const std::vector<OpId>* direction : {&copies.returned, &copies.downloads})
        for (const OpId copy : *direction)
            for (const OpId id : program.host_ops_after(copy))
                if (ops[copy].memory == HostMemory::pageable && ops[id].time > longest_dispatch &&
                    ops[id].time < static_cast<double>(ops[copy].bytes) / slowest_mapping)
                    found.push_back(id);
    return found;
}

/// A pageable copy's call returns well after the copy has ended, the later the larger it is: by 7 to 9 us a megabyte on
/// an H200's host. A trace gives that time to the host's next op.
void shorten_call(const WrittenProgram& program, OpId copy, DraftProgram& draft) {
    constexpr BytesPerMicro releasing_pages = 100'000;
    const OpId next{index(copy) + 1};
    if (!program.is_trace || !draft.workload.ops.has(next) || draft.workload.ops[next].kind != OpKind::host) return;
    std::optional<Micros>& time = draft.workload.ops[next].time;
    time = std::max(0.0, time.value_or(0) - static_cast<double>(program.workload.ops[copy].bytes) / releasing_pages);
}

std::vector<OpId> copies_to_remove(const NeedlessCopies& copies, const std::set<Cure>& cures) {
    const bool stays = cures.contains(Cure::keep_resident);
    // What never goes up has no reason to come down.
    const bool drops =
        cures.contains(Cure::drop_download) || (stays && copies.downloads_are_likely && !copies.returned.empty());
    const std::vector<OpId> nothing;
    std::vector<OpId> removed;
    std::ranges::merge(stays ? copies.uploads : nothing, drops ? copies.downloads : nothing,
                       std::back_inserter(removed));
    return removed;
}

} // namespace

Symptoms::Symptoms(const WrittenProgram& program, const Machine& machine)
    : copies(find_needless_copies(program)), waits(find_needless_waits(program, copies)),
      allocations(find_allocations(program, copies)) {
    const bool has_rates = std::ranges::any_of(machine.links, [](const Link& link) { return !link.pageable.empty(); });
    for (const OpId id : program.workload.ops.ids()) {
        const Op& op = program.workload.ops[id];
        if (op.moves_value() && op.memory == HostMemory::pageable && (has_rates || op.time))
            pageable_copies.push_back(id);
    }
}

DraftProgram apply_cures(const WrittenProgram& program, const Symptoms& symptoms, const std::set<Cure>& cures,
                         const Machine& machine) {
    DraftProgram draft(program);
    const std::vector<OpId> removed = copies_to_remove(symptoms.copies, cures);
    if (cures.contains(Cure::pin)) {
        draft.workload = with_host_memory(std::move(draft.workload), HostMemory::pinned, HostMemory::pageable);
        for (const OpId id : symptoms.waits.after_pageable) draft.workload.ops[id].after.clear();
    }
    for (const OpId copy : symptoms.pageable_copies)
        if (cures.contains(Cure::pin) || std::ranges::binary_search(removed, copy)) shorten_call(program, copy, draft);
    if (cures.contains(Cure::pin) || !removed.empty())
        for (const OpId id : symptoms.allocations) draft.workload.ops[id].time = 0;
    if (!removed.empty()) remove_copies(program, removed, draft);
    if (cures.contains(Cure::overlap)) separate_copies(program, draft);
    if (cures.contains(Cure::drop_sync)) remove_syncs(program, symptoms.waits.syncs, draft);
    const bool loses_order = !removed.empty() || cures.contains(Cure::overlap) || cures.contains(Cure::drop_sync);
    if (!draft.workload.buffers.empty() && loses_order) order_accesses(draft);
    drop_implied_waits(draft);
    if (cures.contains(Cure::graph)) capture_graphs(program, machine.streams.kernel_call, draft);
    return draft;
}

} // namespace dovetail::advice
