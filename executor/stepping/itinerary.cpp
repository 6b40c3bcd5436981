#include <dovetail/executor/stepping/itinerary.hpp>
#include <dovetail/executor/unpacking_ops.hpp>

#include <utility>

namespace dovetail::stepping {

namespace {

/// For each step, the op that the application launches. None for a copy, or for unpacking, which are errands.
IdVector<StepId, OpId> tasks_of_steps(const Workload& workload, const Plan& plan, const IdVector<OpId, OpId>& ids) {
    IdVector<StepId, OpId> tasks;
    for (const Step& step : plan.steps)
        tasks.add(step.moves_value() || workload.ops[step.op].unpacks ? no_id<OpId> : ids[step.op]);
    return tasks;
}

/// For each step, how many ops must be released before it. Copies of one direction share a lane, so they keep the
/// order in which they are predicted to start.
IdVector<StepId, std::uint32_t> ops_before_steps(const Plan& plan, const IdVector<StepId, OpId>& tasks,
                                                 std::span<const StepId> by_start) {
    IdVector<StepId, std::uint32_t> before(plan.steps.size(), 0);
    const auto ops_until_end_of = [&](StepId id) {
        return tasks[id] == no_id<OpId> ? before[id] : index(tasks[id]) + 1;
    };
    std::map<StreamId, std::uint32_t> on_stream;
    std::map<OpKind, std::uint32_t> on_lane;
    for (const StepId id : by_start) {
        const Step& step = plan.steps[id];
        before[id] = std::max(on_stream[step.stream], on_lane[step.kind]);
        for (const StepId earlier : step.waits) before[id] = std::max(before[id], ops_until_end_of(earlier));
        on_stream[step.stream] = on_lane[step.kind] = ops_until_end_of(id);
    }
    return before;
}

class ItineraryMaker {
public:
    ItineraryMaker(const Schedule& schedule, const Cells& cells)
        : workload_(*schedule.workload), plan_(schedule.plan), spans_(schedule.predicted.spans), cells_(cells),
          ids_(ids_before_packing(workload_)), tasks_(tasks_of_steps(workload_, plan_, ids_)),
          op_count_(ids_.empty() ? 0 : index(ids_.back()) + 1), last_op_(plan_.blocks.size(), 0),
          free_after_(plan_.blocks.size(), 0), read_cells_(plan_.blocks.size()), final_after_(cells.count(), 0) {
        for (const StepId id : plan_.steps.ids()) by_start_.push_back(id);
        std::ranges::stable_sort(by_start_, {}, [&](StepId id) { return spans_[id].start; });
        before_ = ops_before_steps(plan_, tasks_, by_start_);
        for (const StepId id : plan_.steps.ids())
            for (const Operand& operand : plan_.steps[id].operands)
                if (operand.block != no_id<BlockId>) note_use(id, operand);
        for (std::vector<CellId>& read : read_cells_) {
            std::ranges::sort(read);
            read.erase(std::unique(read.begin(), read.end()), read.end());
        }
    }

    Itinerary make(bool is_odd, bool repeats) const {
        Itinerary itinerary{.visits = IdVector<OpId, Visit>(op_count_)};
        for (const BlockId id : plan_.blocks.ids())
            if (plan_.blocks[id].preloaded)
                itinerary.errands.push_back({plan_.blocks[id].buffer, read_cells_[id], place_of(id, is_odd)});
        for (const StepId id : by_start_) {
            const Step& step = plan_.steps[id];
            if (is_task(id)) {
                itinerary.visits[tasks_[id]] = visit_of(step, is_odd);
                continue;
            }
            itinerary.errands.push_back(errand_for(step.operands.back(), before_[id], is_odd));
            if (!step.moves_value()) itinerary.errands.back().form = place_of(step.operands.front().block, is_odd);
        }
        if (repeats) add_next_pass(itinerary.errands, is_odd);
        std::ranges::stable_sort(itinerary.errands, {}, &Errand::after);
        return itinerary;
    }

private:
    bool is_task(StepId id) const { return tasks_[id] != no_id<OpId>; }

    std::vector<CellId> cells_in(const Access& access) const {
        std::vector<CellId> found;
        cells_.find(access.buffer, access.region, found);
        return found;
    }

    void note_use(StepId id, const Operand& operand) {
        const Step& step = plan_.steps[id];
        const std::uint32_t released = is_task(id) ? index(tasks_[id]) + 1 : before_[id];
        free_after_[operand.block] = std::max(free_after_[operand.block], released);
        if (step.moves_value()) return;
        last_op_[operand.block] = std::max(last_op_[operand.block], index(ids_[step.op]));
        for (const CellId cell : cells_in(operand.access)) {
            if (writes(operand.access.mode)) final_after_[cell] = std::max(final_after_[cell], released);
            if (plan_.blocks[operand.block].preloaded) read_cells_[operand.block].push_back(cell);
        }
    }

