#include <dovetail/report/comparison.hpp>
#include <dovetail/report/facts.hpp>
#include <dovetail/report/formats.hpp>
#include <dovetail/report/lanes.hpp>
#include <dovetail/report/text.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace dovetail {

namespace {

constexpr std::size_t most_ops_unasked = 12;
constexpr std::size_t most_findings = 20;

std::string paragraphs(std::vector<std::string> parts) {
    std::erase(parts, "");
    return fmt::format("{}", fmt::join(parts, "\n"));
}

void append(std::vector<Fact>& facts, const std::vector<Fact>& more) {
    facts.insert(facts.end(), more.begin(), more.end());
}

std::string describe_stall(const Schedule& schedule, const Span& span) {
    if (span.stall == Stall::none) return {};
    if (span.stall == Stall::host || span.cause == no_id<StepId>) return std::string(name_of(span.stall));
    return fmt::format("{}: {}", name_of(span.stall), step_name(*schedule.workload, schedule.plan.steps[span.cause]));
}

std::string ops_to_text(const Report& report, const Result& result, const Explanation& explanation) {
    const Schedule& schedule = result.schedule;
    const Trace* trace = result.trace();
    Table table{{{"  Op", Align::left, 26},
                 {"Kind"},
                 {"Stream", Align::right},
                 {"Start", Align::right},
                 {"Predicted", Align::right}}};
    if (trace != nullptr) table.columns.push_back({"Measured", Align::right});
    table.columns.push_back({"Waited for", Align::left, 26});

    IdVector<StepId, bool> critical(schedule.plan.steps.size());
    for (const StepId id : explanation.critical_path) critical[id] = true;
    for (const StepId id : schedule.plan.steps.ids()) {
        const Step& step = schedule.plan.steps[id];
        const Span& span = schedule.predicted.spans[id];
        std::vector<std::string> row{
            (critical[id] ? "* " : "  ") + step_name(*schedule.workload, step), std::string(name_of(step.kind)),
            std::to_string(index(step.stream)), format_time(span.start),
            (is_estimate(report.machine, schedule, id) ? "~" : "") + format_time(span.end - span.start)};
        if (trace != nullptr)
            row.push_back(format_time(trace->timeline.spans[id].end - trace->timeline.spans[id].start));
        row.push_back(describe_stall(schedule, span));
        table.rows.push_back(std::move(row));
    }
    if (table.rows.empty()) return {};
    return table_to_text(table) + fmt::format("* on the critical path{}\n",
                                              count_estimates(report.machine, schedule) > 0 ? "; ~ estimated" : "");
}

std::string result_to_text(const Report& report, bool all_ops) {
    const Result& result = report.results.front();
    const Plan& plan = result.schedule.plan;
    const Explanation explanation = explain(report.machine, plan, result.schedule.predicted);
    std::vector<Fact> head = setting_facts(report);
    head.push_back(plan_fact(result));
    std::vector<Fact> causes = cause_facts(report, result, explanation);
    append(causes, verdict_facts(report));
    const bool with_ops = all_ops || plan.steps.size() <= most_ops_unasked;
    return paragraphs({facts_to_text(head), facts_to_text(time_facts(report, result)), lanes_to_text(report),
                       with_ops ? ops_to_text(report, result, explanation) : "", facts_to_text(causes)});
}

/// Adds a last column that draws each time as a bar, in the room that the others leave.
void add_bars(Table& table, const std::vector<const Result*>& results) {
    constexpr std::size_t shortest_useful = 10;
    const std::size_t used = table_to_text(table).find('\n') + 2;
    const std::size_t room = std::max(terminal_width - std::min(used, terminal_width), shortest_useful);
    Micros longest = 0;
    for (const Result* result : results)
        if (result->ranked()) longest = std::max(longest, result->time());
    if (longest <= 0) return;
    table.columns.push_back({"", Align::left, room});
    for (std::size_t row = 0; row < results.size(); ++row) {
        if (!results[row]->ranked()) continue;
        const long halves = std::lround(2 * static_cast<double>(room) * results[row]->time() / longest);
        table.rows[row].push_back(fmt::format("{:━<{}}{}", "", halves / 2, halves % 2 == 1 ? "╸" : ""));
    }
}

std::string comparison_to_text(const Report& report) {
    const std::vector<const Result*> listed = listing_order(report);
    Table table = comparison_table(report);
    add_bars(table, listed);

    std::vector<Fact> failures;
    for (const Result* result : listed)
        if (!result->ranked()) failures.push_back({result_title(report, *result), "", describe_failure(*result)});
    std::vector<Fact> summary;
    if (const Result& best = report.results.front(); best.ranked()) {
        summary.push_back({"Best", "", result_title(report, best)});
        append(summary, time_facts(report, best));
        append(summary, verdict_facts(report));
    }
    return paragraphs(
        {facts_to_text(setting_facts(report)), table_to_text(table), facts_to_text(failures), facts_to_text(summary)});
}

} // namespace

std::string report_to_text(const Report& report, bool all_ops) {
    if (report.comparison) return comparison_to_text(report);
    return report.results.front().sound() ? result_to_text(report, all_ops) : findings_to_text(report);
}

std::string findings_to_text(const Report& report) {
    const Result& result = report.results.front();
    const std::vector<Finding>& findings = result.schedule.findings;
    std::vector<Fact> head = setting_facts(report);
    head.push_back(plan_fact(result));
    if (report.as_written && result.schedule.plan.literal)
        head.push_back({"As written", format_time(report.as_written->time()), "predicted"});
    const std::string outcome =
        findings.empty() ? "No races: every dependency holds, every read sees the right data, and memory fits.\n"
                         : counted(findings.size(), "finding") + ": this schedule is not safe to run.\n";
    return paragraphs({facts_to_text(head), facts_to_text(finding_facts(findings, most_findings)), outcome});
}

std::string catalogue_to_text(const std::vector<CatalogueSection>& sections) {
    std::vector<std::string> parts;
    for (const CatalogueSection& section : sections) {
        std::vector<Fact> facts;
        facts.reserve(section.entries.size());
        for (const auto& [name, summary] : section.entries) facts.push_back({"  " + name, "", summary});
        parts.push_back(section.name + ":\n" + facts_to_text(facts));
    }
    return paragraphs(parts);
}

} // namespace dovetail
