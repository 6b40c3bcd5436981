#include <dovetail/report/recipe/names.hpp>
#include <dovetail/report/text.hpp>

#include <fmt/format.h>

namespace dovetail::recipe {

namespace {

bool is_ascii_digit(char character) {
    return character >= '0' && character <= '9';
}

bool is_ascii_letter(char character) {
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

} // namespace

std::string name_pattern(std::string_view name) {
    std::string pattern;
    for (std::size_t at = 0; at < name.size(); ++at) {
        const std::string_view around = at == 0 ? "" : name.substr(at - 1, 3);
        if (!is_ascii_digit(name[at]) || around == "h2d" || around == "d2h" || around == "d2d")
            pattern += name[at];
        else if (!pattern.ends_with('#'))
            pattern += '#';
    }
    return pattern;
}

std::string string_literal(std::string_view text) {
    std::string literal = "\"";
    for (const char character : text) {
        const auto byte = static_cast<unsigned char>(character);
        if (character == '"' || character == '\\' || character == '?') // two question marks begin a trigraph
            literal += {'\\', character};
        else if (byte < ' ' || byte > '~')
            literal += fmt::format("\\{:03o}", byte); // a hexadecimal escape would swallow the digits after it
        else
            literal += character;
    }
    return literal + '"';
}

std::string in_comment(std::string_view name) {
    constexpr std::size_t widest = 80;
    return "'" + shorten(printable(name), widest) + "'";
}

std::string Identifiers::make(std::string_view prefix, std::string_view name) {
    constexpr std::size_t longest = 48;
    std::string stem = std::string(prefix) + '_';
    for (const char character : name) {
        if (stem.size() == longest) break;
        if (is_ascii_letter(character) || is_ascii_digit(character))
            stem += character;
        else if (!stem.ends_with('_')) // C++ reserves names with two in a row
            stem += '_';
    }
    if (stem.size() == prefix.size() + 1) stem += "unnamed";
    if (stem.ends_with('_')) stem.pop_back();

    std::string identifier = stem;
    for (int number = 2; !taken_.insert(identifier).second; ++number) identifier = fmt::format("{}_{}", stem, number);
    return identifier;
}

} // namespace dovetail::recipe