    Place place_of(BlockId id, bool is_odd) const {
        const Block& block = plan_.blocks[id];
        const std::vector<Extent>& extents = is_odd && !block.odd_extents.empty() ? block.odd_extents : block.extents;
        return {block.buffer, block.region, extents.front().offset, block.preloaded};
    }

    Visit visit_of(const Step& step, bool is_odd) const {
        Visit visit;
        std::vector<BlockId> blocks;
        for (const auto& [access, block] : step.operands) {
            Use& use = visit.uses.emplace_back(Use{access, cells_in(access)});
            if (block == no_id<BlockId>) continue;
            const auto known = static_cast<std::size_t>(std::ranges::find(blocks, block) - blocks.begin());
            use.place = known;
            if (known < blocks.size()) continue;
            blocks.push_back(block);
            visit.places.push_back(place_of(block, is_odd));
        }
        return visit;
    }

    Errand errand_for(const Operand& target, std::uint32_t after, bool is_odd) const {
        Errand errand{.buffer = target.access.buffer, .cells = cells_in(target.access), .after = after, .until = after};
        if (target.block != no_id<BlockId>) {
            errand.target = place_of(target.block, is_odd);
            errand.until = std::max(after, last_op_[target.block]);
        } else if (std::ranges::all_of(errand.cells, [&](CellId cell) { return final_after_[cell] <= after; })) {
            errand.until = op_count_;
        }
        return errand;
    }

    /// Each goes behind the uploads of this pass, once that is done with its addresses. One that could start only
    /// after the pass is left to the next, where it does not hold up the inputs that the plan puts before it.
    void add_next_pass(std::vector<Errand>& errands, bool is_odd) const {
        std::uint32_t after = 0;
        Micros link_free = 0;
        std::vector<Micros> release_times(op_count_ + 1, 0); // by the number of ops released
        for (const StepId id : by_start_) {
            const Step& step = plan_.steps[id];
            if (is_task(id)) release_times[index(tasks_[id]) + 1] = spans_[id].end;
            if (step.kind == OpKind::h2d) std::tie(after, link_free) = std::pair{before_[id], spans_[id].end};
        }
        bool follows_input = false;
        for (const StepId id : by_start_) {
            const Step& step = plan_.steps[id];
            if (step.kind != OpKind::h2d || before_[id] > 0) continue;
            const Operand& target = step.operands.back();
            if (workload_.buffers[target.access.buffer].changes) {
                follows_input = true;
                continue;
            }
            const Place place = place_of(target.block, !is_odd);
            for (const BlockId other : plan_.blocks.ids())
                if (place_of(other, is_odd).meets(place)) after = std::max(after, free_after_[other]);
            const Micros start = std::max(link_free, release_times[after]);
            if (follows_input && start >= release_times.back()) return;
            link_free = start + spans_[id].end - spans_[id].start;
            errands.push_back({target.access.buffer, cells_in(target.access), place, after, op_count_});
        }
    }

    const Workload& workload_;
    const Plan& plan_;
    const IdVector<StepId, Span>& spans_;
    const Cells& cells_;
    IdVector<OpId, OpId> ids_;
    IdVector<StepId, OpId> tasks_;
    std::uint32_t op_count_;
    std::vector<StepId> by_start_;
    IdVector<StepId, std::uint32_t> before_;
    IdVector<BlockId, std::uint32_t> last_op_;
    IdVector<BlockId, std::uint32_t> free_after_;       ///< in ops released
    IdVector<BlockId, std::vector<CellId>> read_cells_; ///< of the resident blocks
    IdVector<CellId, std::uint32_t> final_after_;       ///< the ops released when it has its last value
};

} // namespace

Cells cells_of_plan(const Schedule& schedule) {
    std::vector<Access> copied;
    for (const Step& step : schedule.plan.steps)
        if (step.moves_value())
            for (const Operand& operand : step.operands) copied.push_back(operand.access);
    return Cells(*schedule.workload, copied);
}

std::vector<Itinerary> make_itineraries(const Schedule& schedule, const Cells& cells, bool repeats) {
    const ItineraryMaker maker(schedule, cells);
    std::vector<Itinerary> itineraries;
    itineraries.push_back(maker.make(false, repeats));
    if (std::ranges::any_of(schedule.plan.blocks, [](const Block& block) { return !block.odd_extents.empty(); }))
        itineraries.push_back(maker.make(true, repeats));
    return itineraries;
}

} // namespace dovetail::stepping
