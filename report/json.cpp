#include <dovetail/model/costs.hpp>
#include <dovetail/model/memories.hpp>
#include <dovetail/report/facts.hpp>
#include <dovetail/report/formats.hpp>
#include <dovetail/report/json_text.hpp>
#include <dovetail/report/packing.hpp>
#include <dovetail/report/summary_json.hpp>

#include <array>

namespace dovetail {

namespace {

constexpr std::array source_names{"option", "workload", "cache", "calibrated", "default"};
constexpr std::array fault_names{"malformed", "broken_edge", "race", "stale_read", "stale_output", "out_of_memory"};

template <class Enum, std::size_t size>
const char* name_in(const std::array<const char*, size>& names, Enum value) {
    return names.at(static_cast<std::size_t>(value));
}

Json size_or_null(Bytes size) {
    return size == unlimited_memory ? Json() : Json(size);
}

Json findings_json(const Schedule& schedule, bool has_named_steps) {
    const Workload& workload = *schedule.workload;
    Json findings = Json::array();
    for (const Finding& finding : schedule.findings) {
        Json entry{{"kind", name_in(fault_names, finding.fault)},
                   {"message", finding.message},
                   {"cure", finding.cure},
                   {"ops", Json::array()}};
        for (const StepId id : {finding.first, finding.second})
            if (has_named_steps && schedule.plan.steps.has(id))
                entry["ops"].push_back(step_name(workload, schedule.plan.steps[id]));
        if (workload.buffers.has(finding.buffer)) {
            const Region& region = finding.region;
            entry["buffer"] = workload.buffers[finding.buffer].name;
            entry["region"] = {
                {"offset", region.offset}, {"size", region.size}, {"rows", region.rows}, {"pitch", region.pitch}};
        }
        findings.push_back(std::move(entry));
    }
    return findings;
}

void add_prediction(Json& json, const Report& report, const Result& result) {
    const Schedule& schedule = result.schedule;
    json["predicted_us"] = schedule.time();
    json["predicted_low_us"] = schedule.range.low;
    json["predicted_high_us"] = schedule.range.high;
    json["lower_bound_us"] = schedule.bound.time;
    json["lower_bound_reason"] = schedule.bound.reason;
    json["planning_us"] = schedule.planning_time;
    json["peak_device_bytes"] = peak_device_bytes(*schedule.workload, schedule.plan);
    json["peak_host_bytes"] = host_bytes_with_cache(*schedule.workload, schedule.plan);
    if (schedule.proved) json["proved"] = *schedule.proved;
    json["h2d_bytes"] = schedule.plan.copied(OpKind::h2d);
    json["d2h_bytes"] = schedule.plan.copied(OpKind::d2h);
    json["d2d_bytes"] = schedule.plan.copied(OpKind::d2d);
    json["disk_read_bytes"] = schedule.plan.copied(OpKind::disk_read);
    json["disk_write_bytes"] = schedule.plan.copied(OpKind::disk_write);
    json["lost_to_copies"] = share_lost_to_copies(report.machine, schedule);
    json["launch"] = schedule.plan.launch == Launch::graph ? "graph" : "streams";
    json["chunks"] = schedule.plan.chunks;
    json["estimated_kernels"] = count_estimates(report.machine, schedule);
    add_packing(json, report.machine, schedule);
    const ResidentLoad load = resident_load(*schedule.workload, report.machine, schedule.plan);
    const bool repeats =
        schedule.plan.overlaps || load.bytes + load.host_bytes > 0 || !schedule.plan.pinned_in_place.empty();
    if (report.iterations == 1 && !repeats) return;
    json["iterations_overlap"] = schedule.plan.overlaps;
    json["predicted_alone_us"] = schedule.predicted.makespan;
    json["resident"] = Json::array();
    for (const BufferId buffer : load.buffers) json["resident"].push_back(schedule.workload->buffers[buffer].name);
    json["resident_bytes"] = load.bytes;
    if (!schedule.plan.on_disk.empty()) json["host_resident_bytes"] = load.host_bytes;
    json["resident_upload_us"] = load.time;
    const Micros pinning = pinning_time(*schedule.workload, report.machine, schedule.plan.pinned_in_place);
    json["pinned_in_place"] = Json::array();
    for (const BufferId buffer : schedule.plan.pinned_in_place)
        json["pinned_in_place"].push_back(schedule.workload->buffers[buffer].name);
    json["predicted_total_us"] = pinning + load.time + schedule.total_time(report.iterations);
}

void add_measurement(Json& json, const Schedule& schedule, const Measurement& measurement) {
    const Samples& makespan = measurement.makespan;
    json["measured_us"] = makespan.median;
    json["measured_p10_us"] = makespan.p10;
    json["measured_p90_us"] = makespan.p90;
    json["runs"] = makespan.count;
    json["prediction_error"] = relative_change(schedule.time(), makespan.median);
    json["verified"] = measurement.verified();
    json["checked_bytes"] = measurement.checked_bytes;
    json["wrong_data"] = measurement.wrong_data;
    if (measurement.packing_time) json["measured_packing_us"] = *measurement.packing_time;
    if (!measurement.trace) return;
    json["trace_method"] = measurement.trace->method;
    json["traced_us"] = measurement.trace->timeline.makespan;
}

Json result_json(const Report& report, const Result& result) {
    Json json{{"scheduler", result.scheduler}, {"memory_limit_bytes", size_or_null(result.memory_limit)}};
    if (result.host_memory) json["host_memory"] = name_of(*result.host_memory);
    if (!result.refusal.empty()) {
        json["refusal"] = result.refusal;
        return json;
    }
    if (result.predicted()) add_prediction(json, report, result);
    if (result.measurement) add_measurement(json, result.schedule, *result.measurement);
    json["findings"] = findings_json(result.schedule, result.predicted());
    json["warnings"] = result.schedule.warnings;
    return json;
}

Json schedulers_json(const Report& report) {
    Json entries = Json::array();
    for (const Result& result : report.results) {
        Json entry = result_json(report, result);
        const std::optional<double> gain = speedup(report, result);
        entry["rank"] = result.ranked() ? Json(entries.size() + 1) : Json();
        entry["speedup"] = gain ? Json(*gain) : Json();
        entry["too_close_to_best"] = is_too_close_to_best(report, result);
        entries.push_back(std::move(entry));
    }
    return entries;
}

Json verdict_json(const Verdict& verdict) {
    Json advice = Json::array();
    for (const Advice& entry : verdict.advice)
        advice.push_back({{"change", name_of(entry.change)}, {"predicted_us", entry.predicted}, {"text", entry.text}});
    return {{"text", verdict.text}, {"advice", std::move(advice)}, {"notes", verdict.notes}};
}

Json edit_json(const Edit& edit) {
    Json json{{"kind", name_of(edit.kind)}, {"text", edit.text}};
    if (!edit.ops.empty()) {
        json["op"] = edit.ops.front();
        json["ops"] = edit.ops;
    }
    if (!edit.buffers.empty()) json["buffers"] = edit.buffers;
    if (edit.stream) json["stream"] = *edit.stream;
    if (!edit.event.empty()) json["event"] = edit.event;
    if (!edit.source.empty()) json["source"] = edit.source;
    return json;
}

Json proposals_json(const Verdict& verdict) {
    Json proposals = Json::array();
    for (const Proposal& proposal : verdict.proposals) {
        Json edits = Json::array();
        for (const Edit& edit : proposal.edits) edits.push_back(edit_json(edit));
        proposals.push_back({{"kind", proposal.kind()},
                             {"text", proposal.text},
                             {"predicted_us", proposal.predicted},
                             {"saved_us", proposal.saved},
                             {"assumptions", proposal.assumptions},
                             {"edits", std::move(edits)}});
    }
    return proposals;
}

void add_explanation(Json& json, const Machine& machine, const Schedule& schedule) {
    const Explanation explanation = explain(machine, schedule.plan, schedule.predicted);
    json["copy_us"] = explanation.copy_time;
    json["hidden_copy_us"] = explanation.hidden_copy_time;
    json["engines"] = Json::array();
    for (const EngineUse& use : explanation.engines)
        json["engines"].push_back({{"name", use.name}, {"busy_us", use.busy}, {"critical_us", use.critical}});
    json["critical_path"] = explanation.critical_path;
}

Json op_json(const Machine& machine, const Result& result, StepId id) {
    const Schedule& schedule = result.schedule;
    const Step& step = schedule.plan.steps[id];
    const Span& span = schedule.predicted.spans[id];
    Json op{{"name", step_name(*schedule.workload, step)},
            {"kind", name_of(step.kind)},
            {"device", machine.devices[step.device].name},
            {"stream", step.stream},
            {"start_us", span.start},
            {"end_us", span.end},
            {"waited_for", name_of(span.stall)}};
    if (span.cause != no_id<StepId>) op["cause"] = span.cause;
    if (step.kind != OpKind::kernel && !runs_on_host_thread(step.kind)) op["bytes"] = step.bytes;
    if (is_estimate(machine, schedule, id)) op["estimated"] = true;
    if (const Trace* trace = result.trace()) {
        op["measured_start_us"] = trace->timeline.spans[id].start;
        op["measured_end_us"] = trace->timeline.spans[id].end;
    }
    return op;
}

Json setting_json(const Report& report) {
    Json json{{"version", report.version},
              {"arguments", report.arguments},
              {"workload", report.workload},
              {"machine", report.machine.name},
              {"machine_source", name_in(source_names, report.machine_source)},
              {"machine_origin", describe_origin(report.machine.provenance)},
              {"iterations", report.iterations}};
    if (report.hardware) {
        json["backend"] = report.hardware->backend;
        json["device"] = report.hardware->device;
        json["driver"] = report.hardware->driver;
        json["hardware_queues"] = report.hardware->hardware_queues;
    }
    return json;
}

Json summary_json(const Report& report) {
    Json json = setting_json(report);
    json.update(result_json(report, report.results.front()));
    return json;
}

} // namespace

std::string summary_to_json(const Report& report) {
    return json_text(summary_json(report));
}

std::string report_to_json(const Report& report) {
    const Result& first = report.results.front();
    Json json = summary_json(report);
    if (report.hardware) json["saved"] = report.saved;
    if (report.verdict) {
        json["verdict"] = verdict_json(*report.verdict);
        json["proposals"] = proposals_json(*report.verdict);
    }
    if (report.as_written) {
        json["as_written_us"] = report.as_written->time();
        json["as_written_findings"] = findings_json(*report.as_written, true);
    }
    if (report.recording) {
        json["recorded_us"] = report.recording->timeline.makespan;
        json["as_written_us"] = report.recording->schedule.predicted.makespan;
        json["assumptions"] = report.recording->assumptions;
    }
    if (report.comparison) json["schedulers"] = schedulers_json(report);
    if (first.predicted()) {
        add_explanation(json, report.machine, first.schedule);
        Json& ops = json["ops"] = Json::array();
        for (const StepId id : first.schedule.plan.steps.ids()) ops.push_back(op_json(report.machine, first, id));
    }
    return json_text(json, 2) + '\n';
}

std::string profile_to_json(const Machine& machine, std::string_view version) {
    Json json{{"version", version},
              {"machine", machine.name},
              {"device", machine.provenance.device},
              {"driver", machine.provenance.driver},
              {"links", Json::array()},
              {"spread", machine.provenance.spread}};
    for (const Link& link : machine.links)
        json["links"].push_back({{"from", machine.devices[link.from].name},
                                 {"to", machine.devices[link.to].name},
                                 {"bytes_per_us", link.bandwidth},
                                 {"latency_us", link.latency},
                                 {"duplex", link.duplex}});
    if (const std::optional<Disk>& disk = machine.disk)
        json["disk"] = {
            {"read_bytes_per_us", disk->read}, {"write_bytes_per_us", disk->write}, {"latency_us", disk->latency}};
    return json_text(json, 2) + '\n';
}

std::string catalogue_to_json(const std::vector<CatalogueSection>& sections) {
    Json json = Json::object();
    for (const CatalogueSection& section : sections) {
        Json& entries = json[section.name] = Json::array();
        for (const auto& [name, summary] : section.entries) entries.push_back({{"name", name}, {"summary", summary}});
    }
    return json_text(json, 2) + '\n';
}

} // namespace dovetail
