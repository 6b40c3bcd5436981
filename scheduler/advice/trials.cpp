#include "trials.hpp"

#include <limits>

namespace dovetail::advice {

Micros Trials::time(Selection cures) {
    if (!times_.contains(cures)) remember(cures, simulation_(cures).value_or(std::numeric_limits<Micros>::infinity()));
    return times_.at(cures);
}

// It starts from all, since some cures gain nothing alone: streams overlap nothing while a sync follows each copy.
Selection Trials::useful_part(Selection cures) {
    for (Selection before; before != cures;) {
        before = cures;
        for (std::size_t at = 0; at < cures.size() && cures.count() > 1; ++at) {
            const Selection rest = Selection(cures).reset(at);
            if (rest != cures && (1 - least_added_gain) * time(rest) <= time(cures)) cures = rest;
        }
    }
    return cures;
}

} // namespace dovetail::advice
