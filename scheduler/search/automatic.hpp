#pragma once

#include <dovetail/model/progress.hpp>
#include <dovetail/scheduler/policy.hpp>

namespace dovetail {

struct ChosenPlan {
    Plan plan;
    std::string basis;
    std::optional<bool> proved; ///< as in Schedule
    Micros time = 0;            ///< as `auto` predicts it
};

/// Whether the options of `auto` say that the plan will run only once.
inline bool runs_once(const PolicyOptions& options) {
    return options.count("once", 0) != 0;
}

/// Tries every single-pass policy, blocks and wavefronts of several sizes and searches in the textbook model, tunes the
/// best, and anneals the winner under the real simulator. Of the plans that the model cannot tell from the best, it
/// gives the plainest that is no slower than any policy, or than `rival`.
ChosenPlan plan_automatically(const Problem& problem, std::span<const Policy> policies, const PolicyOptions& options,
                              const Progress& progress, Micros rival);

/// The shortest time among the policies that `auto` tries; infinite if none fits.
Micros best_single_pass(const Problem& problem, std::span<const Policy> policies, std::uint64_t seed);

/// The number of chunks for divisible ops that the simulator finds best; 1 if there are none. With `once`, it
/// looks only for as long as a single run could repay.
std::uint32_t choose_chunks(const Workload& workload, const Machine& machine, const Conditions& conditions, bool once);

} // namespace dovetail
