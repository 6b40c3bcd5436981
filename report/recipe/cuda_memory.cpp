#include <dovetail/model/workspaces.hpp>
#include <dovetail/report/recipe/cuda_memory.hpp>
#include <dovetail/report/recipe/names.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace dovetail::recipe {

namespace {

constexpr Bytes cuda_alignment = 256;
/// As in the back ends, bare copies take turns through more memory than a CPU's cache holds.
constexpr Bytes bare_copy_ring = 512 * MiB;

std::string plus_offset(std::string_view base, Bytes offset) {
    return offset == 0 ? std::string(base) : fmt::format("{} + {}", base, offset);
}

} // namespace

CudaMemory::CudaMemory(const Machine& machine, const Schedule& schedule, DeviceId device, bool overlaps)
    : plan_(schedule.plan) {
    const bool has_addresses = machine.devices.has(device) && machine.devices[device].alignment != 0;
    if (has_addresses) reserve(plan_.arena_size(device));
    for (const Block& block : plan_.blocks) {
        const auto offset_of = [&](const std::vector<Extent>& extents) {
            return has_addresses && extents.size() == 1 ? extents.front().offset : reserve(block.region.bytes());
        };
        const Bytes even = offset_of(block.extents);
        offsets_.add({even, overlaps && !block.odd_extents.empty() ? offset_of(block.odd_extents) : even});
    }
    const Workspaces wanted(*schedule.workload, plan_);
    for (const auto& [owner, size] : wanted.sizes()) workspaces_[owner.second] = {reserve(size), size};
    place_bare_copies();
    name_host_buffers(*schedule.workload);
}

Bytes CudaMemory::reserve(Bytes size) {
    if (size == 0) return 0;
    arena_bytes_ = round_up(arena_bytes_, cuda_alignment) + size;
    return arena_bytes_ - size;
}

void CudaMemory::place_bare_copies() {
    Bytes next = 0, sources = 0, targets = 0;
    for (const StepId id : plan_.steps.ids()) {
        const Step& step = plan_.steps[id];
        if (!step.operands.empty() || step.kind == OpKind::kernel || runs_on_host_thread(step.kind)) continue;
        if (next + step.bytes > bare_copy_ring) next = 0;
        bare_offsets_[id] = next;
        next += round_up(step.bytes, cuda_alignment);
        if (step.kind != OpKind::d2h) targets = std::max(targets, next);
        if (step.kind == OpKind::d2h || step.kind == OpKind::d2d) sources = std::max(sources, next);
        if (step.kind == OpKind::h2d || step.kind == OpKind::d2h) {
            Bytes& on_host = step.memory == HostMemory::pageable ? pageable_scratch_ : pinned_scratch_;
            on_host = std::max(on_host, next);
        }
    }
    bare_sources_ = reserve(sources);
    bare_targets_ = reserve(targets);
}

void CudaMemory::name_host_buffers(const Workload& workload) {
    is_written_.resize(workload.buffers.size());
    for (const Step& step : plan_.steps)
        for (const auto& [access, block] : step.operands) {
            if (block == no_id<BlockId>) host_buffers_.try_emplace(access.buffer);
            if (writes(access.mode) && !step.moves_value()) is_written_[access.buffer] = true;
        }
    for (const Block& block : plan_.blocks)
        if (block.preloaded || keeps_result(block)) host_buffers_.try_emplace(block.buffer);
    Identifiers identifiers;
    for (auto& [id, identifier] : host_buffers_) identifier = identifiers.make("buffer", workload.buffers[id].name);
}

Place CudaMemory::place(const Operand& operand) const {
    const Region& region = operand.access.region;
    if (operand.block == no_id<BlockId>)
        return {plus_offset(fmt::format("at(host, {})", host_buffers_.at(operand.access.buffer)), region.offset),
                region.size, region.rows, region.rows == 1 ? region.size : region.pitch};

    const Region packed = packed_within(plan_.blocks[operand.block].region, region);
    const auto [even, odd] = offsets_[operand.block];
    return {even == odd ? plus_offset("state.arena", even + packed.offset)
                        : fmt::format("state.arena + (state.odd ? {} : {})", odd + packed.offset, even + packed.offset),
            region.size, region.rows, region.rows == 1 ? region.size : packed.pitch};
}

std::pair<Place, Place> CudaMemory::bare_places(StepId id) const {
    const Step& step = plan_.steps[id];
    const Bytes offset = bare_offsets_.at(id);
    const std::string on_host = plus_offset(
        step.memory == HostMemory::pageable ? "state.pageable_scratch.data()" : "state.pinned_scratch", offset);
    return {{step.kind == OpKind::h2d ? on_host : plus_offset("state.arena", bare_sources_ + offset), step.bytes},
            {step.kind == OpKind::d2h ? on_host : plus_offset("state.arena", bare_targets_ + offset), step.bytes}};
}

Place CudaMemory::workspace(StreamId stream) const {
    const auto found = workspaces_.find(stream);
    if (found == workspaces_.end()) return {};
    return {plus_offset("state.arena", found->second.offset), found->second.size, 1, found->second.size};
}

} // namespace dovetail::recipe
