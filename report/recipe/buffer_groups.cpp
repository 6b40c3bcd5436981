#include <dovetail/report/recipe/buffer_groups.hpp>
#include <dovetail/report/recipe/names.hpp>

#include <algorithm>
#include <limits>
#include <map>
#include <tuple>

namespace dovetail::recipe {

namespace {

constexpr Micros forever = std::numeric_limits<Micros>::infinity();

struct Lifetime {
    Micros from = forever;
    Micros until = -forever;
};

IdVector<BlockId, Lifetime> block_lifetimes(const Schedule& schedule) {
    IdVector<BlockId, Lifetime> lives;
    for (const Block& block : schedule.plan.blocks)
        lives.add({block.preloaded ? -forever : forever, block.kept ? forever : -forever});
    for (const StepId id : schedule.plan.steps.ids())
        for (const Operand& operand : schedule.plan.steps[id].operands) {
            if (operand.block == no_id<BlockId>) continue;
            Lifetime& life = lives[operand.block];
            life.from = std::min(life.from, schedule.predicted.spans[id].start);
            life.until = std::max(life.until, schedule.predicted.spans[id].end);
        }
    return lives;
}

std::size_t most_at_once(const std::vector<BlockId>& blocks, const IdVector<BlockId, Lifetime>& lives) {
    std::vector<std::pair<Micros, int>> changes;
    for (const BlockId id : blocks) changes.insert(changes.end(), {{lives[id].from, 1}, {lives[id].until, -1}});
    std::ranges::sort(changes);
    int alive = 0, most = 1;
    for (const auto& [time, change] : changes) most = std::max(most, alive += change);
    return static_cast<std::size_t>(most);
}

struct AddressUse {
    std::size_t places = 0;
    bool is_mingled = false; ///< some place overlaps another, or serves another group too
};

std::vector<AddressUse> address_uses(const Plan& plan, const std::vector<BufferGroup>& groups) {
    std::set<std::tuple<DeviceId, Bytes, Bytes, std::size_t>> places;
    for (std::size_t group = 0; group < groups.size(); ++group)
        for (const BlockId id : groups[group].blocks)
            for (const Extent& extent : plan.blocks[id].extents)
                places.emplace(groups[group].device, extent.offset, extent.offset + extent.size, group);

    std::vector<AddressUse> uses(groups.size());
    std::pair<DeviceId, Bytes> furthest_end{};
    std::size_t furthest_group = 0;
    for (const auto& [device, begin, end, group] : places) {
        ++uses[group].places;
        if (std::pair(device, begin) < furthest_end) uses[group].is_mingled = uses[furthest_group].is_mingled = true;
        if (std::pair(device, end) > furthest_end) {
            furthest_end = {device, end};
            furthest_group = group;
        }
    }
    return uses;
}

} // namespace

std::vector<BufferGroup> group_buffers(const Schedule& schedule) {
    const Plan& plan = schedule.plan;
    std::vector<BufferGroup> groups;
    std::map<std::tuple<DeviceId, bool, std::string, std::string, std::string>, std::size_t> known;
    IdVector<BlockId, std::size_t> group_of;
    for (const BlockId id : plan.blocks.ids()) {
        const Block& block = plan.blocks[id];
        const Buffer& buffer = schedule.workload->buffers[block.buffer];
        const bool resident = block.preloaded && block.kept;
        const auto [entry, is_new] = known.try_emplace(
            {block.device, resident, name_pattern(buffer.name), buffer.starts, buffer.ends}, groups.size());
        if (is_new) groups.push_back({.device = block.device, .stay = resident ? Stay::resident : Stay::held});
        BufferGroup& group = groups[entry->second];
        group.buffers.insert(block.buffer);
        group.blocks.push_back(id);
        group.alternates = group.alternates || !block.odd_extents.empty();
        group_of.add(entry->second);
    }
    for (const Step& step : plan.steps)
        for (const auto& [access, block] : step.operands) {
            if (!step.moves_value() || block == no_id<BlockId>) continue;
            BufferGroup& group = groups[group_of[block]];
            (writes(access.mode) ? group.copied_in : group.copied_out) += access.region.bytes();
        }

    const IdVector<BlockId, Lifetime> lives = block_lifetimes(schedule);
    const std::vector<AddressUse> uses = address_uses(plan, groups);
    for (std::size_t at = 0; at < groups.size(); ++at) {
        BufferGroup& group = groups[at];
        // Where addresses pass between groups, counting them would give more slots than a program needs.
        group.slots = uses[at].is_mingled ? most_at_once(group.blocks, lives) : uses[at].places;
        if (group.stay == Stay::held && group.slots > 0 && group.slots < group.blocks.size())
            group.stay = Stay::streamed;
    }
    return groups;
}

} // namespace dovetail::recipe
