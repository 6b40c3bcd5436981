#include "plan_follower.hpp"

namespace dovetail::offload {

PlanFollower::PlanFollower(const Schedule& schedule, std::span<const UseId> uses, WeightStore& store,
                           std::span<std::byte> arena, stepping::Lanes& lanes)
    : walker_(schedule, true, store.host_buffers(schedule.plan), arena, lanes,
              std::bind_front(&WeightStore::supply, &store)),
      task_count_(uses.size()) {
    for (const OpId task : IdRange<OpId>{uses.size()}) {
        const UseId use = uses[index(task)];
        if (!tasks_by_use_.has(use)) tasks_by_use_.resize(index(use) + 1);
        tasks_by_use_[use].push_back(task);
    }
}

OpId PlanFollower::task_for(UseId use) const {
    if (!tasks_by_use_.has(use) || tasks_by_use_[use].empty()) return no_id<OpId>;
    const std::vector<OpId>& tasks = tasks_by_use_[use];
    const auto later = std::ranges::lower_bound(tasks, next_);
    return later != tasks.end() ? *later : tasks.front();
}

std::vector<View> PlanFollower::acquire(OpId task, std::span<const BufferId> weights, CUstream_st* stream) {
    const bool is_first = task == OpId{};
    if (is_first && next_ != task) end_pass();
    if (!walker_.is_in_pass()) walker_.begin(stream, false, is_first);
    held_ = task;
    if (task == no_id<OpId>) return walker_.acquire_unplanned(weights);
    next_ = OpId{index(task) + 1};
    return walker_.acquire(task);
}

void PlanFollower::release() {
    if (held_ == no_id<OpId>) return walker_.release_unplanned();
    walker_.release(held_);
    if (index(next_) == task_count_) end_pass();
}

void PlanFollower::end_pass() {
    walker_.end();
    next_ = {};
}

} // namespace dovetail::offload
