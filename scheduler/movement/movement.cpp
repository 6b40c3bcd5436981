#include <dovetail/scheduler/movement/arena.hpp>
#include <dovetail/scheduler/movement/fitting.hpp>
#include <dovetail/scheduler/movement/ledger.hpp>
#include <dovetail/scheduler/movement/movement.hpp>

#include <algorithm>

namespace dovetail {

namespace {

/// Decides which tile lies where at each op. The ledger works out the copies and edges that this takes.
class Mover {
public:
    Mover(const Problem& problem, const Arrangement& arrangement, const IdVector<DeviceId, Bytes>& workspace)
        : problem_(problem), arrangement_(arrangement), sight_(foresee(problem, arrangement)),
          ledger_(problem, arrangement.movement), block_of_(sight_.homes.size(), no_id<BlockId>) {
        const std::vector<HomeId> resident = budget_memory(problem, arrangement, sight_, workspace);
        for (const DeviceId device : problem.machine().devices.ids()) {
            const Bytes alignment = problem.machine().devices[device].alignment;
            const Bytes capacity = problem.capacity(device) - std::min(problem.capacity(device), workspace[device]);
            arenas_.add({alignment == 0 ? capacity : capacity / alignment * alignment, alignment});
        }
        set_out(resident);
    }

    Draft run() && {
        for (const OpId op : arrangement_.order) {
            serve(op);
            ++now_;
        }
        for (const BufferId buffer : problem_.workload().buffers.ids())
            if (problem_.ends_on(buffer) == host_device)
                ledger_.fetch(in_host_memory, buffer, cells_of(problem_, buffer), no_id<OpId>);
        for (const HomeId home : sight_.homes.ids()) {
            const BufferId buffer = sight_.homes[home].tile.buffer;
            if (sight_.homes[home].ends_here)
                ledger_.fetch(block_of_[home], buffer, cells_of(problem_, buffer), no_id<OpId>);
        }
        return std::move(ledger_).finish();
    }

private:
    void set_out(const std::vector<HomeId>& resident) {
        for (const CellId cell : sight_.first_read.ids())
            ledger_.set_needed(cell, sight_.first_read[cell] != Foresight::never);
        for (const BufferId buffer : problem_.workload().buffers.ids())
            if (problem_.starts_on(buffer) == host_device) ledger_.preload(in_host_memory, cells_of(problem_, buffer));

        const auto keep = [&](HomeId id, bool preloaded) {
            const Home& home = sight_.homes[id];
            settle(id, {.extents = {arenas_[home.device].reserve(home.tile.region.bytes())}}, preloaded, true);
        };
        for (const HomeId id : resident) keep(id, true);
        for (const AccessId access : sight_.home_of.ids())
            if (const HomeId id = sight_.home_of[access]; id != no_id<HomeId> && block_of_[id] != no_id<BlockId>)
                ledger_.preload(block_of_[id], problem_.footprints().cells()[access]);
        for (const HomeId id : sight_.homes.ids())
            if (sight_.homes[id].ends_here) keep(id, sight_.homes[id].starts_here);
        for (const HomeId id : sight_.homes.ids()) {
            const Home& home = sight_.homes[id];
            if (!home.starts_here) continue;
            if (!home.ends_here) settle(id, *seek(id), true, false);
            tenants_[block_of_[id]].next_use = home.first_use;
            ledger_.preload(block_of_[id], cells_of(problem_, home.tile.buffer));
        }
    }

    void serve(OpId id) {
        const Op& op = problem_.workload().ops[id];
        const Footprints& footprints = problem_.footprints();
        homes_.clear();
        for (std::size_t number = 0; number < op.accesses.size(); ++number)
            homes_.push_back(sight_.home_of[footprints.access(id, number)]);
        if (!house_all()) repack();

        blocks_.clear();
        for (const HomeId home : homes_) blocks_.push_back(home == no_id<HomeId> ? in_host_memory : block_of_[home]);
        for (std::size_t number = 0; number < op.accesses.size(); ++number)
            if (reads(op.accesses[number].mode))
                ledger_.fetch(op.kind == OpKind::h2d ? in_host_memory : blocks_[number], op.accesses[number].buffer,
                              footprints.cells()[footprints.access(id, number)], id);
        ledger_.add_op(id, arrangement_.devices[id], blocks_);
        for (std::size_t number = 0; number < op.accesses.size(); ++number)
            look_ahead(footprints.access(id, number), blocks_[number], writes(op.accesses[number].mode));
    }

