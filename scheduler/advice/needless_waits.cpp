#include "needless_waits.hpp"

#include <algorithm>
#include <limits>

namespace dovetail::advice {

namespace {

/// More than one core reads, so that a doubtful wait stays.
constexpr BytesPerMicro quickest_reading = 50'000;
/// A trace leaves shorter work of the host out, and a look at one number takes less.
constexpr Micros unseen_host_work = 2;
constexpr Bytes nothing_downloaded = std::numeric_limits<Bytes>::max();

/// What the host does between two ops of a device.
struct HostTurn {
    std::vector<OpId> ops;
    Micros work = 0;
    bool declares_accesses = false;
};

} // namespace

NeedlessWaits find_needless_waits(const WrittenProgram& program, const NeedlessCopies& copies) {
    const IdVector<OpId, Op>& ops = program.workload.ops;
    NeedlessWaits found;
    Bytes smallest_result = nothing_downloaded; // since the host last waited
    for (const OpId id : ops.ids()) {
        if (!is_on_device(ops[id])) continue;
        const bool is_unchanged = copies.downloads_are_likely && std::ranges::binary_search(copies.downloads, id);
        if (ops[id].kind == OpKind::d2h && !is_unchanged) smallest_result = std::min(smallest_result, ops[id].bytes);

        HostTurn turn{program.host_ops_after(id)};
        const auto waits = [&](OpId op) { return ops[op].kind == OpKind::sync || !ops[op].after.empty(); };
        turn.ops.erase(turn.ops.begin(), std::ranges::find_if(turn.ops, waits));
        if (turn.ops.empty() || index(turn.ops.back()) + 1 == ops.size()) continue;
        for (const OpId op : turn.ops) {
            turn.work += ops[op].time.value_or(0);
            turn.declares_accesses |= !ops[op].accesses.empty();
        }
        const auto result = static_cast<double>(std::exchange(smallest_result, nothing_downloaded));
        const bool shows_all_work = program.declares_data && turn.work == 0;
        if (turn.declares_accesses || (!shows_all_work && result / quickest_reading <= turn.work + unseen_host_work))
            continue;
        for (const OpId op : turn.ops) {
            if (ops[op].kind == OpKind::sync)
                found.syncs.push_back(op);
            else if (program.is_trace && ops[id].memory == HostMemory::pageable && waits(op))
                found.after_pageable.push_back(op);
        }
    }
    return found;
}

} // namespace dovetail::advice
