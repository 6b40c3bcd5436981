#include <dovetail/executor/clock.hpp>
#include <dovetail/executor/codec/codec.hpp>
#include <dovetail/executor/packed_forms.hpp>
#include <dovetail/model/packing.hpp>

#include <fmt/format.h>

#include <utility>

namespace dovetail {

PackedForms::PackedForms(Backend& backend, const Workload& workload, std::span<const PackedBuffer> rooms)
    : backend_(backend), workload_(workload) {
    if (rooms.empty()) return;
    if (!backend.capabilities().can_unpack)
        throw InputError(fmt::format("the {} back end cannot unpack, but the plan packs buffer '{}'; plan again for it",
                                     backend.name(), workload.buffers[rooms.front().buffer].name));
    const Stopwatch clock;
    for (const auto& [buffer, room] : rooms) {
        Form& form = forms_[buffer];
        form.least_room = std::min(form.least_room, room);
        form.most_room = std::max(form.most_room, room);
    }
    constexpr Bytes form_alignment = 256;
    Bytes total = 0;
    for (const auto& [buffer, form] : forms_) total += round_up(form.most_room, form_alignment);
    memory_ = backend.allocate_pinned_quickly(total);
    std::byte* next = memory_.get();
    for (auto& [buffer, form] : forms_) {
        form.start = std::exchange(next, next + round_up(form.most_room, form_alignment));
        plain_bytes_ += workload.buffers[buffer].size;
    }
    time_ = clock.elapsed();
}

Packer PackedForms::quickest_packer(const Machine& machine, Bytes device_memory) const {
    std::vector<PackedBuffer> rooms;
    Bytes largest = 0;
    for (const auto& [buffer, form] : forms_) {
        rooms.push_back({buffer, form.least_room});
        largest = std::max(largest, workload_.buffers[buffer].size);
    }
    Machine without_cores = machine;
    const BytesPerMicro on_cores = std::exchange(without_cores.devices[host_device].pack_bandwidth, 0);
    const bool is_quicker =
        on_cores * packing_time(workload_, without_cores, rooms) < static_cast<double>(plain_bytes_);
    if (is_quicker && largest + codec::largest_packed_size(largest) <= device_memory)
        if (Packer on_device = backend_.packer(largest)) return on_device;
    return codec::pack;
}

void PackedForms::pack_all(const HostBuffers& plain, const Machine& machine, Bytes device_memory) {
    if (forms_.empty()) return;
    const Stopwatch clock;
    const Packer packer = quickest_packer(machine, std::min(device_memory, backend_.device().usable_memory(machine)));
    for (const auto& [buffer, form] : forms_) require_fit(buffer, pack_with(packer, buffer, plain[buffer]));
    time_ += clock.elapsed();
}

void PackedForms::pack(BufferId buffer, std::span<const std::byte> plain) {
    require_fit(buffer, pack_with(codec::pack, buffer, plain));
}

bool PackedForms::try_pack(BufferId buffer, std::span<const std::byte> plain) {
    return pack_with(codec::pack, buffer, plain) <= forms_.at(buffer).least_room;
}

Bytes PackedForms::pack_with(const Packer& packer, BufferId buffer, std::span<const std::byte> plain) {
    const Form& form = forms_.at(buffer);
    const Bytes size = packer(plain, workload_.buffers[buffer].format, {form.start, form.least_room});
    std::fill(form.start + std::min(size, form.most_room), form.start + form.most_room, std::byte{0});
    return size;
}

void PackedForms::require_fit(BufferId buffer, Bytes size) const {
    if (const Bytes room = forms_.at(buffer).least_room; size > room)
        workload_.reject(workload_.buffers[buffer],
                         fmt::format("packs into {} bytes, but the plan has room for {}, since it was made for data "
                                     "that shrinks more; plan again",
                                     size, room));
}

HostBuffers PackedForms::appended_to(HostBuffers host, const Plan& plan) const {
    for (const auto& [buffer, room] : plan.packed) host.add({forms_.at(buffer).start, room});
    return host;
}

Micros PackedForms::time_for(const Plan& plan) const {
    Bytes own = 0;
    for (const PackedBuffer& packed : plan.packed) own += workload_.buffers[packed.buffer].size;
    return own == 0 ? 0 : time_ * static_cast<double>(own) / static_cast<double>(plain_bytes_);
}

} // namespace dovetail
