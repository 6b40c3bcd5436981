#pragma once

#include <dovetail/report/report.hpp>
#include <dovetail/scheduler/advice/as_written.hpp>

namespace dovetail {

/// The report's trace or hand-written schedule, if it has one. A machine that was fitted to a trace knows nothing of
/// what the program never did, such as launching a graph, so it borrows those figures from a measured one.
std::optional<advice::WrittenCase> written_case(const Report& report);

} // namespace dovetail
