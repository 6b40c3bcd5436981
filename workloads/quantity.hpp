#pragma once

#include <dovetail/model/units.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace dovetail {

/// Powers of bytes and of microseconds: a bandwidth is {1, -1}.
struct Dimension {
    int size = 0;
    int time = 0;
    bool operator==(const Dimension&) const = default;
};

namespace dimension {
inline constexpr Dimension none{0, 0};
inline constexpr Dimension size{1, 0};
inline constexpr Dimension time{0, 1};
inline constexpr Dimension bandwidth{1, -1};
inline constexpr Dimension flop_rate{0, -1};
} // namespace dimension

/// "a size", "a time"...
std::string_view describe(Dimension dimension);

/// A finite number in bytes and microseconds. The conversions throw InputError, without a place, if it is of another
/// kind, negative where that makes no sense, or past its limit.
struct Quantity {
    double value = 0;
    Dimension dimension;

    double as_number() const;
    std::int64_t as_integer() const;
    /// A plain number counts as bytes.
    Bytes as_size() const;
    Micros as_time() const;
    /// Of that dimension, or a plain zero.
    double as(Dimension wanted) const;
};

/// One of a unit is `factor` x 10^`exponent`. The power of ten stays apart so that 1.1ms is exactly 1100us.
struct UnitOfMeasure {
    std::string_view name;
    Dimension dimension;
    int exponent = 0;
    double factor = 1;
};

/// In any letter case; null if there is none.
const UnitOfMeasure* find_unit(std::string_view name);
[[noreturn]] void reject_unit(std::string_view name);

/// `digits` is a decimal number such as "1.5" or "2e-3". A size is rounded to whole bytes.
Quantity with_unit(std::string_view digits, const UnitOfMeasure& unit);

/// The nearest whole number if only rounding errors lie between them, else the value itself.
double snapped(double value);

} // namespace dovetail
