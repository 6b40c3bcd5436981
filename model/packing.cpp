#include <dovetail/model/costs.hpp>
#include <dovetail/model/packing.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace dovetail {

namespace {

constexpr Bytes packed_granule = 16;

// Plain bytes for each byte that the device's memory can move, as measured on an H200.
constexpr double unpacked_per_byte_moved = 0.54;
constexpr double packed_per_byte_moved = 0.25;

Micros codec_time(const Machine& machine, const Device& device, BytesPerMicro stated, double estimate, Bytes plain) {
    if (stated == 0 && machine.provenance.origin == Origin::defined) return 0;
    const BytesPerMicro rate = stated > 0 ? stated : estimate * device.memory_bandwidth;
    return device.shortest_kernel + static_cast<double>(plain) / rate;
}

std::string_view obstacle_in(const Buffer& buffer) {
    if (buffer.changes) return "changes between iterations";
    if (buffer.starts_on_disk || buffer.ends_on_disk) return "lives on disk";
    if (buffer.starts != "host") return "does not start on the host";
    if (!buffer.ends.empty() && buffer.ends != "host") return "ends on a device";
    if (buffer.memory == HostMemory::mapped || buffer.memory == HostMemory::managed)
        return "is in mapped or managed memory";
    return buffer.packs == no_id<BufferId> ? "" : "is packed already";
}

std::string_view obstacle_in(const Op& op, const Access& access) {
    if (writes(access.mode)) return "is written";
    const bool may_run_on_host =
        op.device == "host" ||
        (op.device.empty() && std::ranges::count(op.device_times, "host", &DeviceTime::device) > 0);
    return op.kind != OpKind::kernel || may_run_on_host ? "is read by an op that is not a kernel on a device" : "";
}

void check_packed(const Workload& workload, std::span<const PackedBuffer> packed) {
    IdVector<BufferId, std::string_view> obstacles = obstacles_to_packing(workload);
    for (const auto& [id, room] : packed) {
        if (!workload.buffers.has(id))
            throw InputError(
                fmt::format("the plan packs buffer {}, which '{}' does not have", index(id), workload.name));
        const Buffer& buffer = workload.buffers[id];
        if (!obstacles[id].empty()) workload.reject(buffer, fmt::format("{}, so no plan can pack it", obstacles[id]));
        if (room == 0 || room % packed_granule != 0 || room > round_up(buffer.size, packed_granule))
            workload.reject(buffer, fmt::format("cannot be packed into {} bytes; the room is a multiple of {}, above 0 "
                                                "and no larger than the buffer",
                                                room, packed_granule));
        obstacles[id] = "is packed already";
    }
}

bool has_forward_edges(const Workload& workload) {
    for (const OpId id : workload.ops.ids())
        if (std::ranges::any_of(workload.ops[id].after, [&](OpId other) { return other > id; })) return true;
    return false;
}

/// The latest run of one packed buffer's readers.
struct RunOfReaders {
    BufferId packed = no_id<BufferId>; ///< none: the buffer stays plain
    std::uint32_t count = 0;
    double touched = 0; ///< by all ops up to its last reader
    std::string device;
};

Op unpacking_op(const Workload& workload, BufferId plain, const RunOfReaders& run) {
    const Buffer& buffer = workload.buffers[plain];
    const Bytes room = workload.buffers[run.packed].size;
    return {
        .name = "unpack " + buffer.name + (run.count > 1 ? fmt::format(" ({})", run.count) : ""),
        .accesses = {{run.packed, {.size = room}, AccessMode::read}, {plain, {.size = buffer.size}, AccessMode::write}},
        .device = run.device,
        .demand = {.traffic = room + buffer.size},
        .position = buffer.position,
        .unpacks = true};
}

void insert_unpacking(Workload& workload, IdVector<BufferId, RunOfReaders> runs) {
    // A second unpacking follows the readers of the first, which could close a cycle with an edge against file order.
    const bool may_repeat = !has_forward_edges(workload);
    IdVector<OpId, Op> ops;
    IdVector<OpId, OpId> new_id;
    double touched = 0;
    for (Op& op : workload.ops) {
        const double before = touched;
        for (const Access& access : op.accesses) touched += static_cast<double>(access.region.bytes());
        for (const Access& access : op.accesses) {
            RunOfReaders& run = runs[access.buffer];
            if (run.packed == no_id<BufferId>) continue;
            const bool has_ended = run.device != op.device ||
                                   before - run.touched >= static_cast<double>(workload.buffers[access.buffer].size);
            if (run.count == 0 || (may_repeat && has_ended)) {
                ++run.count;
                run.device = op.device;
                ops.add(unpacking_op(workload, access.buffer, run));
            }
            run.touched = touched;
        }
        new_id.add(ops.add(std::move(op)));
    }
    for (Op& op : ops)
        for (OpId& earlier : op.after) earlier = new_id[earlier];
    workload.ops = std::move(ops);
}

} // namespace

