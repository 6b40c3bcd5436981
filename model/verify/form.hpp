#pragma once

#include <dovetail/model/verify.hpp>

namespace dovetail::verification {

/// Checks each block and step by itself, and that every op is issued once. The other checks rely on a plan that
/// passes this one: its ids are in range, its regions lie in their buffers and blocks, and its waits point back.
std::vector<Finding> check_form(const Workload& workload, const Machine& machine, const Plan& plan);

} // namespace dovetail::verification
