#pragma once

#include <dovetail/scheduler/arrangement.hpp>

namespace dovetail {

enum class HomeId : std::uint32_t {};

/// A tile on one device.
struct Home {
    DeviceId device = first_device;
    Tile tile;
    bool starts_here = false;
    bool ends_here = false;
    std::uint32_t first_use = std::numeric_limits<std::uint32_t>::max();
    std::uint32_t uses = 0;
};

/// What an order of ops will ask of memory. Times are positions in that order.
struct Foresight {
    static constexpr std::uint32_t never = std::numeric_limits<std::uint32_t>::max();
    static constexpr std::uint32_t at_end = never - 1;

    IdVector<HomeId, Home> homes;
    IdVector<AccessId, HomeId> home_of;         ///< none: the op works in host memory
    IdVector<AccessId, std::uint32_t> next_use; ///< of the home's value after this access
    std::vector<std::uint32_t> next_read;       ///< likewise of each cell of each access, as Footprints lists them
    IdVector<CellId, std::uint32_t> first_read; ///< of the cell's first value
};

Foresight foresee(const Problem& problem, const Arrangement& arrangement);

/// All cells of a buffer.
std::vector<CellId> cells_of(const Problem& problem, BufferId buffer);

} // namespace dovetail
