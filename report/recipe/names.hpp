#pragma once

#include <set>
#include <string>
#include <string_view>

// Users' names in a recipe. Whatever bytes a name holds, it stays text.

namespace dovetail::recipe {

/// What the names that one loop made have in common: "w12_bias" gives "w#_bias".
std::string name_pattern(std::string_view name);

/// A C++ string literal, in ASCII, with exactly these bytes.
std::string string_literal(std::string_view text);

/// For a comment that begins with two slashes. It is in quotes, so that no backslash can end the line.
std::string in_comment(std::string_view name);

/// Makes C++ identifiers that all differ. The prefix keeps them apart from keywords and macros.
class Identifiers {
public:
    /// ("buffer", "layer.0/w") gives "buffer_layer_0_w", and the next time "buffer_layer_0_w_2".
    std::string make(std::string_view prefix, std::string_view name);

private:
    std::set<std::string> taken_;
};

} // namespace dovetail::recipe
