#include <dovetail/importers/traces/mended_json.hpp>
#include <dovetail/model/units.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>

namespace dovetail::traces {

namespace {

constexpr std::size_t longest_string = 256 * KiB;
constexpr std::size_t no_quote = std::string_view::npos;

/// Takes blanks and then `mark` off the text, if it comes next.
bool skip_mark(std::string_view& text, char mark) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
    if (!text.starts_with(mark)) return false;
    text.remove_prefix(1);
    return true;
}

/// The key of the `"key":` that the text starts with, or nothing.
std::string_view leading_key(std::string_view text) {
    if (!skip_mark(text, '"')) return {};
    const std::string_view key = text.substr(0, text.find('"'));
    text.remove_prefix(key.size());
    return skip_mark(text, '"') && skip_mark(text, ':') ? key : std::string_view{};
}

/// An event goes `"cat": ..., "name": ..., "pid": ...`, which ends its name for certain, whatever that holds.
std::size_t end_of_event_name(std::string_view text) {
    for (std::size_t at = text.find('"', 1); at != no_quote; at = text.find('"', at + 1)) {
        if (leading_key(text.substr(at)) == "ph") break; // the next event
        if (std::string_view rest = text.substr(at + 1); skip_mark(rest, ',') && leading_key(rest) == "pid") return at;
    }
    return no_quote;
}

bool can_follow_value(std::string_view rest) {
    if (skip_mark(rest, ',')) return !leading_key(rest).empty();
    return skip_mark(rest, '}') &&
           (skip_mark(rest, ',') || skip_mark(rest, '}') || skip_mark(rest, ']') || rest.empty());
}

bool can_follow_key_or_item(std::string_view rest) {
    return skip_mark(rest, ':') || skip_mark(rest, ',') || skip_mark(rest, ']');
}

std::size_t end_of_string(std::string_view text, bool (*can_follow)(std::string_view)) {
    for (std::size_t at = 1; at < text.size(); at += text[at] == '\\' ? 2U : 1U)
        if (text[at] == '"' && can_follow(text.substr(at + 1))) return at;
    return no_quote;
}

} // namespace

std::string_view MendedJson::look_ahead() {
    if (input_.size() - taken_ < longest_string && !source_has_ended_) {
        const std::size_t kept = input_.erase(0, std::exchange(taken_, 0)).size();
        input_.resize(kept + longest_string);
        const auto read = static_cast<std::size_t>(source_.sgetn(&input_[kept], longest_string));
        input_.resize(kept + read);
        source_has_ended_ = read < longest_string;
    }
    return std::string_view(input_).substr(taken_);
}

std::size_t MendedJson::mend_string(std::string_view text) {
    std::size_t end = follows_colon_ && key_ == "name" && key_before_ == "cat" ? end_of_event_name(text) : no_quote;
    if (end == no_quote) end = end_of_string(text, follows_colon_ ? can_follow_value : can_follow_key_or_item);
    if (end == no_quote) { // the parser will say what is wrong
        output_ += text;
        return text.size();
    }
    const std::string_view quoted = text.substr(0, end + 1), content = text.substr(1, end - 1);
    if (!follows_colon_) key_before_ = std::exchange(key_, std::string(content));
    const auto is_plain = [](unsigned char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
    if (std::ranges::all_of(content, is_plain) || nlohmann::json::accept(quoted))
        output_ += quoted;
    else
        output_ += nlohmann::json(content).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    return quoted.size();
}

std::size_t MendedJson::mend_word(std::string_view text) {
    for (const std::string_view word : {"inf", "-inf", "nan", "-nan", "Infinity", "-Infinity", "NaN"})
        if (text.starts_with(word)) {
            output_ += "null";
            return word.size();
        }
    output_ += text.front();
    return 1;
}

MendedJson::int_type MendedJson::underflow() {
    output_.clear();
    for (std::string_view text = look_ahead(); !text.empty() && output_.size() < 4 * KiB; text = look_ahead()) {
        taken_ += text.front() == '"' ? mend_string(text) : mend_word(text);
        if (text.front() > ' ') follows_colon_ = text.front() == ':';
    }
    if (output_.empty()) return traits_type::eof();
    setg(output_.data(), output_.data(), output_.data() + output_.size());
    return traits_type::to_int_type(output_.front());
}

} // namespace dovetail::traces
