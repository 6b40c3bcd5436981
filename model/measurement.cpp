#include <dovetail/model/measurement.hpp>

#include <algorithm>
#include <cmath>

namespace dovetail {

double quantile(std::vector<double> values, double fraction) {
    std::sort(values.begin(), values.end());
    const double rank = fraction * static_cast<double>(values.size() - 1);
    const auto below = static_cast<std::size_t>(rank);
    return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)], rank - std::floor(rank));
}

Samples summarize(const std::vector<Micros>& times) {
    return {quantile(times, 0.5), quantile(times, 0.1), quantile(times, 0.9), times.size()};
}

} // namespace dovetail
