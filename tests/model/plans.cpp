#include "model/plans.hpp"

#include <dovetail/model/costs.hpp>
#include <dovetail/model/dependencies.hpp>

#include <algorithm>
#include <map>

namespace dovetail::test {

namespace {

using Order = std::vector<std::vector<bool>>;

Step step_for(const Op& op, OpId id, DeviceId device) {
    return {.kind = op.kind, .op = id, .device = device, .source = device, .bytes = op.bytes, .memory = op.memory};
}

std::vector<Operand> moved(OpKind kind, Access access, BlockId block) {
    const Operand on_host{access}, on_device{access, block};
    std::vector<Operand> operands = {kind == OpKind::h2d ? on_host : on_device,
                                     kind == OpKind::h2d ? on_device : on_host};
    operands[0].access.mode = AccessMode::read;
    operands[1].access.mode = AccessMode::write;
    return operands;
}

bool share_a_byte(const Region& a, const Region& b) {
    std::vector<bool> in_a(std::max(a.end(), b.end()));
    for_each_byte(a, [&](Bytes at) { in_a[at] = true; });
    bool shared = false;
    for_each_byte(b, [&](Bytes at) { shared = shared || in_a[at]; });
    return shared;
}

bool share_addresses(const Block& a, const Block& b) {
    const Extent &x = a.extents[0], &y = b.extents[0];
    return a.device == b.device && x.offset < y.offset + y.size && y.offset < x.offset + x.size;
}

bool conflict(const Plan& plan, const Step& first, const Step& second) {
    for (const Operand& a : first.operands)
        for (const Operand& b : second.operands) {
            if (a.block == b.block) {
                if (a.access.buffer == b.access.buffer && (writes(a.access.mode) || writes(b.access.mode)) &&
                    share_a_byte(a.access.region, b.access.region))
                    return true;
            } else if (a.block != no_id<BlockId> && b.block != no_id<BlockId> &&
                       share_addresses(plan.blocks[a.block], plan.blocks[b.block])) {
                return true;
            }
        }
    return false;
}

bool stated_edge(const Workload& workload, OpId from, OpId to) {
    if (from == no_id<OpId> || to == no_id<OpId>) return false;
    const auto is_barrier = [&](OpId id) {
        return workload.ops[id].kind == OpKind::sync && workload.ops[id].after.empty() && !workload.ops[id].stream;
    };
    const std::vector<OpId>& after = workload.ops[to].after;
    return std::count(after.begin(), after.end(), from) > 0 || (from < to && (is_barrier(from) || is_barrier(to)));
}

std::vector<bool> predecessors(const Plan& plan, const Order& order, StepId id) {
    const Step& step = plan.steps[id];
    std::vector<bool> before(plan.steps.size());
    for (std::uint32_t at = 0; at < index(id); ++at) {
        const Step& earlier = plan.steps[StepId{at}];
        if (earlier.stream != step.stream && !runs_on_host_thread(earlier.kind) &&
            std::count(step.waits.begin(), step.waits.end(), StepId{at}) == 0)
            continue;
        before[at] = true;
        for (std::uint32_t further = 0; further < at; ++further)
            before[further] = before[further] || order[at][further];
    }
    return before;
}

/// First and last use in issue order; the start and the end of the plan count for preloaded and kept blocks.
struct Life {
    long first = std::numeric_limits<long>::max();
    long last = -1;

    bool meets(const Life& other) const { return first <= other.last && other.first <= last; }
};

IdVector<BlockId, Life> lives_of(const Plan& plan) {
    IdVector<BlockId, Life> lives(plan.blocks.size());
    const auto use = [&](BlockId block, long at) {
        lives[block] = {std::min(lives[block].first, at), std::max(lives[block].last, at)};
    };
    for (const BlockId id : plan.blocks.ids()) {
        if (plan.blocks[id].preloaded) use(id, -1);
        if (plan.blocks[id].kept) use(id, static_cast<long>(plan.steps.size()));
    }
    for (const StepId id : plan.steps.ids())
        for (const Operand& operand : plan.steps[id].operands)
            if (operand.block != no_id<BlockId>) use(operand.block, index(id));
    return lives;
}

class RandomPlanner {
public:
    RandomPlanner(const Workload& workload, const Machine& machine, Random& random)
        : workload_(workload), machine_(machine), random_(random) {}

    Plan make() {
        for (const BufferId id : workload_.buffers.ids()) bridge(id, OpKind::d2h, workload_.buffers[id].starts);
        for (const OpId id : workload_.ops.ids()) add_op(id);
        for (const BufferId id : workload_.buffers.ids()) bridge(id, OpKind::h2d, workload_.buffers[id].ends);
        give_addresses();
        give_streams_and_waits();
        return plan_;
    }

private:
    void bridge(BufferId buffer, OpKind kind, const std::string& place) {
        if (place.empty() || place == "host") return;
        const Region whole{0, workload_.buffers[buffer].size};
        const BlockId block = plan_.blocks.add({.device = resolve_device(workload_, machine_, place, {}),
                                                .buffer = buffer,
                                                .region = whole,
                                                .preloaded = kind == OpKind::d2h,
                                                .kept = kind == OpKind::h2d});
        add_copy(kind, {{buffer, whole}, block});
    }

