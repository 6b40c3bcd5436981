#include "draft_program.hpp"

#include <dovetail/model/dependencies.hpp>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

namespace dovetail::advice {

namespace {

constexpr OpId no_op = no_id<OpId>;

void add_wait(Op& op, OpId earlier) {
    if (earlier != no_op) op.after.push_back(earlier);
}

/// The last of the device ops on each stream, which stands for the others.
std::vector<OpId> last_of_each_stream(const IdVector<OpId, Op>& ops, std::vector<OpId> ids) {
    std::erase_if(ids, [&](OpId id) { return !is_on_device(ops[id]); });
    std::ranges::sort(ids, std::greater{}, [&](OpId id) { return std::pair(stream_of(ops[id]), id); });
    const auto rest = std::ranges::unique(ids, {}, [&](OpId id) { return stream_of(ops[id]); });
    ids.erase(rest.begin(), rest.end());
    return ids;
}

/// The latest ops of a stream as written.
struct StreamTail {
    OpId upload = no_op;
    OpId work = no_op;
    OpId download = no_op;
    std::vector<OpId> awaited; ///< by downloads that have left the stream, on behalf of its later ops too
};

/// Without declared accesses: work needs the uploads before it, and a download needs both.
void infer_needs(const WrittenProgram& written, StreamTail& tail, Op& op) {
    if (op.kind == OpKind::h2d) return;
    const IdVector<OpId, Op>& ops = written.workload.ops;
    if (written.is_trace) std::erase_if(op.after, [&](OpId id) { return stream_of(ops[id]) == stream_of(op); });
    if (op.kind == OpKind::d2h) {
        tail.awaited.insert(tail.awaited.end(), op.after.begin(), op.after.end());
        add_wait(op, tail.work);
    } else {
        for (const OpId id : std::exchange(tail.awaited, {})) add_wait(op, id);
    }
    if (tail.work == no_op || tail.upload > tail.work) add_wait(op, tail.upload);
}

/// The host still waits for all that a stream held as written.
void follow_moved_copies(const WrittenProgram& written, std::map<StreamId, StreamTail>& tails, Op& op) {
    const auto wait_up_to = [&](StreamId stream, OpId last) {
        for (const OpId id : {tails[stream].upload, tails[stream].work, tails[stream].download})
            if (id < last) add_wait(op, id);
    };
    for (const OpId id : std::vector(op.after))
        if (is_on_device(written.workload.ops[id])) wait_up_to(stream_of(written.workload.ops[id]), id);
    if (op.stream) wait_up_to(*op.stream, no_op);
}

} // namespace

void remove_copies(const WrittenProgram& written, const std::vector<OpId>& copies, DraftProgram& draft) {
    IdVector<OpId, Op>& ops = draft.workload.ops;
    std::map<OpId, std::vector<OpId>> stand_ins;
    std::map<StreamId, OpId> last_on_stream;
    for (const OpId id : ops.ids()) {
        Op& op = ops[id];
        const bool goes = std::ranges::binary_search(copies, id);
        if (is_on_device(op)) {
            const OpId before = std::exchange(last_on_stream.try_emplace(stream_of(op), no_op).first->second, id);
            if (goes || stand_ins.contains(before)) add_wait(op, before);
        }
        // An edge within a stream would tie the op there if it later moved to another.
        const auto is_needed = [&](OpId other) {
            return goes || !is_on_device(op) || stream_of(ops[other]) != stream_of(op);
        };
        const bool had_waits = !op.after.empty();
        for (const OpId earlier : std::exchange(op.after, {})) {
            if (const auto found = stand_ins.find(earlier); found != stand_ins.end())
                std::ranges::copy_if(found->second, std::back_inserter(op.after), is_needed);
            else
                op.after.push_back(earlier);
        }
        if (had_waits && is_barrier(op)) draft.remove(id); // a sync that has nothing left to wait for
        if (!goes) continue;

        stand_ins[id] = last_of_each_stream(ops, op.after);
        draft.remove(id);
        if (!written.is_trace) continue;
        // The host's way to the call goes too, and so does the wait that is part of a pageable copy.
        const OpId before{index(id) - 1};
        if (ops.has(before) && ops[before].kind == OpKind::host && ops[before].time < longest_dispatch)
            ops[before].time = 0;
        if (written.workload.ops[id].memory != HostMemory::pageable) continue;
        for (const OpId next : written.host_ops_after(id)) {
            if (std::ranges::count(ops[next].after, id) == 0) continue;
            ops[next].after.clear();
            if (ops[next].kind == OpKind::sync) draft.remove(next);
        }
    }
}

void separate_copies(const WrittenProgram& written, DraftProgram& draft) {
    IdVector<OpId, Op>& ops = draft.workload.ops;
    std::map<StreamId, std::set<OpKind>> kinds{{StreamId{0}, {}}};
    for (const Op& op : written.workload.ops)
        if (is_on_device(op))
            kinds[stream_of(op)].insert(op.kind);
        else if (op.stream)
            kinds.try_emplace(*op.stream);
    const std::size_t first_new = index(kinds.rbegin()->first) + 1;
    std::map<std::pair<std::string, OpKind>, StreamId> new_streams;
    std::map<StreamId, StreamTail> tails;
    for (const OpId id : ops.ids()) {
        Op& op = ops[id];
        if (!is_on_device(op)) {
            follow_moved_copies(written, tails, op);
            continue;
        }
        if (kinds[stream_of(op)].size() == 1) continue;
        StreamTail& tail = tails[stream_of(op)];
        if (!written.declares_data) infer_needs(written, tail, op);
        (op.kind == OpKind::h2d ? tail.upload : op.kind == OpKind::d2h ? tail.download : tail.work) = id;
        const auto unused = static_cast<StreamId>(first_new + new_streams.size());
        if (op.moves_value()) op.stream = new_streams.try_emplace({op.device, op.kind}, unused).first->second;
    }
}

void remove_syncs(const WrittenProgram& written, const std::vector<OpId>& syncs, DraftProgram& draft) {
    IdVector<OpId, Op>& ops = draft.workload.ops;
    // A producer is an op that leaves something on a device, which a download does not.
    IdVector<OpId, OpId> producer_up_to(ops.size(), no_op);
    std::map<StreamId, OpId> last_producer, synced;
    std::map<StreamId, OpId> sync_seen;
    std::vector<OpId> owed; ///< what removed syncs waited for, and a trace's next sync therefore does not name
    OpId last_sync{0};
    for (const OpId id : ops.ids()) {
        Op& op = ops[id];
        if (op.kind == OpKind::sync && std::ranges::binary_search(syncs, id)) {
            for (const OpId earlier : last_of_each_stream(ops, op.after)) {
                synced[stream_of(ops[earlier])] = producer_up_to[earlier];
                owed.push_back(earlier);
            }
            for (const auto& [stream, producer] : last_producer)
                if (is_barrier(op) || op.stream == stream) synced[stream] = producer;
            last_sync = id;
            draft.remove(id);
        } else if (op.kind == OpKind::sync && written.is_trace && !is_barrier(op)) {
            for (const OpId earlier : last_of_each_stream(ops, std::exchange(owed, {}))) add_wait(op, earlier);
        }
        if (!is_on_device(op)) continue;
        OpId& producer = last_producer.try_emplace(stream_of(op), no_op).first->second;
        producer_up_to[id] = producer = op.kind == OpKind::d2h ? producer : id;
        if (written.declares_data) continue;
        // An op of a trace follows a download from before a sync only because that had ended.
        if (written.is_trace)
            for (const OpId earlier : std::exchange(op.after, {}))
                add_wait(op, earlier < last_sync ? producer_up_to[earlier] : earlier);
        if (op.kind == OpKind::h2d || std::exchange(sync_seen[stream_of(op)], last_sync) == last_sync) continue;
        const auto is_own_event = [&](OpId earlier) {
            return earlier > last_sync && stream_of(ops[earlier]) != stream_of(op);
        };
        if (std::ranges::none_of(op.after, is_own_event))
            for (const auto& [stream, earlier] : synced) add_wait(op, earlier);
    }
}

void order_accesses(DraftProgram& draft) {
    IdVector<OpId, Op>& ops = draft.workload.ops;
    const Dependencies dependencies(draft.workload, Cells(draft.workload));
    OpId last_barrier{0};
    for (const OpId id : ops.ids()) {
        if (is_barrier(ops[id])) last_barrier = id;
        for (const Edge& edge : dependencies.into(id))
            if (edge.buffer != no_id<BufferId> && edge.from >= last_barrier) add_wait(ops[id], edge.from);
    }
}

void drop_implied_waits(DraftProgram& draft) {
    IdVector<OpId, Op>& ops = draft.workload.ops;
    std::map<std::pair<StreamId, StreamId>, OpId> followed;
    for (Op& op : ops) {
        if (!is_on_device(op) || op.after.empty()) continue;
        for (const OpId earlier : last_of_each_stream(ops, std::exchange(op.after, {}))) {
            if (stream_of(ops[earlier]) == stream_of(op)) continue;
            const auto [last, is_new] = followed.try_emplace({stream_of(op), stream_of(ops[earlier])}, earlier);
            if (is_new || last->second < earlier) op.after.push_back(last->second = earlier);
        }
    }
}

void capture_graphs(const WrittenProgram& written, Micros call, DraftProgram& draft) {
    constexpr std::size_t fewest_ops = 8;
    IdVector<OpId, Op>& ops = draft.workload.ops;
    Capture run;
    std::vector<OpId> dispatches; // the host's work before each op of the run
    const auto end_run = [&] {
        while (!dispatches.empty() && (run.empty() || dispatches.back() > run.back())) dispatches.pop_back();
        // Ops that cost the host nothing are a graph already.
        const bool is_launched = call > 0 || 4 * dispatches.size() >= run.size();
        if (run.size() >= fewest_ops && is_launched) {
            for (const OpId id : dispatches)
                if (id > run.front()) draft.remove(id);
            draft.captures.push_back(run);
        } else {
            for (const OpId id : dispatches) ops[id].time = ops[id].time.value_or(0) + call;
        }
        run.clear();
        dispatches.clear();
    };
    for (const OpId id : ops.ids()) {
        const Op& op = ops[id];
        if (draft.removed[id]) continue;
        if (is_on_device(op) && op.device != "host" && !(op.moves_value() && op.memory != HostMemory::pinned))
            run.push_back(id);
        else if (written.is_trace && op.kind == OpKind::host && op.after.empty() && op.time < longest_dispatch)
            dispatches.push_back(id);
        else
            end_run();
    }
    end_run();
}

} // namespace dovetail::advice
