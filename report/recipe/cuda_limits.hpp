#pragma once

#include <dovetail/model/schedule.hpp>

namespace dovetail::recipe {

/// The one device that the plan uses. Throws InputError if plain CUDA C++ cannot express the plan.
DeviceId require_plain_cuda(const Machine& machine, const Schedule& schedule);

} // namespace dovetail::recipe
