#pragma once

#include <dovetail/executor/stepping/driver.hpp>
#include <dovetail/scheduler/scheduler.hpp>

namespace dovetail {

/// For the cuda or the cpu back end.
std::unique_ptr<stepping::Driver> driver_for(const Backend& backend, int device);

/// The machine as a Stepper uses it: its blocks have aligned addresses, and it makes one call for each copy.
Machine as_stepped(Machine machine);

/// Plans the workload's kernels one after another, in its order, on the first device. Ops without a time get a guess
/// and a warning. Throws InputError if an op is for another device, or does not fit.
Schedule plan_in_order(Workload workload, const Machine& machine, ScheduleOptions options);

/// What the plan's arena should have under this limit: beyond the plan's own needs, room to hold several ops at once.
Bytes arena_to_step(const Schedule& schedule, Bytes memory_limit);

} // namespace dovetail
