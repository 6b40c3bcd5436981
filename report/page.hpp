#pragma once

// Private to the files that write HTML.

#include <dovetail/report/json_text.hpp>
#include <dovetail/report/table.hpp>

#include <initializer_list>
#include <string_view>

namespace dovetail {

/// page/page.html with its style, the named scripts of page/, and the data that they draw. Users' text reaches the
/// page only as data, which the scripts show as text.
std::string html_page(std::initializer_list<std::string_view> scripts, const Json& data);

Json facts_json(const std::vector<Fact>& facts);
Json table_json(const Table& table);

} // namespace dovetail
