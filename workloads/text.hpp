#pragma once

#include <dovetail/model/error.hpp>

#include <string>
#include <string_view>

namespace dovetail {

/// A file's bytes (UTF-8, or UTF-16 with its byte order mark) as UTF-8 with no mark and with "\n" for every line end.
/// Throws InputError at the first place that is not text.
std::string decode_text(std::string_view bytes, std::string_view file);

Position position_in(std::string_view text, std::size_t offset);

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);

/// The user's text for a message: in quotes, on one line, and cut short if it is long.
std::string in_quotes(std::string_view text);

constexpr bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

} // namespace dovetail
