#pragma once

#include <dovetail/report/report.hpp>

#include <string>

namespace dovetail {

/// For a terminal. The table of ops is shown for small plans, or with `all_ops`.
std::string report_to_text(const Report& report, bool all_ops = false);
/// Only what verifying the first result found.
std::string findings_to_text(const Report& report);

/// One object, whose fields docs/command-line.md lists.
std::string report_to_json(const Report& report);
/// One page that needs no other file and no network.
std::string report_to_html(const Report& report);
/// The first result's tracks in Chrome's trace event format, which Perfetto reads.
std::string report_to_trace(const Report& report);
/// The graph of a plan's steps for Graphviz.
std::string schedule_to_dot(const Machine& machine, const Schedule& schedule);

/// The main figures of a machine that was just calibrated.
std::string profile_to_json(const Machine& machine, std::string_view version);

/// Things that can be asked for by name, each with a summary.
struct CatalogueSection {
    std::string name; ///< "schedulers"
    std::vector<std::pair<std::string, std::string>> entries;
};
std::string catalogue_to_text(const std::vector<CatalogueSection>& sections);
std::string catalogue_to_json(const std::vector<CatalogueSection>& sections);

} // namespace dovetail
