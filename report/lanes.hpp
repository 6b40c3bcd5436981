#pragma once

#include <dovetail/report/report.hpp>

namespace dovetail {

/// The first result's tracks on one axis for the terminal: a lane for each engine, with its busy share.
std::string lanes_to_text(const Report& report);

} // namespace dovetail
