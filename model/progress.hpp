#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace dovetail {

/// Told often how far long work has come; `total` is 0 when it is not known. The library itself never prints.
using Progress = std::function<void(std::string_view task, std::size_t done, std::size_t total)>;

inline void ignore_progress(std::string_view /*task*/, std::size_t /*done*/, std::size_t /*total*/) {}

} // namespace dovetail
