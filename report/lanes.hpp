#pragma once

#include <dovetail/report/report.hpp>

namespace dovetail {

/// A timeline for the terminal: a lane for each engine with its busy share, predicted above measured on one axis.
std::string lanes_to_text(const Machine& machine, const Result& result);

} // namespace dovetail
