#pragma once

#include "../testbed.hpp"
#include "call_timer.hpp"
#include "plan_follower.hpp"
#include "routine_planner.hpp"

namespace dovetail::offload {

struct Options {
    std::string backend = "cuda"; ///< or "cpu"
    int device = 0;
    /// The most that the arena may take. Without it, most of what the device has free after the first call.
    std::optional<Bytes> memory;
    std::optional<Bytes> host_memory; ///< without it, files are cached in half of the installed memory
    std::optional<Machine> machine;
    /// Frees the arena that it gave before, and gives one of this size, aligned to 256 bytes.
    std::function<std::byte*(Bytes)> allocate_arena;
};

struct Status {
    std::optional<Micros> predicted;
    std::optional<Micros> measured;
    std::vector<std::string> resident;
    std::vector<std::string> packed;
    Bytes arena_bytes = 0;
    Bytes host_bytes = 0;
    Bytes uploaded_bytes = 0; ///< in each pass that keeps to the plan
    std::size_t plans_made = 0;
    std::size_t unplanned_uses = 0; ///< in the latest call
};

/// Serves weights to a framework that says only which ones each operation reads. It learns their order and times from
/// the calls, and plans again when those change for good. It is the internal core of `dovetail.torch`.
/// One thread at a time uses it, and an exception loses no weight.
class Offloader {
public:
    explicit Offloader(Options options);
    /// On this driver instead of the back end's.
    Offloader(Options options, std::unique_ptr<stepping::Driver> driver);
    Offloader(const Offloader&) = delete;
    Offloader& operator=(const Offloader&) = delete;
    ~Offloader();

    // Each of these ends the plan, and the next call is watched anew.
    BufferId add(WeightSpec spec, const std::byte* bytes);
    BufferId add(WeightSpec spec, const FilePlace& place);
    void forget(BufferId weight);

    void read(BufferId weight, std::span<std::byte> to) { store_.read(weight, to); }
    /// As WeightStore::expose.
    const std::byte* expose(BufferId weight);

    /// Around each call of a model. Uses outside any are cut into calls where their first one comes again.
    void enter(std::uint32_t model, CUstream_st* stream);
    void leave(CUstream_st* stream);

    /// Makes the stream wait for these weights, which all differ, and gives their offsets in the arena. They are for
    /// work that is enqueued before release(). `elements` counts those of the operation's other arguments.
    std::vector<Bytes> acquire(const std::vector<BufferId>& weights, std::uint64_t elements, CUstream_st* stream);
    void release();
    /// Likewise for an operation that changes the first `changed` of them. Releasing those waits for it.
    std::vector<Bytes> acquire_to_change(const std::vector<BufferId>& weights, std::size_t changed,
                                         CUstream_st* stream);
    void release_changed();

    // These three close the call that has ended, wait for it, and make a first plan if there is none.
    Status status();
    /// The time of a pass with so large an arena. This and report() throw InputError before the first call.
    Micros predict(Bytes memory);
    Report report();

private:
    struct Planned {
        Routine routine;
        Schedule schedule;
    };

    void attach(CUstream_st* stream);
    void open_call(std::uint64_t origin);
    void close_call();
    void collect_total();
    void settle();
    const Planned& require_plan();
    void plan_if_due(std::optional<std::uint64_t> next_origin);
    void drop_plan();
    void drop_follower();
    PlanFollower& follower_for(std::span<const BufferId> weights);
    void resize_arena(Bytes size);
    std::vector<Bytes> lend(OpId task, std::span<const BufferId> weights);

    Options options_;
    Testbed testbed_;
    stepping::Lanes lanes_;
    WeightStore store_;
    UseTable uses_;
    std::map<std::vector<BufferId>, UseId> use_ids_;
    RoutinePlanner planner_;
    std::span<std::byte> arena_;
    std::optional<CUstream_st*> stream_;

    std::optional<Planned> planned_;
    std::optional<PlanFollower> follower_; ///< made when it is needed, for the plan and the store as they then are
    std::size_t plans_made_ = 0;

    CallHistory history_;
    CallTimer timer_;
    std::optional<Call> call_;
    bool is_in_model_ = false;
    std::optional<UseId> first_outside_; ///< of the call's uses outside any model
    Micros reading_before_call_ = 0;
    bool is_total_pending_ = false;
    std::size_t unplanned_uses_ = 0;
    std::vector<std::pair<BufferId, Bytes>> changing_; ///< each with its offset
};

} // namespace dovetail::offload