Bytes packed_size(Bytes plain, double ratio) {
    constexpr double rounding = 0.01; // of a byte, so that dividing twice adds none
    const double bytes = std::ceil(static_cast<double>(plain) / std::max(1.0, ratio) - rounding);
    return round_up(static_cast<Bytes>(std::max(1.0, bytes)), packed_granule);
}

IdVector<BufferId, std::string_view> obstacles_to_packing(const Workload& workload) {
    IdVector<BufferId, std::string_view> obstacles;
    const bool is_hand_written = workload.has_streams();
    for (const Buffer& buffer : workload.buffers)
        obstacles.add(is_hand_written ? "belongs to a hand-written schedule" : obstacle_in(buffer));
    IdVector<BufferId, bool> is_used(workload.buffers.size(), false);
    for (const Op& op : workload.ops)
        for (const Access& access : op.accesses) {
            is_used[access.buffer] = true;
            if (obstacles[access.buffer].empty()) obstacles[access.buffer] = obstacle_in(op, access);
        }
    for (const BufferId id : obstacles.ids())
        if (!is_used[id] && obstacles[id].empty()) obstacles[id] = "is never read";
    return obstacles;
}

std::vector<PackedBuffer> packable_buffers(const Workload& workload) {
    std::vector<PackedBuffer> packable;
    if (std::ranges::none_of(workload.buffers, [](const Buffer& buffer) { return buffer.compression > 1; }))
        return packable;
    const IdVector<BufferId, std::string_view> obstacles = obstacles_to_packing(workload);
    for (const BufferId id : workload.buffers.ids()) {
        const Buffer& buffer = workload.buffers[id];
        const Bytes room = packed_size(buffer.size, buffer.compression);
        if (obstacles[id].empty() && room < buffer.size) packable.push_back({id, room});
    }
    return packable;
}

Workload with_packing(Workload workload, std::span<const PackedBuffer> packed) {
    if (packed.empty()) return workload;
    check_packed(workload, packed);
    IdVector<BufferId, RunOfReaders> runs(workload.buffers.size());
    for (const auto& [id, room] : packed) {
        Buffer& plain = workload.buffers[id];
        Buffer form{.name = plain.name + " (packed)",
                    .size = room,
                    .ends = plain.ends,
                    .position = plain.position,
                    .format = plain.format,
                    .packs = id};
        plain.starts = plain.ends = "";
        runs[id].packed = workload.buffers.add(std::move(form));
    }
    insert_unpacking(workload, std::move(runs));
    return workload;
}

Micros unpacking_time(const Machine& machine, DeviceId device, Bytes plain) {
    const Device& on = machine.devices[device];
    return codec_time(machine, on, on.unpack_bandwidth, unpacked_per_byte_moved, plain);
}

Micros packing_time(const Workload& workload, const Machine& machine, std::span<const PackedBuffer> packed) {
    if (packed.empty()) return 0;
    const Device& device = machine.devices[first_device];
    const Link* up = machine.find_link(host_device, first_device);
    const Link* down = machine.find_link(first_device, host_device);
    const BytesPerMicro host_rate = machine.devices[host_device].pack_bandwidth;
    const BytesPerMicro pin_rate = machine.devices[host_device].pin_bandwidth;
    Micros on_device = 0, on_cores = 0, pinning = 0;
    for (const auto& [id, room] : packed) {
        const Buffer& buffer = workload.buffers[id];
        on_device += codec_time(machine, device, device.pack_bandwidth, packed_per_byte_moved, buffer.size);
        if (up != nullptr) on_device += copy_time(*up, buffer.size, buffer.memory, Route::direct);
        if (down != nullptr) on_device += copy_time(*down, room, HostMemory::pinned, Route::direct);
        if (host_rate > 0) on_cores += static_cast<double>(buffer.size) / host_rate;
        if (pin_rate > 0) pinning += static_cast<double>(room) / pin_rate;
    }
    return pinning + (host_rate > 0 ? std::min(on_device, on_cores) : on_device);
}

std::optional<std::uint64_t> iterations_to_repay(const Machine& machine, const Schedule& schedule) {
    const Micros saved = schedule.time_without_packing - schedule.time();
    if (saved <= 0) return std::nullopt;
    constexpr double most = 1e18; // a whole number of 64 bits
    const double count = std::ceil(packing_time(*schedule.workload, machine, schedule.plan.packed) / saved);
    return static_cast<std::uint64_t>(std::clamp(count, 1.0, most));
}

} // namespace dovetail
