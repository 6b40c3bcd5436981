#include <dovetail/model/costs.hpp>
#include <dovetail/model/lost_order.hpp>
#include <dovetail/model/memories.hpp>
#include <dovetail/model/unroll.hpp>
#include <dovetail/report/comparison.hpp>
#include <dovetail/report/facts.hpp>
#include <dovetail/report/packing.hpp>
#include <dovetail/report/proposals.hpp>
#include <dovetail/report/text.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>
#include <span>
#include <utility>

namespace dovetail {

namespace {

std::string_view describe_source(const Report& report) {
    switch (report.machine_source) {
    case MachineSource::option: return report.arguments.empty() ? "given by the application" : "given with -m";
    case MachineSource::workload: return "the workload's own";
    case MachineSource::cache: return "this computer's profile";
    case MachineSource::calibrated: return "calibrated just now";
    default: return "the default";
    }
}

std::string_view label_of(Fault fault) {
    constexpr std::array labels{"Malformed", "Broken edge", "Race", "Stale read", "Stale output", "Out of memory"};
    return labels.at(static_cast<std::size_t>(fault));
}

Fact prediction_fact(const Report& report, const Schedule& schedule) {
    const std::string gap = format_percent(relative_change(schedule.time(), schedule.bound.time));
    std::string text = gap == "0%"
                           ? "at the lower bound"
                           : fmt::format("{} above the lower bound of {}", gap, format_time(schedule.bound.time));
    if (!schedule.bound.reason.empty()) text += fmt::format(" ({})", schedule.bound.reason);
    if (const auto [low, high] = schedule.range; low < high)
        text = fmt::format("likely {} to {}; {}", format_time(low), format_time(high), text);
    if (report.iterations > 1 || schedule.period) text = "per iteration, " + text;
    return {"Predicted", format_time(schedule.time()), text};
}

Fact measurement_fact(const Schedule& schedule, const Samples& makespan) {
    return {"Measured", format_time(makespan.median),
            fmt::format("prediction error {}; spread {} over {}",
                        format_change(relative_change(schedule.time(), makespan.median)),
                        format_percent(makespan.spread()), counted(makespan.count, "run"))};
}

std::string describe_saving(Micros before, const Schedule& proposed) {
    constexpr double least_gain = 0.02;
    const Micros saved = before - proposed.time();
    return saved > least_gain * before
               ? fmt::format("this plan saves {} ({})", format_time(saved), format_percent(saved / before))
               : "planning alone gains nothing over that";
}

/// A plan must beat the replay too, so that the model's own error is not taken for a gain.
Fact recording_fact(const Recording& recording, const Schedule& proposed) {
    constexpr double least_gain = 0.02;
    const Micros as_written = recording.schedule.predicted.makespan;
    const bool counts_from_recording =
        !recording.is_on_other_machine && proposed.time() < (1 - least_gain) * as_written;
    return {"Recorded", format_time(recording.timeline.makespan),
            fmt::format("predicted as written: {}; {}", format_time(as_written),
                        describe_saving(counts_from_recording ? recording.timeline.makespan : as_written, proposed))};
}

Fact as_written_fact(const Schedule& written, const Schedule& proposed) {
    Fact fact{"As written", format_time(written.time()), describe_saving(written.time(), proposed)};
    if (!written.findings.empty())
        fact.text = fmt::format("but it is not safe to run, with {}", counted(written.findings.size(), "finding"));
    else if (describe_lost_order(proposed))
        fact.text = "not comparable with this plan, which loses the written order";
    return fact;
}

Fact data_fact(const Measurement& measurement) {
    if (!measurement.verified()) return {"Data", "WRONG", fmt::format("{}", fmt::join(measurement.wrong_data, "; "))};
    if (measurement.checked_bytes == 0) return {"Data", "none", "the workload has no output buffer to check"};
    return {"Data", "verified", format_size(measurement.checked_bytes) + " of output match a sequential run"};
}

Fact alone_fact(const Schedule& schedule) {
    const std::string alone = format_time(schedule.predicted.makespan);
    const bool gains = schedule.time() < schedule.predicted.makespan && format_time(schedule.time()) != alone;
    return {"Alone", alone,
            fmt::format("predicted for one iteration by itself, as the timeline shows it; in a row they {}",
                        gains ? "overlap" : "are no faster")};
}

std::string describe_pinning(const Machine& machine, const Schedule& schedule) {
    const std::vector<BufferId>& pinned = schedule.plan.pinned_in_place;
    if (machine.devices[host_device].pin_bandwidth <= 0)
        return fmt::format("pinning {} of the buffers in place, which is not priced since the machine has no "
                           "pin_bandwidth",
                           pinned.size());
    return fmt::format("a predicted {} to pin {} of the buffers in place",
                       format_time(pinning_time(*schedule.workload, machine, pinned)), pinned.size());
}

Fact iterations_fact(const Report& report, const Result& result, const ResidentLoad& load) {
    std::string text =
        fmt::format("{} iterations at the {} time", report.iterations, result.measurement ? "measured" : "predicted");
    const Micros filling = result.schedule.predicted.makespan - result.schedule.time();
    if (result.schedule.period) text += ", filling and draining once";
    if (load.host_bytes > 0)
        text += fmt::format(", after a predicted {} to load the {} that stay resident", format_time(load.time),
                            format_size(load.bytes + load.host_bytes));
    else if (load.bytes > 0)
        text += fmt::format(", after a predicted {} to upload the {} that stay resident", format_time(load.time),
                            format_size(load.bytes));
    const std::vector<BufferId>& pinned = result.schedule.plan.pinned_in_place;
    const Micros pinning = pinning_time(*result.schedule.workload, report.machine, pinned);
    if (!pinned.empty())
        text += (pinning > 0 ? ", and " : ", without ") + describe_pinning(report.machine, result.schedule);
    return {"Total",
            format_time(pinning + load.time + filling + static_cast<double>(report.iterations) * result.time()), text};
}

Fact resident_fact(const Workload& workload, const ResidentLoad& load) {
    return {"Resident", format_size(load.bytes), "of " + first_buffer_names(workload, load.buffers)};
}

Fact copies_fact(const Plan& plan, const Explanation& explanation) {
    std::string text =
        fmt::format("{} up, {} down", format_size(plan.copied(OpKind::h2d)), format_size(plan.copied(OpKind::d2h)));
    if (const Bytes direct = plan.copied(OpKind::d2d); direct > 0)
        text += fmt::format(", {} device to device", format_size(direct));
    return {"Copies", "",
            fmt::format("{}; {} of copy time is hidden behind kernels", text,
                        format_percent(explanation.hidden_copy_time / explanation.copy_time))};
}

Fact critical_path_fact(const Timeline& timeline, const Explanation& explanation) {
    constexpr double least_share = 0.005;
    std::vector<std::pair<Micros, std::string>> parts{{explanation.critical_host, "host calls"},
                                                      {explanation.critical_latency, "latency"}};
    for (const EngineUse& use : explanation.engines) parts.emplace_back(use.critical, use.name);
    std::ranges::sort(parts, std::greater{});
    std::vector<std::string> shares;
    for (const auto& [time, name] : parts)
        if (time >= least_share * timeline.makespan)
            shares.push_back(format_percent(time / timeline.makespan) + " " + name);
    return {"Critical path", "",
            fmt::format("{}: {}", counted(explanation.critical_path.size(), "op"), fmt::join(shares, ", "))};
}

std::string first_few(std::vector<std::string> names) {
    constexpr std::size_t most_named = 4;
    if (names.size() > most_named) {
        names[most_named - 1] = fmt::format("and {} more", names.size() - most_named + 1);
        names.resize(most_named);
    }
    return fmt::format("{}", fmt::join(names, ", "));
}

std::optional<Fact> closeness_fact(const Report& report) {
    std::vector<std::string> names;
    for (const Result& result : report.results)
        if (is_too_close_to_best(report, result)) names.push_back(result_title(report, result));
    if (names.empty()) return std::nullopt;
    return Fact{"Too close", "",
                fmt::format("the model cannot tell {} from {}", result_title(report, report.results.front()),
                            first_few(std::move(names)))};
}

/// A comparison's table does not show how each plan is launched, which may be most of the difference.
std::optional<Fact> launch_fact(const Report& report) {
    if (!report.comparison) return std::nullopt;
    std::vector<std::string> graphs;
    for (const Result& result : report.results)
        if (result.ranked() && result.schedule.plan.launch == Launch::graph)
            graphs.push_back(result_title(report, result));
    if (graphs.empty()) return std::nullopt;
    if (std::cmp_equal(graphs.size(), std::ranges::count_if(report.results, &Result::ranked)))
        return Fact{"Launch", "", "every plan as a graph"};
    return Fact{"Launch", "",
                first_few(std::move(graphs)) + " as a graph, the rest on streams; --backend cuda keeps all on streams"};
}

} // namespace

std::string first_buffer_names(const Workload& workload, std::span<const BufferId> buffers) {
    constexpr std::size_t most_named = 8;
    std::vector<std::string> names;
    for (const BufferId buffer : buffers.first(std::min(most_named, buffers.size())))
        names.push_back("'" + workload.buffers[buffer].name + "'");
    if (buffers.size() > most_named)
        names.push_back(fmt::format("and {} more, which --json lists", buffers.size() - most_named));
    return fmt::format("{}", fmt::join(names, ", "));
}

std::string describe_origin(const Provenance& provenance) {
    if (provenance.origin == Origin::data_sheet) return "from data sheets, not measured";
    if (provenance.origin == Origin::derived)
        return provenance.device.empty() ? "derived, not measured"
                                         : fmt::format("derived from a profile of {}, not measured", provenance.device);
    if (provenance.origin == Origin::defined) return "defined, not measured";
    return provenance.device.empty() ? "measured" : "measured on " + provenance.device;
}

std::vector<Fact> setting_facts(const Report& report) {
    const Provenance& provenance = report.machine.provenance;
    const bool ran_there =
        provenance.origin == Origin::measured && report.hardware && report.hardware->device == provenance.device;
    std::vector<Fact> facts{{"Workload", "", report.workload},
                            {"Machine", "",
                             fmt::format("{} ({}; {})", report.machine.name, describe_source(report),
                                         ran_there ? "measured on this kind of device" : describe_origin(provenance))}};
    if (report.hardware) {
        std::string text = fmt::format("{} on {}", report.hardware->backend, report.hardware->device);
        if (!report.hardware->driver.empty()) text += ", driver " + report.hardware->driver;
        facts.push_back({"Back end", "", text});
    }
    return facts;
}

Fact plan_fact(const Result& result) {
    const Schedule& schedule = result.schedule;
    std::set<StreamId> streams;
    for (const Step& step : schedule.plan.steps) streams.insert(step.stream);
    std::string text =
        fmt::format("{} on {}", counted(schedule.plan.steps.size(), "op"), counted(streams.size(), "stream"));
    if (schedule.plan.launch == Launch::graph) text += " as a graph";
    if (schedule.plan.chunks > 1) text += fmt::format(" in {} chunks", schedule.plan.chunks);
    text += ", by " + result.scheduler;
    if (!schedule.basis.empty()) text += fmt::format(" ({})", schedule.basis);
    if (schedule.planning_time > 0) text += " in " + format_time(schedule.planning_time);
    return {"Plan", "", text};
}

std::vector<Fact> time_facts(const Report& report, const Result& result) {
    std::vector<Fact> facts{prediction_fact(report, result.schedule)};
    if (report.recording) facts.insert(facts.begin(), recording_fact(*report.recording, result.schedule));
    if (report.as_written && !result.schedule.plan.literal)
        facts.insert(facts.begin(), as_written_fact(*report.as_written, result.schedule));
    if (result.measurement) {
        facts.push_back(measurement_fact(result.schedule, result.measurement->makespan));
        facts.push_back(data_fact(*result.measurement));
    }
    for (const std::string& file : report.saved)
        facts.push_back({&file == report.saved.data() ? "Saved" : "", "", file});
    if (result.schedule.period) facts.push_back(alone_fact(result.schedule));
    const ResidentLoad load = resident_load(*result.schedule.workload, report.machine, result.schedule.plan);
    if (report.iterations > 1)
        facts.push_back(iterations_fact(report, result, load));
    else if (!result.schedule.plan.pinned_in_place.empty())
        facts.push_back({"Pinning", "", "the time leaves out " + describe_pinning(report.machine, result.schedule)});
    if (load.bytes > 0) facts.push_back(resident_fact(*result.schedule.workload, load));
    for (Fact& fact : packing_facts(report.machine, result)) facts.push_back(std::move(fact));
    if (load.host_bytes > 0)
        facts.push_back(
            {load.bytes > 0 ? "" : "Resident", format_size(load.host_bytes), "of the files stay in host memory"});
    if (const std::size_t estimates = count_estimates(report.machine, result.schedule); estimates > 0)
        facts.push_back(
            {"Estimated", counted(estimates, "kernel"), "priced from curves or from flops and bytes, not timed"});
    return facts;
}

std::vector<Fact> cause_facts(const Report& report, const Result& result, const Explanation& explanation) {
    const Schedule& schedule = result.schedule;
    std::vector<Fact> facts;
    if (explanation.copy_time > 0 && schedule.period) {
        const LongRun run = simulate_long_run(report.machine, schedule);
        facts.push_back(copies_fact(schedule.plan, explain(report.machine, run.plan, run.timeline)));
        facts.back().text += " when iterations run in a row";
    } else if (explanation.copy_time > 0) {
        facts.push_back(copies_fact(schedule.plan, explanation));
    }
    if (!schedule.plan.on_disk.empty())
        facts.push_back({"Disk", "",
                         fmt::format("{} read, {} written", format_size(schedule.plan.copied(OpKind::disk_read)),
                                     format_size(schedule.plan.copied(OpKind::disk_write)))});
    if (const Bytes peak = peak_device_bytes(*schedule.workload, schedule.plan); peak > 0) {
        facts.push_back({"Device memory", "", format_size(peak) + " at its peak"});
        if (result.memory_limit != unlimited_memory)
            facts.back().text += ", under a limit of " + format_size(result.memory_limit);
    }
    if (const Bytes peak = host_bytes_with_cache(*schedule.workload, schedule.plan); peak > 0) {
        facts.push_back({"Host memory", "", format_size(peak) + " at its peak"});
        const Bytes installed = report.machine.devices[host_device].memory;
        if (schedule.plan.host_memory_limit < installed)
            facts.back().text += ", under a limit of " + format_size(schedule.plan.host_memory_limit);
        else if (installed != unlimited_memory)
            facts.back().text += ", of " + format_size(installed);
    }
    if (schedule.predicted.makespan > 0) {
        facts.push_back(critical_path_fact(schedule.predicted, explanation));
        if (schedule.period) facts.back().text = "of one iteration alone, " + facts.back().text;
    }
    return facts;
}

std::string describe_tracing(const Result& result) {
    const Trace& trace = *result.trace();
    if (result.schedule.period) return fmt::format("a separate run of one iteration, traced with {}", trace.method);
    return fmt::format("a separate run, traced with {}: {} against the plain runs", trace.method,
                       format_change(relative_change(trace.timeline.makespan, result.time())));
}

std::vector<Fact> verdict_facts(const Report& report, std::size_t most_listed) {
    std::vector<Fact> facts;
    if (report.as_written && !report.results.front().schedule.plan.literal)
        facts = finding_facts(report.as_written->findings, most_listed);
    if (std::optional<Fact> launch = launch_fact(report)) facts.push_back(std::move(*launch));
    if (std::optional<Fact> closeness = closeness_fact(report)) facts.push_back(std::move(*closeness));
    if (report.verdict) {
        facts.push_back({"Verdict", "", report.verdict->text});
        std::ranges::move(advice_facts(*report.verdict), std::back_inserter(facts));
        std::ranges::move(proposal_facts(*report.verdict, most_listed), std::back_inserter(facts));
        for (const std::string& note : report.verdict->notes) facts.push_back({"Note", "", note});
    }
    if (report.recording)
        for (const std::string& assumption : report.recording->assumptions)
            facts.push_back({&assumption == report.recording->assumptions.data() ? "Assumed" : "", "", assumption});
    return facts;
}

std::vector<Fact> finding_facts(const std::vector<Finding>& findings, std::size_t most) {
    std::vector<Fact> facts;
    for (const Finding& finding : std::span(findings).first(std::min(most, findings.size()))) {
        facts.push_back({std::string(label_of(finding.fault)), "", finding.message});
        if (!finding.cure.empty()) facts.push_back({"  cure", "", finding.cure});
    }
    if (findings.size() > most)
        facts.push_back({"", "", fmt::format("and {} more, which --json lists", findings.size() - most)});
    return facts;
}

std::vector<Fact> machine_facts(const Machine& machine) {
    const Provenance& provenance = machine.provenance;
    std::vector<Fact> facts{{"Machine", "", fmt::format("{} ({})", machine.name, describe_origin(provenance))}};
    if (!provenance.driver.empty()) facts.push_back({"Driver", "", provenance.driver});
    for (const DeviceId id : machine.devices.ids()) {
        const Device& device = machine.devices[id];
        if (id == host_device) continue;
        const std::string size = device.memory == unlimited_memory ? "" : format_size(device.memory) + " of ";
        facts.push_back({device.name, fmt::format("{:.4g} GB/s", device.memory_bandwidth / 1e3),
                         fmt::format("to {}memory; {:.3g} Tflop/s in fp32, {:.3g} in fp64", size,
                                     device.fp32_flops / 1e6, device.fp64_flops / 1e6)});
    }
    for (const Link& link : machine.links)
        facts.push_back({link_name(machine, link), fmt::format("{:.4g} GB/s", link.bandwidth / 1e3),
                         fmt::format("plus {} a copy; {} of that rate while the other direction runs",
                                     format_time(link.latency), format_percent(link.duplex))});
    if (const std::optional<Disk>& disk = machine.disk)
        facts.push_back({"Disk", fmt::format("{:.4g} GB/s", disk->read / 1e3),
                         fmt::format("to read, and {:.4g} GB/s to write; plus {} each time", disk->write / 1e3,
                                     format_time(disk->latency))});
    facts.push_back({"Launch", format_time(machine.streams.kernel_call),
                     fmt::format("of host time; {} for a copy", format_time(machine.streams.copy_call))});
    facts.push_back({"Hand-over", format_time(machine.streams.hand_over),
                     fmt::format("between engines; {} between kernels", format_time(machine.streams.kernel_gap))});
    return facts;
}

} // namespace dovetail