    void look_ahead(AccessId access, BlockId block, bool wrote) {
        std::uint32_t next_read = Foresight::never;
        std::size_t entry = problem_.footprints().cells().offset(access);
        for (const CellId cell : problem_.footprints().cells()[access]) {
            const std::uint32_t next = sight_.next_read[entry++];
            ledger_.set_needed(cell, next != Foresight::never);
            if (next != Foresight::at_end) next_read = std::min(next_read, next);
        }
        if (block == in_host_memory) return;
        Tenancy& tenant = tenants_[block];
        tenant.last_use = now_;
        tenant.next_use = sight_.next_use[access];
        tenant.locked = false;
        if (wrote) tenant.next_read = next_read;
    }

    bool house_all() {
        for (const HomeId home : homes_)
            if (home != no_id<HomeId> && block_of_[home] != no_id<BlockId>) tenants_[block_of_[home]].locked = true;
        return std::ranges::all_of(homes_, [&](HomeId home) {
            if (home == no_id<HomeId> || block_of_[home] != no_id<BlockId>) return true;
            const std::optional<Arena::Grant> grant = seek(home);
            if (grant) tenants_[settle(home, *grant, false, false)].locked = true;
            return grant.has_value();
        });
    }

    /// The op's own tiles leave no gap that is large enough, so they all go out and come back side by side.
    void repack() {
        std::vector<HomeId> movable;
        for (const HomeId home : homes_) {
            if (home == no_id<HomeId> || std::ranges::count(movable, home) > 0) continue;
            if (block_of_[home] != no_id<BlockId> && ledger_.block(block_of_[home]).kept) continue;
            if (block_of_[home] != no_id<BlockId>) evict(block_of_[home]);
            movable.push_back(home);
        }
        Arena& arena = arenas_[sight_.homes[movable.front()].device];
        Bytes offset = arena.reserved();
        for (const HomeId home : movable) {
            const Bytes size = sight_.homes[home].tile.region.bytes();
            settle(home, arena.take_at(next_block(), offset, size), false, false);
            offset += arena.padded(size);
        }
    }

    BlockId next_block() const { return static_cast<BlockId>(tenants_.size()); }

    std::optional<Arena::Grant> seek(HomeId id) {
        const Home& home = sight_.homes[id];
        return arenas_[home.device].take(next_block(), home.tile.region.bytes(), tenants_, now_,
                                         arrangement_.movement.prefetch);
    }

    BlockId settle(HomeId id, const Arena::Grant& grant, bool preloaded, bool kept) {
        const Home& home = sight_.homes[id];
        for (const BlockId block : grant.displaced) evict(block);
        tenants_.add({.last_use = now_});
        home_of_.add(id);
        return block_of_[id] = ledger_.open(
                   {home.device, home.tile.buffer, home.tile.region, grant.extents, preloaded, kept}, grant.displaced);
    }

    void evict(BlockId block) {
        if (std::exchange(tenants_[block].evicted, true)) return;
        tenants_[block].locked = false;
        block_of_[home_of_[block]] = no_id<BlockId>;
        ledger_.evict(block);
    }

    const Problem& problem_;
    const Arrangement& arrangement_;
    Foresight sight_;
    Ledger ledger_;
    IdVector<DeviceId, Arena> arenas_;
    IdVector<HomeId, BlockId> block_of_;
    IdVector<BlockId, HomeId> home_of_;
    IdVector<BlockId, Tenancy> tenants_;
    std::uint32_t now_ = 0;
    std::vector<HomeId> homes_; // of the op being served
    std::vector<BlockId> blocks_;
};

} // namespace

Draft plan_movement(const Problem& problem, const Arrangement& arrangement,
                    const IdVector<DeviceId, Bytes>& workspace) {
    Draft draft = Mover(problem, arrangement, workspace).run();
    if (arrangement.movement.batch_pieces <= 1) return draft;
    return batch_copies(problem, std::move(draft), arrangement.movement.batch_pieces);
}

} // namespace dovetail
