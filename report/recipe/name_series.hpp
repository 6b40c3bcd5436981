#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace dovetail::recipe {

/// Names that differ only in their numbers.
class NameSeries {
public:
    explicit NameSeries(const std::set<std::string>& names);

    /// Some of them, in the order of their use and in about `width` columns. "w1 … w12" leaves none out, and says so if
    /// their order differs. The rest are listed: "w1, w4, w7 and 9 more".
    std::string describe(const std::vector<std::string>& used, std::size_t width) const;

private:
    std::vector<std::string> ascending_;
    std::map<std::string, std::size_t> places_;
};

} // namespace dovetail::recipe
