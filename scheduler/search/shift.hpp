#pragma once

#include <algorithm>
#include <vector>

namespace dovetail {

/// Moves one item, and closes the gap. The same call with the places swapped undoes it.
template <class Item>
void shift(std::vector<Item>& items, std::size_t from, std::size_t to) {
    Item* const data = items.data();
    if (from < to)
        std::rotate(data + from, data + from + 1, data + to + 1);
    else
        std::rotate(data + to, data + from, data + from + 1);
}

} // namespace dovetail
