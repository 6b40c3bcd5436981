#include <dovetail/scheduler/lowering.hpp>
#include <dovetail/scheduler/movement/fitting.hpp>
#include <dovetail/scheduler/movement/movement.hpp>
#include <dovetail/scheduler/streams.hpp>

#include <algorithm>
#include <map>

namespace dovetail {

namespace {

IdVector<DeviceId, Bytes> workspace_of(const Problem& problem, const Draft& draft, const Ordering& ordering) {
    std::map<std::pair<DeviceId, StreamId>, Bytes> most;
    for (std::size_t position = 0; position < ordering.steps.size(); ++position) {
        const Step& step = draft.steps[ordering.steps[position]];
        const Bytes demand = step.op == no_id<OpId> ? 0 : problem.workload().ops[step.op].demand.workspace;
        if (demand == 0) continue;
        Bytes& size = most[{step.device, ordering.streams[position]}];
        size = std::max(size, demand);
    }
    IdVector<DeviceId, Bytes> total(problem.machine().devices.size());
    for (const auto& [place, size] : most) total[place.first] += size;
    return total;
}

/// How much workspace there is depends on the streams, which depend on the copies, which depend on the memory left.
Lowered lower_with_room_for_workspace(const Problem& problem, const Arrangement& arrangement) {
    IdVector<DeviceId, Bytes> workspace(problem.machine().devices.size());
    for (const OpId op : arrangement.order) {
        Bytes& size = workspace[arrangement.devices[op]];
        size = std::max(size, problem.workload().ops[op].demand.workspace);
    }
    while (true) {
        Lowered lowered{.draft = plan_movement(problem, arrangement, workspace)};
        lowered.ordering = StreamPlanner(problem, lowered.draft, arrangement.streams).lay_out(lowered.draft.order);
        if (fits(problem, lowered.draft, lowered.ordering)) return lowered;
        const IdVector<DeviceId, Bytes> needed = workspace_of(problem, lowered.draft, lowered.ordering);
        for (const DeviceId device : needed.ids()) workspace[device] = std::max(workspace[device], needed[device]);
    }
}

} // namespace

Lowered lower(const Problem& problem, const Arrangement& arrangement) {
    try {
        return lower_with_room_for_workspace(problem, arrangement);
    } catch (const DoesNotFit&) {
        if (arrangement.movement.grain == Grain::fine) throw;
    }
    Arrangement finer = arrangement;
    finer.movement.grain = Grain::fine;
    return lower_with_room_for_workspace(problem, finer);
}

bool fits(const Problem& problem, const Draft& draft, const Ordering& ordering) {
    const IdVector<DeviceId, Bytes> workspace = workspace_of(problem, draft, ordering);
    for (const DeviceId device : workspace.ids())
        if (device != host_device && workspace[device] > problem.capacity(device)) return false;
    return std::ranges::all_of(draft.blocks, [&](const Block& block) {
        const Extent& last = block.extents.back();
        return last.offset + last.size <= problem.capacity(block.device) - workspace[block.device];
    });
}

Micros predict(const Problem& problem, const Lowered& lowered) {
    return Simulator(problem.workload(), problem.machine(), lowered.draft.steps, problem.conditions().launch)
        .makespan(lowered.ordering);
}

Plan make_plan(const Problem& problem, Lowered lowered) {
    Plan plan{.launch = problem.conditions().launch,
              .memory_limit = problem.conditions().memory_limit,
              .blocks = std::move(lowered.draft.blocks)};
    const Ordering& ordering = lowered.ordering;
    plan.steps.reserve(ordering.steps.size());
    for (std::size_t position = 0; position < ordering.steps.size(); ++position) {
        Step& step = plan.steps.emplace_back(std::move(lowered.draft.steps[ordering.steps[position]]));
        step.stream = ordering.streams[position];
        for (std::uint32_t wait = ordering.first_wait[position]; wait < ordering.first_wait[position + 1]; ++wait)
            step.waits.push_back(StepId{ordering.waits[wait]});
    }
    return plan;
}

} // namespace dovetail
