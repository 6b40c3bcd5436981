#pragma once

#include <cstddef>
#include <string>

namespace dovetail::cli {

/// The part of a study that this process works on.
struct Shard {
    std::size_t index = 0;
    std::size_t count = 1;
    std::size_t rank = 0; ///< under mpirun
    bool is_whole = true; ///< whether this process and its fellow ranks cover the study

    /// From "I/N", or from an empty text for all, divided further among the ranks of an MPI launcher.
    static Shard find(const std::string& text);
    bool owns(std::size_t unit) const { return unit % count == index; }
};

} // namespace dovetail::cli
