#pragma once

#include <dovetail/model/plan.hpp>

#include <memory>

namespace dovetail::verification {

/// Walks a plan in issue order and tells which steps are sure to have ended when the current one starts: through
/// stream order, waits, and the host and sync steps that hold up everything issued after them.
///
/// It keeps a vector clock for each step that is still to be waited for. A clock is an immutable trie over the
/// streams that shares its nodes with the clocks it was made from, so a wait costs what it changes, not one entry for
/// each stream.
class HappensBefore {
public:
    /// The plan's waits must point to earlier steps.
    explicit HappensBefore(const Plan& plan);

    /// Moves on to a step. Each must be entered, in issue order.
    void enter(StepId step);

    /// Whether the current step follows this one. No step follows itself.
    bool follows(StepId step) const { return step != current_ && knows(clock_, current_, step); }

private:
    struct Node;
    struct Leaf;
    struct Branch;
    using Clock = std::shared_ptr<const Node>;

    bool knows(const Clock& clock, StepId owner, StepId step) const;
    void wait_for(StepId step, const Clock& its_clock);
    Clock merged(const Clock& own, const Clock& other, unsigned level, StepId waited, const Clock& waited_clock) const;
    Clock with(const Clock& clock, unsigned level, StepId step) const;
    void release(StepId step);

    const Plan& plan_;
    IdVector<StepId, std::uint32_t> streams_; ///< numbered densely
    IdVector<StepId, StepId> before_on_stream_;
    IdVector<StepId, std::uint32_t> followers_left_;
    IdVector<StepId, Clock> clocks_;
    unsigned levels_ = 0; ///< of branches above the leaves

    StepId current_ = no_id<StepId>;
    Clock clock_;
    StepId host_step_ = no_id<StepId>; ///< the last one that held the host
    Clock host_clock_;
};

} // namespace dovetail::verification
