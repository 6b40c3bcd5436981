#include <dovetail/model/costs.hpp>
#include <dovetail/model/resources.hpp>
#include <dovetail/model/step_graph.hpp>
#include <dovetail/report/comparison.hpp>
#include <dovetail/report/facts.hpp>
#include <dovetail/report/formats.hpp>
#include <dovetail/report/page.hpp>
#include <dovetail/report/text.hpp>

#include <cmath>

namespace dovetail {

namespace {

/// A comparison's page holds the timelines of its best results until they have this many steps.
constexpr std::size_t most_steps_drawn = 300'000;
constexpr std::size_t most_drawn_findings = 200;
constexpr std::size_t most_listed_edits = 20;
constexpr std::size_t mispredictions_listed = 10;

/// One value for each item. The page gets columns, which are far smaller than an object for each step.
template <class Items, class Value>
Json column(const Items& items, const Value& value_of) {
    Json::array_t values;
    values.reserve(items.size());
    for (const auto& item : items) values.emplace_back(value_of(item));
    return values;
}

double rounded(Micros time) {
    return std::round(1000 * time) / 1000;
}

Json steps_json(const Machine& machine, const Schedule& schedule) {
    const Workload& workload = *schedule.workload;
    const auto& steps = schedule.plan.steps;
    const std::vector<StepEdge> edges = step_edges(workload, schedule.plan);
    const Resources resources(machine);
    std::vector<StepId> estimated;
    for (const StepId id : steps.ids())
        if (is_estimate(machine, schedule, id)) estimated.push_back(id);
    return {{"name", column(steps, [&](const Step& step) { return printable(step_name(workload, step)); })},
            {"kind", column(steps, [](const Step& step) { return name_of(step.kind); })},
            {"engine", column(steps, [&](const Step& step) { return resources.engine_of(step); })},
            {"stream", column(steps, [](const Step& step) { return step.stream; })},
            {"bytes", column(steps, [](const Step& step) { return step.bytes; })},
            {"estimated", estimated},
            {"edgeFrom", column(edges, [](const StepEdge& edge) { return edge.from; })},
            {"edgeTo", column(edges, [](const StepEdge& edge) { return edge.to; })}};
}

Json track_json(const Machine& machine, const Track& track, std::size_t steps_index) {
    const auto& spans = track.timeline->spans;
    const Explanation explanation = explain(machine, track.schedule->plan, *track.timeline);
    const auto engine_json = [&](const EngineUse& use) {
        return Json{{"id", use.engine}, {"name", printable(use.name)}, {"busy", use.busy}, {"critical", use.critical}};
    };
    const auto memory_json = [&](const MemoryUse& use) {
        return Json{{"device", printable(machine.devices[use.device].name)},
                    {"time", column(use.levels, [](const MemoryLevel& level) { return rounded(level.time); })},
                    {"bytes", column(use.levels, [](const MemoryLevel& level) { return level.bytes; })}};
    };
    return {
        {"title", track.title},
        {"steps", steps_index},
        {"makespan", track.timeline->makespan},
        {"start", column(spans, [](const Span& span) { return rounded(span.start); })},
        {"end", column(spans, [](const Span& span) { return rounded(span.end); })},
        {"stall", column(spans, [](const Span& span) { return name_of(span.stall); })},
        {"cause", column(spans, [&](const Span& span) { return spans.has(span.cause) ? Json(span.cause) : Json(); })},
        {"criticalPath", explanation.critical_path},
        {"engines", column(explanation.engines, engine_json)},
        {"memory", column(explanation.memory, memory_json)}};
}

Json drawn_result(const Report& report, const Result& result) {
    Json json{{"title", printable(result_title(report, result))},
              {"scheduler", printable(result.scheduler)},
              {"tracks", Json::array()}};
    if (result.memory_limit != unlimited_memory) json["limit"] = result.memory_limit;
    if (!result.ranked()) json["failure"] = printable(describe_failure(result));
    if (result.predicted()) json["predicted"] = result.schedule.time();
    if (result.measurement) json["measured"] = result.time();
    return json;
}

void add_results(Json& page, const Report& report) {
    Json all_steps = Json::array();
    Json results = Json::array();
    std::size_t drawn = 0;
    for (const Result& result : report.results) {
        Json& json = results.emplace_back(drawn_result(report, result));
        if (drawn >= most_steps_drawn) continue;
        const Schedule* last = nullptr;
        for (const Track& track : tracks_of(report, result)) {
            if (track.schedule != last) all_steps.push_back(steps_json(report.machine, *track.schedule));
            last = track.schedule;
            json["tracks"].push_back(track_json(report.machine, track, all_steps.size() - 1));
            drawn += track.timeline->spans.size();
        }
    }
    page["steps"] = std::move(all_steps);
    page["results"] = std::move(results);
}

void add_summary(Json& page, const Report& report) {
    const Result& first = report.results.front();
    std::vector<Fact> setting = setting_facts(report);
    if (first.refusal.empty()) setting.push_back(plan_fact(first));
    page["setting"] = facts_json(setting);
    page["verdict"] = facts_json(verdict_facts(report, most_listed_edits));
    page["findings"] = facts_json(finding_facts(first.schedule.findings, most_drawn_findings));
    if (!first.sound()) return;
    const Schedule& schedule = first.schedule;
    page["overlaps"] = schedule.plan.overlaps;
    page["figures"] = facts_json(time_facts(report, first));
    page["causes"] = facts_json(cause_facts(report, first, explain(report.machine, schedule.plan, schedule.predicted)));
    if (const Trace* trace = first.trace()) {
        page["tracing"] = describe_tracing(first);
        page["mispredicted"] = most_mispredicted(schedule.predicted, trace->timeline, mispredictions_listed);
    }
}

} // namespace

std::string report_to_html(const Report& report) {
    Json page{{"title", printable(report.workload)}, {"version", report.version}, {"sweep", is_sweep(report)}};
    add_summary(page, report);
    if (report.comparison) {
        page["comparison"] = table_json(comparison_table(report));
        page["listed"] =
            column(listing_order(report), [&](const Result* result) { return result - report.results.data(); });
    }
    add_results(page, report);
    return html_page({"lanes.js", "drawing.js", "timeline.js", "report.js"}, page);
}

} // namespace dovetail
