#pragma once

#include <dovetail/model/units.hpp>

#include <compare>
#include <string>

namespace dovetail {

/// Bytes of a buffer: `rows` runs of `size` bytes whose starts are `pitch` apart. A plain range has one row and no
/// pitch.
struct Region {
    Bytes offset = 0;
    Bytes size = 0;
    Bytes rows = 1;
    Bytes pitch = 0;

    Bytes bytes() const { return size * rows; }
    Bytes end() const { return offset + (rows - 1) * pitch + size; }
    bool contiguous() const { return rows == 1 || pitch == size; }
    auto operator<=>(const Region&) const = default;
};

/// Exact: tiles that interleave without sharing a byte do not overlap.
bool overlap(const Region& a, const Region& b);

/// Whether `inner` lies in `outer` such that its rows stay evenly spaced when the rows of `outer` are packed together.
bool holds(const Region& outer, const Region& inner);

/// Where `inner` lies once the rows of `outer` are packed together from offset 0. Requires holds(outer, inner).
Region packed_within(const Region& outer, const Region& inner);

/// A small region that holds both: a tile if they are tiles of one matrix, else a plain range.
Region hull(const Region& a, const Region& b);

/// "bytes 0..4095", or "16 rows of 64 bytes from byte 128, 1024 apart".
std::string describe(const Region& region);

} // namespace dovetail
