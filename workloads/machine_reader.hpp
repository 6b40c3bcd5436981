#pragma once

#include <dovetail/workloads/scope.hpp>

namespace dovetail {

inline constexpr unsigned machine_format_version = 1;

/// The value of a `machine` key: a name, a path from the folder of the node's file, or the machine itself.
Machine read_machine(const yaml::Node& node, const Scope& scope = {});

/// How machine files spell each Origin, in its order.
std::vector<std::string> origin_names();

} // namespace dovetail