    void add_copy(OpKind kind, const Operand& operand) {
        plan_.steps.add({.kind = kind,
                         .device = plan_.blocks[operand.block].device,
                         .operands = moved(kind, operand.access, operand.block),
                         .bytes = operand.access.region.bytes(),
                         .memory = workload_.buffers[operand.access.buffer].memory});
    }

    BlockId block_for(const Op& op, BufferId buffer, DeviceId device) {
        std::optional<Region> needed;
        for (const Access& access : op.accesses)
            if (access.buffer == buffer) needed = hull(needed.value_or(access.region), access.region);
        const Region region = needed.value_or(Region{});
        for (const BlockId id : plan_.blocks.ids()) {
            const Block& block = plan_.blocks[id];
            if (block.device == device && block.buffer == buffer && block.region.contiguous() &&
                holds(block.region, region) && random_.chance(0.5))
                return id;
        }
        return plan_.blocks.add({.device = device, .buffer = buffer, .region = region});
    }

    void add_op(OpId id) {
        const Op& op = workload_.ops[id];
        const std::vector<DeviceId> devices = allowed_devices(workload_, machine_, op);
        Step step = step_for(op, id, random_.pick(devices));
        std::map<BufferId, BlockId> blocks;
        for (const Access& access : op.accesses) {
            if (!blocks.contains(access.buffer))
                blocks[access.buffer] =
                    step.device == host_device ? no_id<BlockId> : block_for(op, access.buffer, step.device);
            step.operands.push_back({access, blocks[access.buffer]});
            if (step.device != host_device && reads(access.mode) && op.kind != OpKind::h2d)
                add_copy(OpKind::h2d, step.operands.back());
        }
        const std::vector<Operand> operands = step.operands;
        if (op.moves_value() && !operands.empty())
            step.operands = moved(op.kind, operands[0].access, operands[0].block);
        plan_.steps.add(step);
        for (const Operand& operand : operands)
            if (step.device != host_device && writes(operand.access.mode)) add_copy(OpKind::d2h, operand);
    }

    void give_addresses() {
        const IdVector<BlockId, Life> lives = lives_of(plan_);
        for (const BlockId id : plan_.blocks.ids()) {
            Block& block = plan_.blocks[id];
            block.extents = {{0, block.region.bytes()}};
            for (std::uint32_t at = 0; at < index(id);) {
                const Block& other = plan_.blocks[BlockId{at}];
                const bool clash = lives[id].meets(lives[BlockId{at}]) && share_addresses(block, other);
                at = clash ? 0 : at + 1;
                if (clash)
                    block.extents[0].offset = round_up(other.extents[0].offset + other.extents[0].size,
                                                       std::max<Bytes>(machine_.devices[block.device].alignment, 1));
            }
        }
    }

    void give_streams_and_waits() {
        const std::uint64_t streams = random_.chance(0.3) ? 500 : random_.between(1, 6);
        Order order;
        for (const StepId id : plan_.steps.ids()) {
            Step& step = plan_.steps[id];
            step.stream = StreamId(random_.below(streams));
            order.push_back(predecessors(plan_, order, id));
            for (std::uint32_t at = index(id); at-- > 0;) {
                const Step& earlier = plan_.steps[StepId{at}];
                if (order.back()[at] ||
                    !(stated_edge(workload_, earlier.op, step.op) || conflict(plan_, earlier, step)))
                    continue;
                step.waits.push_back(StepId{at});
                order.back() = predecessors(plan_, order, id);
            }
        }
    }

    const Workload& workload_;
    const Machine& machine_;
    Random& random_;
    Plan plan_;
};

/// For each byte of a buffer, the op that wrote it.
using Authors = std::vector<long>;
constexpr long no_value = -2;
constexpr long first_value = -1;

class ByteRun {
public:
    ByteRun(const Workload& workload, const Machine& machine, const Plan& plan)
        : workload_(workload), machine_(machine), plan_(plan) {
        for (const Buffer& buffer : workload.buffers)
            host_.add(Authors(buffer.size, buffer.starts == "host" ? first_value : no_value));
        for (const Block& block : plan.blocks)
            blocks_.add(Authors(workload.buffers[block.buffer].size, block.preloaded ? first_value : no_value));
    }

    bool gives_sequential_result() {
        for (const Step& step : plan_.steps)
            if (!run(step)) return false;
        for (const BufferId buffer : workload_.buffers.ids())
            if (!ends_right(buffer)) return false;
        return true;
    }

private:
    Authors& memory_of(const Operand& operand) {
        return operand.block == no_id<BlockId> ? host_[operand.access.buffer] : blocks_[operand.block];
    }

