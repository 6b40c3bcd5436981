#pragma once

#include <dovetail/model/explain.hpp>
#include <dovetail/report/report.hpp>
#include <dovetail/report/table.hpp>

// The wording that the terminal and the HTML page share.

namespace dovetail {

/// "measured on NVIDIA H100", "from data sheets, not measured" or "defined, not measured".
std::string describe_origin(const Provenance& provenance);

/// "'a', 'b', and 3 more, which --json lists"
std::string first_buffer_names(const Workload& workload, std::span<const BufferId> buffers);

/// The workload, the machine and the back end.
std::vector<Fact> setting_facts(const Report& report);

// These need a sound result.
Fact plan_fact(const Result& result);
/// Predicted and measured time, the check of the data, and the iterations.
std::vector<Fact> time_facts(const Report& report, const Result& result);
/// Copies, memory and the critical path. `explanation` is that of the predicted timeline.
std::vector<Fact> cause_facts(const Report& report, const Result& result, const Explanation& explanation);
/// How the steps were timed, and how much that disturbed the run. The result must have a trace.
std::string describe_tracing(const Result& result);

/// A hand-written schedule's findings, the verdict, its proposals, and what a gain over a recording assumes. Lists of
/// findings and of edits end after `most_listed`.
std::vector<Fact> verdict_facts(const Report& report, std::size_t most_listed = 4);
/// Each finding with its cure, up to `most`.
std::vector<Fact> finding_facts(const std::vector<Finding>& findings, std::size_t most);

/// The main figures of a machine.
std::vector<Fact> machine_facts(const Machine& machine);

} // namespace dovetail
