#pragma once

#include <dovetail/model/machine.hpp>

#include <bitset>
#include <functional>
#include <optional>
#include <unordered_map>

namespace dovetail::advice {

/// A smaller gain is within the model's own error.
inline constexpr double least_gain = 0.02;

/// A cure is work for the user, so one more must gain this much.
inline constexpr double least_added_gain = 0.03;

/// A back end without graphs is calibrated to the same costs for both ways of launching.
inline bool has_graph_figures(const Machine& machine) {
    return machine.graph.start + machine.graph.finish > 0 && machine.graph != machine.streams;
}

/// Some of a list of cures, by their places in it.
using Selection = std::bitset<16>;

/// The times of selections of cures, each simulated once.
class Trials {
public:
    /// Gives nothing for cures that lead to no sound program.
    using Simulation = std::function<std::optional<Micros>(Selection)>;

    explicit Trials(Simulation simulation) : simulation_(std::move(simulation)) {}

    void remember(Selection cures, Micros time) { times_[cures] = time; }
    /// Infinite where there is no sound program.
    Micros time(Selection cures);
    /// Without the cures that add nothing to the rest. Of two that can replace each other, the earlier one goes.
    Selection useful_part(Selection cures);

private:
    Simulation simulation_;
    std::unordered_map<Selection, Micros> times_;
};

} // namespace dovetail::advice
