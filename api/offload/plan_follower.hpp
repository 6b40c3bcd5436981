#pragma once

#include "call_history.hpp"
#include "weight_store.hpp"

#include <dovetail/executor/stepping/walker.hpp>

namespace dovetail::offload {

/// Steps through a plan for an application that tells only which weights it is about to read, and not which task of
/// which pass that is. The arena is empty at first.
class PlanFollower {
public:
    /// The plan has a task for each of `uses`, and may have none. Refers to the store, which is arranged for the plan.
    PlanFollower(const Schedule& schedule, std::span<const UseId> uses, WeightStore& store, std::span<std::byte> arena,
                 stepping::Lanes& lanes);

    /// The next task with this use, or else the first; none if the plan has none.
    OpId task_for(UseId use) const;
    /// One at a time. Without a task, the weights go wherever there is room.
    std::vector<View> acquire(OpId task, std::span<const BufferId> weights, CUstream_st* stream);
    void release();

private:
    void end_pass();

    stepping::Walker walker_;
    IdVector<UseId, std::vector<OpId>> tasks_by_use_;
    std::size_t task_count_;
    OpId next_{};
    OpId held_ = no_id<OpId>;
};

} // namespace dovetail::offload
