#pragma once

#include <streambuf>
#include <string>
#include <string_view>

namespace dovetail::traces {

/// Makes JSON of what PyTorch wrote. It copies names into a trace without escaping them, so a string may hold quotes,
/// backslashes, line ends and bytes that are no text. It also writes `inf` and `nan`, which become null.
class MendedJson : public std::streambuf {
public:
    explicit MendedJson(std::streambuf& source) : source_(source) {}

private:
    int_type underflow() override;
    std::string_view look_ahead();
    /// These mend the token that `text` starts with, and return its length.
    std::size_t mend_string(std::string_view text);
    std::size_t mend_word(std::string_view text);

    std::streambuf& source_;
    std::string input_;
    std::size_t taken_ = 0;
    bool source_has_ended_ = false;
    std::string output_;
    std::string key_;
    std::string key_before_;
    bool follows_colon_ = false;
};

} // namespace dovetail::traces
