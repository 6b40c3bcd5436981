#pragma once

#include <dovetail/model/schedule.hpp>

#include <set>
#include <vector>

namespace dovetail::recipe {

enum class Stay : std::uint8_t {
    resident, ///< there before the first step and after the last
    held,     ///< each piece comes once and has a place of its own
    streamed  ///< the pieces take turns in fewer slots
};

/// The blocks in one memory of buffers that have like names and are treated alike.
struct BufferGroup {
    DeviceId device{};
    Stay stay = Stay::held;
    std::set<BufferId> buffers;
    std::vector<BlockId> blocks;
    std::size_t slots = 0;
    bool alternates = false; ///< whether odd iterations use other addresses
    Bytes copied_in = 0;
    Bytes copied_out = 0;
};

/// In the order of their first blocks.
std::vector<BufferGroup> group_buffers(const Schedule& schedule);

} // namespace dovetail::recipe
