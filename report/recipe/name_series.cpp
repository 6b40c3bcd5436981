#include <dovetail/report/recipe/name_series.hpp>
#include <dovetail/report/text.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace dovetail::recipe {

namespace {

/// Of two runs of digits the longer is the greater, so each comes after its length.
std::vector<std::pair<std::size_t, std::string>> numbers_in_name(const std::string& name) {
    constexpr std::string_view digits = "0123456789";
    std::vector<std::pair<std::size_t, std::string>> numbers;
    for (std::size_t begin = name.find_first_of(digits); begin != std::string::npos;) {
        const std::size_t end = std::min(name.find_first_not_of(digits, begin), name.size());
        numbers.emplace_back(end - begin, name.substr(begin, end - begin));
        begin = name.find_first_of(digits, end);
    }
    return numbers;
}

} // namespace

NameSeries::NameSeries(const std::set<std::string>& names) : ascending_(names.begin(), names.end()) {
    std::ranges::stable_sort(ascending_, {}, numbers_in_name);
    for (std::size_t at = 0; at < ascending_.size(); ++at) places_[ascending_[at]] = at;
}

std::string NameSeries::describe(const std::vector<std::string>& used, std::size_t width) const {
    std::set<std::size_t> seen;
    std::vector<std::size_t> order;
    for (const std::string& name : used)
        if (seen.insert(places_.at(name)).second) order.push_back(places_.at(name));
    if (order.size() == 1) return used.front();

    const std::size_t least = *seen.begin(), greatest = *seen.rbegin();
    const bool is_unbroken = greatest - least + 1 == seen.size();
    std::string range = ascending_[least] + " … " + ascending_[greatest];
    if (is_unbroken && std::ranges::is_sorted(order)) return range;

    std::string listed, longest_fitting;
    for (std::size_t at = 0; at < order.size() && (at == 0 || display_width(listed) <= width); ++at) {
        listed += (at == 0 ? "" : ", ") + ascending_[order[at]];
        const std::size_t rest = order.size() - at - 1;
        std::string text = rest == 0 ? listed : fmt::format("{} and {} more", listed, rest);
        if (at > 0 && display_width(text) > width) continue;
        if (rest == 0) return text;
        longest_fitting = std::move(text);
    }
    return is_unbroken ? range + ", reordered" : longest_fitting;
}

} // namespace dovetail::recipe
