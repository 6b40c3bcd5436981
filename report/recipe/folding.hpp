#pragma once

#include <dovetail/model/ids.hpp>

#include <vector>

namespace dovetail::recipe {

/// Steps that look alike, or a loop over several such items.
struct Item {
    std::uint32_t shape = 0; ///< items of one shape differ only in how often they repeat
    /// Repetitions in a row. They differ if the loop around it makes more in some rounds than in others.
    std::size_t fewest = 1;
    std::size_t most = 1;
    std::vector<StepId> steps; ///< of all rounds, in order; empty for a loop
    std::vector<Item> body;

    std::size_t step_count() const;
};

/// Finds the loops in a sequence of single steps, the inner ones first: a b b a b b b c becomes 2 x (a, 2..3 x b), c.
std::vector<Item> fold_loops(std::vector<Item> items);

} // namespace dovetail::recipe
