#pragma once

#include <dovetail/model/schedule.hpp>

#include <string>

namespace dovetail::recipe {

/// The steps in the order that the host issues them, with loops folded, as a table of a few dozen lines at most.
std::string list_steps(const Machine& machine, const Schedule& schedule);

} // namespace dovetail::recipe
