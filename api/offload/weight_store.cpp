#include "weight_store.hpp"

#include "../compression.hpp"

#include <dovetail/executor/clock.hpp>
#include <dovetail/executor/codec/codec.hpp>
#include <dovetail/executor/cores.hpp>
#include <dovetail/model/packing.hpp>

#include <fmt/format.h>

#include <cstring>

namespace dovetail::offload {

using stepping::Lane;

namespace {

View row_of(std::span<std::byte> bytes) {
    return {bytes.data(), bytes.size(), 1, bytes.size()};
}

void copy_on_all_cores(const std::byte* from, std::span<std::byte> to) {
    on_all_cores(to.size(), 2 * MiB,
                 [&](std::size_t first, std::size_t end) { std::memcpy(&to[first], from + first, end - first); });
}

/// For each weight that a plan uses, the bytes that each pass uploads of it.
std::map<BufferId, Bytes> uploads_in(const Schedule& schedule) {
    std::map<BufferId, Bytes> uploads;
    for (const Step& step : schedule.plan.steps)
        for (const Operand& operand : step.operands) {
            const bool is_uploaded = step.kind == OpKind::h2d && operand.block != no_id<BlockId>;
            uploads[plain_buffer(*schedule.workload, operand.access.buffer)] +=
                is_uploaded ? operand.access.region.bytes() : 0;
        }
    return uploads;
}

} // namespace

BufferId WeightStore::enter(Weight weight) {
    if (forgotten_.empty()) return weights_.add(std::move(weight));
    const BufferId id = forgotten_.back();
    forgotten_.pop_back();
    weights_[id] = std::move(weight);
    return id;
}

BufferId WeightStore::add(WeightSpec spec, const std::byte* bytes) {
    Weight weight{std::move(spec)};
    allocate(weight);
    copy_on_all_cores(bytes, weight.bytes());
    return enter(std::move(weight));
}

BufferId WeightStore::add(WeightSpec spec, const FilePlace& place) {
    if (!files_.contains(place.path)) files_[place.path] = DiskFile::open_input(place.path);
    files_[place.path]->require_size(place.offset + spec.size);
    return enter({.spec = std::move(spec), .file = files_[place.path], .offset = place.offset});
}

void WeightStore::forget(BufferId id) {
    weights_[id] = {};
    forgotten_.push_back(id);
}

Bytes WeightStore::bytes_to_hold_all() const {
    Bytes bytes = 0;
    for (const Weight& weight : weights_) bytes += round_up(weight.spec.size, stepping::block_alignment);
    return bytes;
}

Bytes WeightStore::host_bytes() const {
    Bytes bytes = 0;
    for (const Weight& weight : weights_) bytes += weight.memory ? weight.spec.size : 0;
    for (const ReadSlot& slot : read_slots_) bytes += slot.memory ? read_slot_size() : 0;
    return bytes;
}

Bytes WeightStore::read_slot_size() const {
    constexpr Bytes part_of_limit = 16;
    return std::clamp(limit_for_files_ / part_of_limit / disk_page * disk_page, 2 * disk_page, 64 * MiB);
}

Bytes WeightStore::room_under(Bytes limit) const {
    Bytes taken = files_.empty() ? 0 : read_slots_.size() * read_slot_size();
    for (const Weight& weight : weights_) taken += weight.file ? 0 : weight.spec.size;
    return limit - std::min(limit, taken);
}

bool WeightStore::overflows() const {
    Bytes in_files = 0;
    for (const Weight& weight : weights_) in_files += weight.file ? weight.spec.size : 0;
    return in_files > room_under(limit_for_files_);
}

/// For a weight that no file can give back. Those that have one make way.
void WeightStore::allocate(Weight& weight) {
    const Bytes left = room_under(limit_);
    if (weight.spec.size > left)
        throw InputError(
            fmt::format("weight '{}' has no file to stay in, and its {} do not fit the {} that are left of "
                        "the host's limit; raise `host_memory`",
                        weight.spec.name, format_size(weight.spec.size), format_size(left)));
    if (weight.memory) return;
    Bytes room = left - weight.spec.size;
    for (Weight& other : weights_) {
        if (!other.file || !other.memory) continue;
        if (other.spec.size <= room) {
            room -= other.spec.size;
        } else {
            other.memory.reset();
            other.packed_size = 0;
        }
    }
    weight.memory = lanes_.driver().allocate_pinned(weight.spec.size);
}

IdVector<BufferId, Buffer> WeightStore::buffers() {
    const bool may_pack = !overflows();
    IdVector<BufferId, Buffer> buffers;
    for (Weight& weight : weights_) {
        const auto& [name, size, format] = weight.spec;
        if (may_pack && format && weight.memory && !weight.ratio) {
            const auto estimate = static_cast<double>(size) / codec::estimate_ratio(weight.bytes(), *format);
            weight.ratio = ratio_with_room_to_spare(size, static_cast<Bytes>(estimate));
        }
        buffers.add({.name = name,
                     .size = std::max<Bytes>(size, 1),
                     .compression = may_pack && format ? weight.ratio.value_or(1) : 1,
                     .format = format.value_or(FloatFormat::bf16)});
    }
    return buffers;
}

/// First those that are uploaded most often, and then those that the plan does not know. A resident one is read once.
std::set<BufferId> WeightStore::files_to_hold(const Schedule& schedule) const {
    const std::map<BufferId, Bytes> uploads = uploads_in(schedule);
    const bool is_selective = overflows();
    if (is_selective && uploads.empty()) return {};
    std::multimap<Bytes, BufferId, std::greater<>> by_reads;
    for (const BufferId id : weights_.ids()) {
        const auto found = uploads.find(id);
        if (!weights_[id].file || (is_selective && found != uploads.end() && found->second == 0)) continue;
        by_reads.emplace(found == uploads.end() ? 0 : found->second / weights_[id].spec.size, id);
    }
    std::set<BufferId> chosen;
    Bytes room = room_under(limit_for_files_);
    for (const auto& [reads, id] : by_reads) {
        if (weights_[id].spec.size > room) continue;
        room -= weights_[id].spec.size;
        chosen.insert(id);
    }
    return chosen;
}

bool WeightStore::arrange_for(const Schedule& schedule, std::span<std::byte> arena) {
    const std::set<BufferId> held = files_to_hold(schedule);
    for (const BufferId id : weights_.ids()) {
        if (!weights_[id].file || held.contains(id)) continue;
        weights_[id].memory.reset();
        weights_[id].packed_size = 0;
    }
    for (const BufferId id : held) {
        Weight& weight = weights_[id];
        if (weight.memory) continue;
        std::shared_ptr<std::byte> memory = lanes_.driver().allocate_pinned(weight.spec.size);
        read_file(weight, 0, {memory.get(), weight.spec.size});
        weight.memory = std::move(memory);
    }

    std::map<BufferId, Bytes> uploads = uploads_in(schedule);
    bool all_fit = true;
    for (const auto& [id, room] : schedule.plan.packed) {
        all_fit &= pack(weights_[id], room, arena);
        uploads.erase(id);
    }
    for (const auto& [id, bytes] : uploads) {
        Weight& weight = weights_[id];
        if (bytes == 0 || weight.packed_size == 0) continue;
        lanes_.driver().unpack(Lane::downloads, weight.bytes(), arena.first(weight.spec.size));
        download(arena.first(weight.spec.size), weight);
    }
    return all_fit;
}

bool WeightStore::pack(Weight& weight, Bytes room, std::span<std::byte> arena) {
    if (!weight.memory || !weight.spec.format) return false;
    if (weight.packed_size > 0) return true;
    const Bytes size = lanes_.driver().pack(Lane::downloads, weight.bytes(), *weight.spec.format, arena);
    if (size > room) {
        weight.ratio = ratio_with_room_to_spare(weight.spec.size, size);
        return false;
    }
    download(arena.first(size), weight);
    weight.packed_size = size;
    return true;
}

void WeightStore::download(std::span<std::byte> from, Weight& weight) {
    const std::array transfer{Transfer{row_of(from), row_of(weight.bytes().first(from.size()))}};
    lanes_.driver().copy(Lane::downloads, transfer, HostMemory::pinned);
    lanes_.synchronize(lanes_.record(Lane::downloads));
    weight.packed_size = 0;
}

HostBuffers WeightStore::host_buffers(const Plan& plan) const {
    HostBuffers memory;
    for (const Weight& weight : weights_)
        memory.add(weight.memory && weight.packed_size == 0 ? weight.bytes() : std::span<std::byte>{});
    for (const auto& [id, room] : plan.packed) memory.add(weights_[id].bytes().first(room));
    return memory;
}

void WeightStore::supply(BufferId id, std::span<std::byte> to) {
    const Weight& weight = weights_[id];
    if (weight.packed_size > 0) return lanes_.driver().unpack(Lane::uploads, weight.bytes(), to);
    for (Bytes done = 0; done < to.size();) {
        ReadSlot& slot = read_slots_[pieces_read_++ % read_slots_.size()];
        if (!slot.memory) slot.memory = lanes_.driver().allocate_pinned(read_slot_size());
        lanes_.synchronize(slot.uploaded);
        // Aligned as in the file, so that the disk writes straight into it.
        const Bytes shift = (weight.offset + done) % disk_page;
        const std::span piece(slot.memory.get() + shift, std::min(read_slot_size() - shift, to.size() - done));
        read_file(weight, done, piece);
        const std::array transfer{Transfer{row_of(piece), row_of(to.subspan(done, piece.size()))}};
        lanes_.driver().copy(Lane::uploads, transfer, HostMemory::pinned);
        slot.uploaded = lanes_.record(Lane::uploads);
        done += piece.size();
    }
}

void WeightStore::read_file(const Weight& weight, Bytes from, std::span<std::byte> to) {
    if (!queue_) queue_.emplace();
    const Stopwatch clock;
    queue_->read(*weight.file, {weight.offset + from, to.size()}, row_of(to));
    read_time_ += clock.elapsed();
    bytes_read_ += to.size();
}

void WeightStore::overwrite(BufferId id, std::span<std::byte> in_arena) {
    Weight& weight = weights_[id];
    if (weight.file) allocate(weight);
    weight.file.reset();
    lanes_.wait(Lane::downloads, lanes_.record(Lane::caller));
    download(in_arena, weight);
}

void WeightStore::read(BufferId id, std::span<std::byte> to) {
    const Weight& weight = weights_[id];
    if (!weight.memory) return read_file(weight, 0, to);
    if (weight.packed_size > 0) return codec::unpack(weight.bytes(), to);
    copy_on_all_cores(weight.memory.get(), to);
}

const std::byte* WeightStore::expose(BufferId id) {
    Weight& weight = weights_[id];
    if (weight.file) return nullptr;
    if (weight.packed_size > 0) {
        const std::vector<std::byte> form(weight.memory.get(), weight.memory.get() + weight.packed_size);
        codec::unpack(form, weight.bytes());
        weight.packed_size = 0;
    }
    weight.spec.format.reset();
    return weight.memory.get();
}

Micros WeightStore::time_to_read(const Schedule& schedule) const {
    if (!overflows() || bytes_read_ == 0) return 0;
    const std::set<BufferId> held = files_to_hold(schedule);
    Bytes bytes = 0;
    for (const auto& [id, uploaded] : uploads_in(schedule))
        bytes += weights_[id].file && !held.contains(id) ? uploaded : 0;
    return read_time_ * static_cast<double>(bytes) / static_cast<double>(bytes_read_);
}

} // namespace dovetail::offload
