#include "wording.hpp"

#include <fmt/format.h>

#include <cctype>

namespace dovetail::advice {

std::string some_names(const std::vector<std::string>& names) {
    if (names.size() == 1) return fmt::format("'{}'", names[0]);
    if (names.size() == 2) return fmt::format("'{}' and '{}'", names[0], names[1]);
    return fmt::format("'{}' and {} more", names[0], names.size() - 1);
}

std::string some_ops(std::string_view noun, const std::vector<std::string>& names) {
    return fmt::format("the {}{} {}", noun, names.size() > 1 ? "s" : "", some_names(names));
}

std::string describe_gain(const std::vector<std::string>& actions, Micros before, Micros after) {
    std::string text = actions.front();
    text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
    for (std::size_t at = 1; at < actions.size(); ++at)
        text += (at + 1 < actions.size() ? ", " : " and ") + actions[at];
    return fmt::format("{} would save {} ({:.0f}%).", text, format_time(before - after), 100 * (1 - after / before));
}

} // namespace dovetail::advice
