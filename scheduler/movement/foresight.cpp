#include <dovetail/scheduler/movement/foresight.hpp>

namespace dovetail {

namespace {

bool works_in_host_memory(const Op& op, const Buffer& buffer, DeviceId device) {
    return device == host_device || (op.kind == OpKind::kernel && buffer.memory == HostMemory::mapped);
}

void find_homes(const Problem& problem, const Arrangement& arrangement, Foresight& sight) {
    const Workload& workload = problem.workload();
    const Tiling& tiling = problem.tiling(arrangement.movement.grain);

    // A buffer that starts or ends on a device lies there in one piece.
    IdVector<BufferId, std::pair<HomeId, HomeId>> whole(workload.buffers.size(), {no_id<HomeId>, no_id<HomeId>});
    for (const BufferId buffer : workload.buffers.ids()) {
        const DeviceId starts = problem.starts_on(buffer), ends = problem.ends_on(buffer);
        const auto add = [&](DeviceId device) {
            if (device == host_device || device == no_id<DeviceId>) return no_id<HomeId>;
            return sight.homes.add(
                {device, {buffer, {0, workload.buffers[buffer].size}}, device == starts, device == ends});
        };
        whole[buffer].first = add(starts);
        whole[buffer].second = ends == starts ? whole[buffer].first : add(ends);
    }

    IdVector<DeviceId, IdVector<TileId, HomeId>> known(problem.machine().devices.size());
    sight.home_of.assign(tiling.tile_of.size(), no_id<HomeId>);
    for (const OpId id : workload.ops.ids()) {
        const Op& op = workload.ops[id];
        const DeviceId device = arrangement.devices[id];
        for (std::size_t number = 0; number < op.accesses.size(); ++number) {
            const BufferId buffer = op.accesses[number].buffer;
            const AccessId access = problem.footprints().access(id, number);
            if (works_in_host_memory(op, workload.buffers[buffer], device)) continue;
            if (device == problem.starts_on(buffer) || device == problem.ends_on(buffer)) {
                sight.home_of[access] =
                    device == problem.starts_on(buffer) ? whole[buffer].first : whole[buffer].second;
                continue;
            }
            known[device].resize(tiling.tiles.size(), no_id<HomeId>);
            HomeId& home = known[device][tiling.tile_of[access]];
            if (home == no_id<HomeId>) home = sight.homes.add({device, tiling.tiles[tiling.tile_of[access]]});
            sight.home_of[access] = home;
        }
    }
}

/// Walks the order backwards, so that the next use of everything is the one seen last.
void find_uses(const Problem& problem, const Arrangement& arrangement, Foresight& sight) {
    const Footprints& footprints = problem.footprints();
    sight.next_use.resize(sight.home_of.size());
    sight.next_read.resize(footprints.cells().value_count());
    sight.first_read.assign(problem.cells().count(), Foresight::never);
    for (const BufferId buffer : problem.workload().buffers.ids())
        if (problem.ends_on(buffer) != no_id<DeviceId>)
            for (const CellId cell : cells_of(problem, buffer)) sight.first_read[cell] = Foresight::at_end;

    for (auto position = static_cast<std::uint32_t>(arrangement.order.size()); position-- > 0;) {
        const OpId op = arrangement.order[position];
        const std::vector<Access>& accesses = problem.workload().ops[op].accesses;
        for (std::size_t number = 0; number < accesses.size(); ++number) {
            const AccessId access = footprints.access(op, number);
            std::size_t entry = footprints.cells().offset(access);
            for (const CellId cell : footprints.cells()[access]) sight.next_read[entry++] = sight.first_read[cell];
            if (const HomeId home = sight.home_of[access]; home != no_id<HomeId>)
                sight.next_use[access] = sight.homes[home].first_use;
        }
        for (const bool reading : {false, true})
            for (std::size_t number = 0; number < accesses.size(); ++number) {
                if (reads(accesses[number].mode) != reading) continue;
                const AccessId access = footprints.access(op, number);
                for (const CellId cell : footprints.cells()[access])
                    sight.first_read[cell] = reading ? position : Foresight::never;
                if (sight.home_of[access] == no_id<HomeId>) continue;
                Home& home = sight.homes[sight.home_of[access]];
                const bool replaces_all = !reading && accesses[number].region == home.tile.region;
                home.first_use = replaces_all ? Foresight::never : position;
                ++home.uses;
            }
    }
}

} // namespace

Foresight foresee(const Problem& problem, const Arrangement& arrangement) {
    Foresight sight;
    find_homes(problem, arrangement, sight);
    find_uses(problem, arrangement, sight);
    return sight;
}

std::vector<CellId> cells_of(const Problem& problem, BufferId buffer) {
    std::vector<CellId> cells;
    problem.cells().find(buffer, {0, problem.workload().buffers[buffer].size}, cells);
    return cells;
}

} // namespace dovetail
