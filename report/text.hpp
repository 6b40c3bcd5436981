#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace dovetail {

/// With control characters and bytes that are not UTF-8 spelt out as escapes, so that they show and do nothing.
std::string printable(std::string_view text);

/// The terminal columns that printable text takes.
std::size_t display_width(std::string_view text);
/// Printable text cut to at most `width` columns, with an ellipsis where it was cut.
std::string shorten(std::string_view text, std::size_t width);
/// Printable text broken at spaces. A word that is wider than `width` stays whole.
std::vector<std::string> wrap(std::string_view text, std::size_t width);

/// "0.4%" or "37%". Only nothing is "0%" and only everything is "100%".
std::string format_percent(double fraction);
/// "+0.4%"
std::string format_change(double fraction);
/// "1 op", "3 ops"
std::string counted(std::size_t count, std::string_view noun);

} // namespace dovetail
