#include "needless_copies.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <tuple>

namespace dovetail::advice {

namespace {

NeedlessCopies by_buffers(const Workload& workload) {
    NeedlessCopies found{.downloads_are_likely = true, .uploads_are_likely = true};
    using Replica = std::tuple<std::string, Bytes, Bytes, Bytes, Bytes>;           // a device and a region
    IdVector<BufferId, std::map<Replica, bool>> uploaded(workload.buffers.size()); // whether more than once
    IdVector<BufferId, bool> changed(workload.buffers.size());
    for (const OpId id : workload.ops.ids()) {
        const Op& op = workload.ops[id];
        for (const auto& [buffer, region, mode] : op.accesses) {
            const Buffer& whole = workload.buffers[buffer];
            if (whole.has_one_address()) continue; // its copies only move pages
            if (writes(mode)) {
                changed[buffer] = true;
                uploaded[buffer].clear();
            } else if (op.kind == OpKind::d2h && !changed[buffer] && whole.starts == "host") {
                found.downloads.push_back(id);
            } else if (op.kind == OpKind::h2d) {
                const auto [entry, is_new] = uploaded[buffer].try_emplace(
                    {op.device, region.offset, region.size, region.rows, region.pitch}, false);
                if (is_new) continue;
                found.uploads.push_back(id);
                if (!std::exchange(entry->second, true)) found.resident_bytes += op.bytes;
            }
        }
    }
    return found;
}

/// Copies of one direction with no kernel between them.
using Burst = std::vector<OpId>;

std::vector<Burst> bursts_of(const Workload& workload) {
    std::vector<Burst> bursts;
    OpKind last = OpKind::kernel;
    for (const OpId id : workload.ops.ids()) {
        const Op& op = workload.ops[id];
        if (op.moves_value() && op.kind != last) bursts.emplace_back();
        if (op.moves_value()) bursts.back().push_back(id);
        if (op.moves_value() || (op.kind == OpKind::kernel && op.device != "host")) last = op.kind;
    }
    return bursts;
}

Bytes bytes_of(const Workload& workload, const std::vector<OpId>& copies) {
    Bytes total = 0;
    for (const OpId id : copies) total += workload.ops[id].bytes;
    return total;
}

/// An offloader takes a layer's tensors up, uses them, and takes all of them down again, layer after layer. One tensor
/// at a time proves nothing, since a result often has the size of its input.
void find_round_trips(const Workload& workload, const std::vector<Burst>& bursts, NeedlessCopies& found) {
    std::map<std::pair<StreamId, Bytes>, std::deque<OpId>> on_device;
    Bytes uploaded = 0;
    std::size_t layers = 0;
    for (const Burst& burst : bursts) {
        if (workload.ops[burst.front()].kind == OpKind::h2d) {
            for (const OpId id : burst) on_device[{stream_of(workload.ops[id]), workload.ops[id].bytes}].push_back(id);
            uploaded += bytes_of(workload, burst);
            continue;
        }
        const std::size_t before = found.downloads.size();
        for (const OpId id : burst) {
            std::deque<OpId>& alike = on_device[{stream_of(workload.ops[id]), workload.ops[id].bytes}];
            if (alike.empty()) continue;
            found.downloads.push_back(id);
            found.returned.push_back(alike.front());
            alike.pop_front();
        }
        layers += found.downloads.size() - before > 1 ? 1 : 0;
        on_device.clear();
    }
    if (2 * bytes_of(workload, found.downloads) < uploaded) found = {};
    found.downloads_are_likely = !found.downloads.empty() && layers > 1;
    std::ranges::sort(found.returned);
}

/// The least p for which every item equals the one p before it.
std::size_t shortest_period(const std::vector<Bytes>& items) {
    std::vector<std::size_t> border(items.size());
    for (std::size_t at = 1; at < items.size(); ++at) {
        std::size_t length = border[at - 1];
        while (length > 0 && items[at] != items[length]) length = border[length - 1];
        border[at] = items[at] == items[length] ? length + 1 : 0;
    }
    return items.size() - border.back();
}

/// Layers of several sizes that go up in the same order pass after pass are weights. Uploads of one size may as well be
/// batches, unless they come down again unchanged: those are weights, but the trace does not show how many.
void find_repeated_uploads(const Workload& workload, const std::vector<Burst>& bursts, NeedlessCopies& found) {
    constexpr Bytes smallest_layer = MiB;
    std::vector<Bytes> sizes;
    std::vector<OpId> uploads;
    for (const Burst& burst : bursts) {
        const Bytes size = bytes_of(workload, burst);
        if (workload.ops[burst.front()].kind != OpKind::h2d || size < smallest_layer) continue;
        sizes.push_back(size);
        uploads.insert(uploads.end(), burst.begin(), burst.end());
    }
    const std::size_t period = sizes.empty() ? 1 : shortest_period(sizes);
    const bool repeats = 2 * period <= sizes.size();
    found.uploads_are_likely = repeats && period > 2; // two sizes in turn may be a batch and its labels
    if (found.downloads_are_likely && !found.uploads_are_likely) {
        found.uploads = found.returned;
        found.resident_bytes = bytes_of(workload, found.returned);
    } else if (repeats) {
        found.uploads = std::move(uploads);
        for (std::size_t at = 0; at < period; ++at) found.resident_bytes += sizes[at];
    }
}

} // namespace

NeedlessCopies find_needless_copies(const WrittenProgram& program) {
    if (program.declares_data) return by_buffers(program.workload);
    NeedlessCopies found;
    // An op that does not say what it touches may change any buffer.
    if (!program.workload.buffers.empty()) return found;
    const std::vector<Burst> bursts = bursts_of(program.workload);
    find_round_trips(program.workload, bursts, found);
    find_repeated_uploads(program.workload, bursts, found);
    return found;
}

} // namespace dovetail::advice
