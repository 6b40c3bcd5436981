#pragma once

#include <dovetail/model/schedule.hpp>

#include <span>
#include <string_view>
#include <vector>

namespace dovetail {

/// The room for `plain` bytes at this ratio: a multiple of 16, and enough for `packed` bytes if the ratio is
/// plain / packed.
Bytes packed_size(Bytes plain, double ratio);

/// For each buffer, why no plan can pack it, whatever its `compression`: "is written". Empty if one can.
IdVector<BufferId, std::string_view> obstacles_to_packing(const Workload& workload);

/// The constants without an obstacle that shrink at their `compression`, each with its room, by rising id.
std::vector<PackedBuffer> packable_buffers(const Workload& workload);

/// The workload whose ops a plan with these packed buffers runs. Each keeps its id and becomes a temporary. Its packed
/// form is appended as a pinned constant, in the order given. An op that `unpacks` comes before each run of its
/// readers, and reads all of the packed form and writes all of the buffer. A run ends once the ops since its last
/// reader have touched as many bytes as the buffer has, or at a reader that names another device.
/// Throws InputError for a buffer that has an obstacle, is listed twice, or has a room that packed_size() never gives.
Workload with_packing(Workload workload, std::span<const PackedBuffer> packed);

/// The user's buffer that this one stands for: itself, unless it is a packed form.
inline BufferId plain_buffer(const Workload& workload, BufferId buffer) {
    const BufferId plain = workload.buffers[buffer].packs;
    return plain == no_id<BufferId> ? buffer : plain;
}

/// Of the kernel that writes so many plain bytes. A real card without the figure gets an estimate from the bandwidth
/// of its memory, and only a machine that is merely defined unpacks in no time.
Micros unpacking_time(const Machine& machine, DeviceId device, Bytes plain);

/// What packing these buffers costs once: pinning memory for their forms, and packing on the first device with the
/// trip there and back, or on the host's cores if they have a figure and are quicker.
Micros packing_time(const Workload& workload, const Machine& machine, std::span<const PackedBuffer> packed);

/// After how many iterations a schedule has saved its packing_time(). None if it saves nothing, or that is not known.
std::optional<std::uint64_t> iterations_to_repay(const Machine& machine, const Schedule& schedule);

} // namespace dovetail
