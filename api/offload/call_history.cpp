#include "call_history.hpp"

#include <boost/container_hash/hash.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>

namespace dovetail::offload {

namespace {

constexpr std::size_t rounds_in_median = 9;

/// A first call also loads libraries and allocates, in a few of its stretches.
void cap_outliers(std::vector<Micros>& times) {
    constexpr double most_over_median = 10;
    const Micros most = most_over_median * quantile(times, 0.5);
    for (Micros& time : times) time = std::min(time, most);
}

std::vector<std::uint64_t> in_sorted_order(std::vector<std::uint64_t> shapes) {
    std::ranges::sort(shapes);
    return shapes;
}

} // namespace

void CallHistory::add(Call call) {
    std::size_t shape = boost::hash_value(call.uses);
    boost::hash_combine(shape, std::bit_width(call.elements));
    for (std::size_t distance = 1; distance <= longest_cycle; ++distance) {
        const bool is_echo = distance <= calls_.size() && calls_[calls_.size() - distance].shape == shape;
        echoes_.at(distance) = is_echo ? echoes_.at(distance) + 1 : 0;
    }
    strays_ = 2 * call.unplanned > call.uses.size() ? strays_ + 1 : 0;
    calls_on_plan_ += is_planned(shape) ? 1 : 0;
    calls_.push_back({std::move(call), shape, added_++});
    if (calls_.size() > longest_cycle * rounds_in_median) calls_.pop_front();
}

bool CallHistory::is_planned(Shape shape) const {
    return std::ranges::count(planned_, shape) > 0;
}

bool CallHistory::wants_times() const {
    return is_timing_ || calls_.empty() || !is_planned(calls_.back().shape);
}

CallHistory::Cycle CallHistory::latest(std::size_t count) const {
    Cycle cycle;
    for (std::size_t at = calls_.size() - count; at < calls_.size(); ++at) cycle.push_back(calls_[at].shape);
    return cycle;
}

std::optional<CallHistory::Cycle> CallHistory::first_cycle(std::optional<std::uint64_t> next_origin) const {
    const std::size_t most = std::min(calls_.size(), longest_cycle);
    if (!next_origin) return most == 0 ? std::nullopt : std::optional(latest(most));
    for (std::size_t count = 1; count <= most; ++count)
        if (calls_[calls_.size() - count].call.origin == *next_origin) return latest(count);
    return std::nullopt;
}

std::optional<CallHistory::Cycle> CallHistory::new_cycle() const {
    for (std::size_t length = 1; length <= longest_cycle; ++length) {
        if (echoes_.at(length) < length) continue;
        Cycle cycle = latest(length);
        // It must outlast the planned cycle, of which it may be an inner loop.
        if (std::ranges::is_permutation(cycle, planned_) || echoes_.at(length) + length <= planned_.size()) break;
        // One that has had a plan and lost it must last twice as long each time, so two do not take turns for ever.
        const auto before = times_planned_.find(in_sorted_order(cycle));
        const std::size_t doublings = before == times_planned_.end() ? 0 : before->second;
        if (echoes_.at(length) < length << doublings) break;
        return cycle;
    }
    // Where the data chooses the weights, no two calls are alike.
    return strays_ > 2 * longest_cycle ? std::optional(latest(1)) : std::nullopt;
}

std::optional<Routine> CallHistory::routine_of(const Cycle& cycle) const {
    Routine routine;
    for (const Shape shape : cycle) {
        std::vector<const Call*> timed;
        for (auto entry = calls_.rbegin(); entry != calls_.rend() && timed.size() < timed_rounds; ++entry)
            if (entry->shape == shape && !entry->call.times.empty()) timed.push_back(&entry->call);
        if (timed.empty()) return std::nullopt;
        for (std::size_t at = 0; at < timed.front()->uses.size(); ++at) {
            std::vector<Micros> samples;
            samples.reserve(timed.size());
            for (const Call* call : timed) samples.push_back(call->times[at]);
            routine.uses.push_back(timed.front()->uses[at]);
            routine.times.push_back(quantile(samples, 0.5));
        }
    }
    return routine;
}

std::optional<Routine> CallHistory::take_routine(std::optional<std::uint64_t> next_origin) {
    const bool is_first = !has_routine();
    if (const std::optional<Cycle> cycle = is_first ? first_cycle(next_origin) : new_cycle()) {
        std::optional<Routine> routine = routine_of(*cycle);
        if (!routine) {
            is_timing_ = true;
            return routine;
        }
        if (is_first) cap_outliers(routine->times);
        planned_ = *cycle;
        times_planned_[in_sorted_order(planned_)] += is_first ? 0 : 1;
        strays_ = 0;
        rounds_between_checks_ = rounds_in_median;
        time_again();
        return routine;
    }
    if (is_first) return std::nullopt;
    if (!is_timing_) watch_for_drift();
    if (!is_timing_ || calls_on_plan_ < (1 + timed_rounds) * planned_.size()) return std::nullopt;
    is_timing_ = false;
    calls_on_plan_ = 0;
    settled_time_ = measured().value_or(Samples{}).median;
    std::optional<Routine> routine = routine_of(planned_);
    if (routine) routine->is_retimed = true;
    return routine;
}

void CallHistory::watch_for_drift() {
    constexpr double lasting_change = 0.1;
    constexpr std::size_t most_rounds_between_checks = 256;
    if (calls_on_plan_ < rounds_between_checks_ * planned_.size()) return;
    calls_on_plan_ = 0;
    if (std::abs(measured().value_or(Samples{}).median - settled_time_) <= lasting_change * settled_time_) return;
    is_timing_ = true;
    // On a busy host the times never settle.
    rounds_between_checks_ = std::min(2 * rounds_between_checks_, most_rounds_between_checks);
}

void CallHistory::time_again() {
    planned_at_ = added_;
    calls_on_plan_ = 0;
    is_timing_ = true;
}

std::optional<Samples> CallHistory::measured() const {
    const auto totals_of = [&](std::optional<Shape> shape, std::size_t count) {
        std::vector<Micros> totals;
        for (auto entry = calls_.rbegin(); entry != calls_.rend() && totals.size() < count; ++entry) {
            // The first round loads the plan, and counts only for want of another.
            const bool counts = entry->number >= planned_at_ + (totals.empty() ? 0 : planned_.size());
            if (const std::optional<Micros> total = entry->call.total;
                counts && total && entry->shape == shape.value_or(entry->shape))
                totals.push_back(*total);
        }
        return totals;
    };
    Samples sum;
    for (const Shape shape : planned_) {
        const std::vector<Micros> totals = totals_of(shape, rounds_in_median);
        if (totals.empty()) {
            const std::vector<Micros> any = totals_of(std::nullopt, 1);
            return any.empty() ? std::nullopt : std::optional(summarize(any));
        }
        const Samples own = summarize(totals);
        sum = {sum.median + own.median, sum.p10 + own.p10, sum.p90 + own.p90, own.count};
    }
    return has_routine() ? std::optional(sum) : std::nullopt;
}

} // namespace dovetail::offload
