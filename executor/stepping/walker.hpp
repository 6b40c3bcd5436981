#pragma once

#include <dovetail/executor/pass_counts.hpp>
#include <dovetail/executor/stepping/op_timer.hpp>
#include <dovetail/executor/stepping/placement.hpp>
#include <dovetail/executor/stepping/replicas.hpp>

namespace dovetail::stepping {

/// Follows an application through a plan, and runs the plan's errands while it keeps to the order.
/// The InputError for a misuse leaves it as it was.
class Walker {
public:
    /// The plan's kernels must follow each other in the workload's order, and its blocks lie at multiples of
    /// block_alignment in the arena. Refers to `lanes`, which must be synchronized before this is destroyed.
    Walker(const Schedule& schedule, bool repeats, HostBuffers host, std::span<std::byte> arena, Lanes& lanes,
           Supplier supplier = {});
    Walker(const Walker&) = delete;
    Walker& operator=(const Walker&) = delete;

    /// Gives the stream to launch on. Unless it `prefetches`, nothing moves until an op is acquired.
    CUstream_st* begin(CUstream_st* stream, bool is_timed, bool prefetches = true);
    /// As Op::accesses.
    std::vector<View> acquire(OpId op);
    void release(OpId op);
    /// For work that is no op of the plan and reads these constants whole, while nothing else is held.
    std::vector<View> acquire_unplanned(std::span<const BufferId> constants);
    void release_unplanned();
    PassCounts end();

    void rebind(BufferId buffer, std::span<std::byte> memory);

    bool is_in_pass() const { return itinerary_ != nullptr; }
    /// Of the latest timed pass.
    std::map<OpId, Micros> measured_times() const { return timer_.times(); }

private:
    std::vector<Hold>::iterator find_hold(OpId op, std::string_view doing);
    std::vector<View> lend(Hold hold, std::span<const Place> places);
    void take_back(const Hold& hold);
    void catch_up();
    void run_errands();
    bool settle(const Errand& errand);

    /// A packed constant is an ordinary one here, so an op out of turn has it uploaded plain.
    std::shared_ptr<const Workload> workload_;
    Cells cells_;
    std::vector<Itinerary> itineraries_;
    Lanes& lanes_;
    Slots slots_;
    Replicas replicas_;
    OpTimer timer_;
    std::size_t passes_ = 0;
    Visit unplanned_; ///< the latest

    // Of the pass at hand.
    const Itinerary* itinerary_ = nullptr;
    std::vector<Hold> held_;
    std::uint32_t expected_ = 0; ///< the op after the one that was acquired last
    std::uint32_t released_ = 0; ///< the ops that the errands may take to be over
    /// After an op out of turn nothing is prefetched until one is in turn, so an order that the data decides wastes
    /// no copies.
    bool is_on_plan_ = true;
    std::size_t next_errand_ = 0;
    std::vector<const Errand*> postponed_; ///< a held op is in their way
    PassCounts counts_;
    ByLane<Bytes> copied_before_;
};

} // namespace dovetail::stepping
