#include "ordered_planning.hpp"

#include <dovetail/model/costs.hpp>

#include <fmt/format.h>

#include <numeric>
#include <set>

namespace dovetail {

namespace {

/// Short beside the op's uploads, so that the plan keeps all it can, but long enough to be worth overlapping.
Micros guess_time(const Op& op, const Machine& machine) {
    constexpr double part_of_upload = 0.1;
    Bytes bytes = 0;
    for (const Access& access : op.accesses) bytes += access.region.bytes();
    return part_of_upload * static_cast<double>(bytes) / link_between(machine, host_device, first_device).bandwidth;
}

Bytes bytes_to_hold_all(const Workload& workload) {
    Bytes bytes = 0;
    for (const Buffer& buffer : workload.buffers)
        if (!buffer.in_device_memory) bytes += round_up(buffer.size, stepping::block_alignment);
    return bytes;
}

} // namespace

std::unique_ptr<stepping::Driver> driver_for([[maybe_unused]] const Backend& backend, [[maybe_unused]] int device) {
#if DOVETAIL_HAS_CUDA
    if (!backend.capabilities().is_host) return stepping::open_cuda_driver(device);
#endif
    return stepping::open_cpu_driver();
}

Machine as_stepped(Machine machine) {
    if (!machine.devices.has(first_device))
        throw InputError(fmt::format("the machine '{}' has no device to step on", machine.name));
    Bytes& alignment = machine.devices[first_device].alignment;
    alignment = std::lcm(std::max<Bytes>(alignment, 1), stepping::block_alignment);
    for (Link& link : machine.links) link.batch_bandwidth = 0;
    return machine;
}

Schedule plan_in_order(Workload workload, const Machine& machine, ScheduleOptions options) {
    std::size_t guessed = 0;
    for (const OpId id : workload.ops.ids()) {
        Op& op = workload.ops[id];
        if (!op.device.empty() && machine.find_device(op.device) != first_device)
            workload.reject(op, fmt::format("asks for '{}', but a Stepper serves one stream of one device", op.device));
        op.device = machine.devices[first_device].name;
        op.share = 1;
        op.after.clear();
        if (index(id) > 0) op.after.push_back(OpId{index(id) - 1});
        if (op.time) continue;
        op.time = guess_time(op, machine);
        ++guessed;
    }
    options.launch = Launch::streams;
    options.pin_in_place = false;
    // Only the uploads of constants cross from pass to pass, and there are none if everything fits.
    options.overlap_iterations = options.iterations > 1 && bytes_to_hold_all(workload) > options.memory_limit;

    Schedule planned = schedule(workload, machine, options);
    if (!planned.findings.empty()) throw InputError("the plan is not sound: " + planned.findings.front().message);
    if (guessed > 0 && !options.cost)
        planned.warnings.push_back(fmt::format("the times of {} of {} tasks are guessed; give them in TaskOptions, or "
                                               "time a pass and call replan()",
                                               guessed, workload.ops.size()));
    return planned;
}

Bytes arena_to_step(const Schedule& schedule, Bytes memory_limit) {
    std::set<std::pair<BufferId, Region>> tiles;
    Bytes all_tiles = 0;
    for (const Block& block : schedule.plan.blocks)
        if (tiles.emplace(block.buffer, block.region).second) all_tiles += block.extents.front().size;
    return std::max(schedule.plan.arena_size(first_device), std::min(all_tiles, memory_limit));
}

} // namespace dovetail
