#pragma once

#include <dovetail/model/explain.hpp>

#include <string>

namespace dovetail::advice {

/// "Bound by ...": the cause without which the timeline would be shortest.
std::string describe_bottleneck(const Machine& machine, const Plan& plan, const Timeline& timeline,
                                const Explanation& explanation);

/// "no order can gain more than 4%"
std::string describe_room(Micros time, Micros lower_bound);

} // namespace dovetail::advice
