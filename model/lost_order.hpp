#pragma once

#include <dovetail/model/schedule.hpp>

#include <optional>
#include <string>

namespace dovetail {

/// Ops that only their stream keeps in order lose that order when the streams are ignored. Says so of the first pair.
std::optional<std::string> describe_lost_order(const Workload& workload);
/// Nothing for a plan that keeps the written streams.
std::optional<std::string> describe_lost_order(const Schedule& schedule);

} // namespace dovetail