    Authors sequential(BufferId buffer, std::size_t ops_done) const {
        Authors authors(workload_.buffers[buffer].size,
                        workload_.buffers[buffer].starts.empty() ? no_value : first_value);
        for (std::uint32_t op = 0; op < ops_done; ++op)
            for (const Access& access : workload_.ops[OpId{op}].accesses)
                if (access.buffer == buffer && writes(access.mode))
                    for_each_byte(access.region, [&](Bytes at) { authors[at] = op; });
        return authors;
    }

    bool run(const Step& step) {
        if (step.moves_value()) {
            if (step.operands.empty()) return true;
            for_each_byte(step.operands[0].access.region,
                          [&](Bytes at) { memory_of(step.operands[1])[at] = memory_of(step.operands[0])[at]; });
            return true;
        }
        bool right = true;
        for (const Operand& operand : step.operands) {
            if (!reads(operand.access.mode)) continue;
            const Authors wanted = sequential(operand.access.buffer, index(step.op));
            for_each_byte(operand.access.region,
                          [&](Bytes at) { right = right && memory_of(operand)[at] == wanted[at]; });
        }
        for (const Operand& operand : step.operands)
            if (writes(operand.access.mode))
                for_each_byte(operand.access.region, [&](Bytes at) { memory_of(operand)[at] = index(step.op); });
        return right;
    }

    bool ends_right(BufferId buffer) const {
        const std::string& place = workload_.buffers[buffer].ends;
        if (place.empty()) return true;
        const Authors* found = &host_[buffer];
        for (const BlockId id : plan_.blocks.ids())
            if (const Block& block = plan_.blocks[id];
                block.kept && block.buffer == buffer && block.device == machine_.find_device(place))
                found = &blocks_[id];
        const Authors wanted = sequential(buffer, workload_.ops.size());
        return std::equal(wanted.begin(), wanted.end(), found->begin(),
                          [](long author, long held) { return author == no_value || author == held; });
    }

    const Workload& workload_;
    const Machine& machine_;
    const Plan& plan_;
    IdVector<BufferId, Authors> host_;
    IdVector<BlockId, Authors> blocks_;
};

} // namespace

Plan plan_as_written(const Workload& workload, const Machine& machine) {
    Plan plan{.literal = workload.has_streams()};
    Bytes offset = 0;
    for (const BufferId id : workload.buffers.ids()) {
        const Buffer& buffer = workload.buffers[id];
        plan.blocks.add({.buffer = id,
                         .region = {0, buffer.size},
                         .extents = {{std::exchange(offset, offset + buffer.size), buffer.size}},
                         .preloaded = machine.find_device(buffer.starts) == first_device,
                         .kept = machine.find_device(buffer.ends) == first_device});
    }
    IdVector<OpId, StepId> step_of(workload.ops.size());
    for (const OpId id : written_order(workload)) {
        const Op& op = workload.ops[id];
        Step step = step_for(op, id, allowed_devices(workload, machine, op).front());
        step.stream = op.stream.value_or(StreamId{});
        for (const OpId predecessor : op.after) step.waits.push_back(step_of[predecessor]);
        for (const Access& access : op.accesses) {
            const BlockId block = step.device == host_device ? no_id<BlockId> : BlockId{index(access.buffer)};
            if (op.moves_value())
                step.operands = moved(op.kind, access, block);
            else
                step.operands.push_back({access, block});
        }
        step_of[id] = plan.steps.add(std::move(step));
    }
    return plan;
}

Plan random_plan(const Workload& workload, const Machine& machine, Random& random) {
    return RandomPlanner(workload, machine, random).make();
}

std::vector<std::vector<bool>> order_by_brute_force(const Plan& plan) {
    Order order;
    for (const StepId id : plan.steps.ids()) order.push_back(predecessors(plan, order, id));
    return order;
}

bool right_by_brute_force(const Workload& workload, const Machine& machine, const Plan& plan) {
    const Order order = order_by_brute_force(plan);
    for (const StepId a : plan.steps.ids())
        for (const StepId b : plan.steps.ids())
            if (!order[index(b)][index(a)] && (stated_edge(workload, plan.steps[a].op, plan.steps[b].op) ||
                                               (a < b && conflict(plan, plan.steps[a], plan.steps[b]))))
                return false;
    const IdVector<BlockId, Life> lives = lives_of(plan);
    for (const BlockId a : plan.blocks.ids())
        for (const BlockId b : plan.blocks.ids())
            if (a < b && lives[a].meets(lives[b]) && share_addresses(plan.blocks[a], plan.blocks[b])) return false;
    return ByteRun(workload, machine, plan).gives_sequential_result();
}

} // namespace dovetail::test
