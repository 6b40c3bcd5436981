#pragma once

#include "support/random_workload.hpp"

#include <dovetail/model/plan.hpp>

namespace dovetail::test {

/// Each op as it is written, with no copy added. Every buffer has one block on the first device.
Plan plan_as_written(const Workload& workload, const Machine& machine = textbook_machine());

/// A right plan, made without the schedulers: random devices and streams, a copy through the host for every access,
/// addresses that are reused as soon as they are free, and only the waits that are needed.
Plan random_plan(const Workload& workload, const Machine& machine, Random& random);

/// Whether a well-formed plan is right, decided byte by byte and for every pair of steps.
bool right_by_brute_force(const Workload& workload, const Machine& machine, const Plan& plan);

/// At [later][earlier]: whether streams, waits and the host thread order the two steps.
std::vector<std::vector<bool>> order_by_brute_force(const Plan& plan);

} // namespace dovetail::test
