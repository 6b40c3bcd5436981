#pragma once

#include <cstdint>
#include <string>

namespace dovetail {

using Bytes = std::uint64_t;
using Micros = double;
using BytesPerMicro = double; ///< 1000 is 1 GB/s

inline constexpr Bytes KiB = 1024;
inline constexpr Bytes MiB = 1024 * KiB;
inline constexpr Bytes GiB = 1024 * MiB;

constexpr Bytes round_up(Bytes size, Bytes multiple) {
    return (size + multiple - 1) / multiple * multiple;
}

/// Rounded for reading: "1.5 MiB".
std::string format_size(Bytes size);
/// Loses nothing, and reads back as input: "1536KiB".
std::string format_exact_size(Bytes size);
/// Four significant digits: "12.35 ms".
std::string format_time(Micros time);

} // namespace dovetail
