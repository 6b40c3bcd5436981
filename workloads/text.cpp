#include <dovetail/workloads/text.hpp>

#include <iconv.h>

#include <algorithm>

namespace dovetail {

namespace {

bool is_control(char c) {
    return static_cast<unsigned char>(c) < ' ';
}

void unify_line_ends(std::string& text) {
    std::size_t kept = 0;
    char previous = 0;
    for (const char c : text) {
        if (c != '\n' || previous != '\r') text[kept++] = c == '\r' ? '\n' : c;
        previous = c;
    }
    text.resize(kept);
}

} // namespace

std::string decode_text(std::string_view bytes, std::string_view file) {
    const bool is_wide = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
    std::string text(is_wide ? bytes.size() / 2 * 3 : bytes.size(), '\0');
    char* in = const_cast<char*>(bytes.data()); // iconv only reads it
    char* out = text.data();
    std::size_t unread = bytes.size();
    std::size_t room = text.size();
    iconv_t converter = iconv_open("UTF-8", is_wide ? "UTF-16" : "UTF-8");
    iconv(converter, &in, &unread, &out, &room);
    iconv_close(converter);
    text.resize(text.size() - room);

    if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
    unify_line_ends(text);
    const auto bad =
        std::find_if(text.begin(), text.end(), [](char c) { return is_control(c) && c != '\n' && c != '\t'; });
    if (bad != text.end() || unread > 0)
        throw InputError(file, position_in(text, bad - text.begin()),
                         "this is not readable text; save the file as plain text in UTF-8");
    return text;
}

Position position_in(std::string_view text, std::size_t offset) {
    const std::string_view before = text.substr(0, offset);
    const std::size_t line_start = before.rfind('\n') + 1; // 0 on the first line
    return {static_cast<std::uint32_t>(std::count(before.begin(), before.end(), '\n') + 1),
            static_cast<std::uint32_t>(before.size() - line_start + 1)};
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower)
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    return lower;
}

std::string in_quotes(std::string_view text) {
    constexpr std::size_t longest = 80;
    std::size_t shown = std::min(text.size(), longest);
    while (shown < text.size() && (text[shown] & 0xC0) == 0x80) ++shown; // finish the UTF-8 character
    std::string quoted = "'" + std::string(text.substr(0, shown)) + (shown < text.size() ? "...'" : "'");
    std::replace_if(quoted.begin(), quoted.end(), is_control, ' ');
    return quoted;
}

} // namespace dovetail
