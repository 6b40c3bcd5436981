#include <dovetail/report/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace dovetail {

std::string printable(std::string_view text) {
    // The debug format makes a string literal; its quotes, and its escapes for quotes and backslashes, are not wanted.
    const std::string literal = fmt::format("{:?}", text);
    std::string shown;
    for (std::size_t at = 1; at + 1 < literal.size(); ++at) {
        if (literal[at] == '\\' && (literal[at + 1] == '\\' || literal[at + 1] == '"')) ++at;
        shown += literal[at];
    }
    return shown;
}

std::size_t display_width(std::string_view text) {
    // No text is wider than its bytes, so padding it to that many columns adds the difference.
    return text.empty() ? 0 : 2 * text.size() - fmt::formatted_size("{:{}}", text, text.size());
}

std::string shorten(std::string_view text, std::size_t width) {
    if (display_width(text) <= width) return std::string(text);
    // Names that a loop or a study made differ at their ends.
    std::string_view tail;
    for (std::size_t at = text.size(); at-- > 0;) {
        const bool is_inside_character = (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U;
        if (is_inside_character) continue;
        if (2 * display_width(text.substr(at)) >= width) break;
        tail = text.substr(at);
    }
    for (std::size_t characters = width; characters > 0; --characters) {
        std::string cut = fmt::format("{:.{}}…{}", text, characters, tail);
        if (display_width(cut) <= width) return cut;
    }
    return "…";
}

std::vector<std::string> wrap(std::string_view text, std::size_t width) {
    std::vector<std::string> lines(1);
    for (std::size_t begin = 0; begin < text.size();) {
        const std::size_t end = std::min(text.find(' ', begin + 1), text.size());
        const std::string_view word = text.substr(begin, end - begin); // with the space before it
        if (begin > 0 && display_width(lines.back()) + display_width(word) > width)
            lines.emplace_back(word.substr(1));
        else
            lines.back() += word;
        begin = end;
    }
    return lines;
}

std::string format_percent(double fraction) {
    constexpr double rounding_noise = 1e-9;
    const double percent = 100 * fraction;
    if (std::abs(fraction) < rounding_noise) return "0%";
    if (percent > 0 && percent < 0.05) return "<0.1%";
    if (percent >= 99.5 && fraction < 1 - rounding_noise) return fmt::format("{:.1f}%", std::min(percent, 99.9));
    return fmt::format("{:.{}f}%", percent, percent < 9.95 ? 1 : 0);
}

std::string format_change(double fraction) {
    const double tenths = std::round(1000 * fraction);
    return tenths == 0 ? "0.0%" : fmt::format("{:+.1f}%", tenths / 10);
}

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

} // namespace dovetail
