#pragma once

// Private to the files that write JSON: it is the one header here that brings in a third-party type.

#include <nlohmann/json.hpp>

#include <string>

namespace dovetail {

using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8 become U+FFFD. The text is ASCII, so that it is safe in a terminal as well.
inline std::string json_text(const Json& value, int indent = -1) {
    return value.dump(indent, ' ', true, Json::error_handler_t::replace);
}

} // namespace dovetail
