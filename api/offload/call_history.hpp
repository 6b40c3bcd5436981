#pragma once

#include <dovetail/model/measurement.hpp>

#include <array>
#include <deque>
#include <map>

namespace dovetail::offload {

/// Stands for the weights that one operation reads together.
enum class UseId : std::uint32_t {};

/// The uses of weights from one call of a model to the next, so with its backward pass.
struct Call {
    std::uint64_t origin = 0; ///< the same for calls that begin alike, such as those of one model
    std::vector<UseId> uses;
    std::uint64_t elements = 0; ///< of the operations' other arguments, which tell a long input from a short one
    std::size_t unplanned = 0;  ///< uses that the plan did not have
    std::vector<Micros> times;  ///< from each use to the next, without waits; empty if it was not timed
    std::optional<Micros> total;
};

/// The uses of the calls that repeat, and the time of each.
struct Routine {
    std::vector<UseId> uses;
    std::vector<Micros> times;
    bool is_retimed = false; ///< the plan is for these very calls, and only their times are new
};

/// Tells from the latest calls what to plan for and when, so that a single odd call changes nothing and a lasting
/// change does.
class CallHistory {
public:
    void add(Call call);
    /// That of a call which was not timed use by use is known only later.
    void set_latest_total(Micros total) { calls_.back().call.total = total; }

    bool has_routine() const { return !planned_.empty(); }
    /// Whether the next call should be timed use by use.
    bool wants_times() const;
    /// What to plan for before a call of this origin, if anything is due. It counts as planned from then on.
    /// Without an origin, a first routine is due at once.
    std::optional<Routine> take_routine(std::optional<std::uint64_t> next_origin);
    /// The plan has changed, so the routine is to be timed under it.
    void time_again();

    /// Of the routine under the present plan, or of the latest call if it keeps to none.
    std::optional<Samples> measured() const;

private:
    /// Equal for calls with the same uses and inputs of about the same size.
    using Shape = std::uint64_t;
    using Cycle = std::vector<Shape>;
    struct Entry {
        Call call;
        Shape shape = 0;
        std::uint64_t number = 0;
    };

    static constexpr std::size_t longest_cycle = 16;
    /// The first round under a plan loads it, and these are timed after that.
    static constexpr std::size_t timed_rounds = 3;

    bool is_planned(Shape shape) const;
    Cycle latest(std::size_t count) const;
    std::optional<Cycle> first_cycle(std::optional<std::uint64_t> next_origin) const;
    std::optional<Cycle> new_cycle() const;
    std::optional<Routine> routine_of(const Cycle& cycle) const;
    void watch_for_drift();

    std::deque<Entry> calls_;
    std::uint64_t added_ = 0;
    /// By distance: how many calls in a row have had the shape of the call that far before them.
    std::array<std::size_t, longest_cycle + 1> echoes_{};
    std::size_t strays_ = 0; ///< calls in a row that the plan mostly lacked

    Cycle planned_;
    std::map<Cycle, std::size_t> times_planned_; ///< by the sorted shapes
    std::uint64_t planned_at_ = 0;
    std::size_t calls_on_plan_ = 0; ///< since the timing began
    bool is_timing_ = false;
    Micros settled_time_ = 0;
    std::size_t rounds_between_checks_ = 0;
};

} // namespace dovetail::offload
