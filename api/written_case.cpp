#include "written_case.hpp"

#include <dovetail/scheduler/advice/trials.hpp>
#include <dovetail/workloads/load.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace dovetail {

namespace {

/// Whether uploads and downloads ran side by side for long enough to show how they slow each other.
bool shows_duplex(const Recording& recording) {
    constexpr double enough = 0.01;
    std::vector<std::pair<Span, OpKind>> copies;
    for (const StepId id : recording.schedule.plan.steps.ids())
        if (const OpKind kind = recording.schedule.plan.steps[id].kind; kind == OpKind::h2d || kind == OpKind::d2h)
            copies.emplace_back(recording.timeline.spans[id], kind);
    std::ranges::sort(copies, {}, [](const auto& copy) { return copy.first.start; });
    Micros upload_end = 0, download_end = 0, both = 0;
    for (const auto& [span, kind] : copies) {
        const bool is_upload = kind == OpKind::h2d;
        both += std::max(0.0, std::min(span.end, is_upload ? download_end : upload_end) - span.start);
        (is_upload ? upload_end : download_end) = span.end;
    }
    return both > enough * recording.timeline.makespan;
}

void borrow_figures(const Recording& recording, advice::WrittenCase& written) {
    const Machine usual = load_machine("h100");
    Machine& machine = written.machine;
    if (!advice::has_graph_figures(machine)) machine.graph = usual.graph;
    const auto is_unslowed = [](const Link& link) { return link.duplex == 1; };
    const Plan& plan = recording.schedule.plan;
    if (plan.copied(OpKind::h2d) == 0 || plan.copied(OpKind::d2h) == 0 ||
        !std::ranges::all_of(machine.links, is_unslowed) || shows_duplex(recording))
        return;
    const double duplex = usual.find_link(host_device, first_device)->duplex;
    for (Link& link : machine.links)
        if (link.from == host_device) link.duplex = duplex;
    written.borrowed[Cure::overlap] = written.borrowed[Cure::drop_sync] =
        fmt::format("Beside a download, an upload keeps {:.0f}% of its rate, as on an H100.", 100 * duplex);
}

/// A machine's gap is that of calibration's bare kernels. A framework's lie further apart, by the profiler's durations:
/// 0.75 us in a graph of PyTorch's on an H200, where bare ones have 0.2.
void widen_graph_gap(advice::WrittenCase& written) {
    constexpr Micros between_real_kernels = 0.75;
    Machine& machine = written.machine;
    if (!advice::has_graph_figures(machine)) return;
    Micros& gap = machine.graph.kernel_gap;
    gap = std::min(std::max(gap, between_real_kernels), machine.streams.kernel_gap);
    written.borrowed[Cure::graph] =
        fmt::format("In the graph, kernels take as long as recorded and lie {} apart.", format_time(gap));
}

} // namespace

std::optional<advice::WrittenCase> written_case(const Report& report) {
    if (report.as_written) return advice::WrittenCase{*report.as_written, report.machine};
    if (!report.recording) return std::nullopt;
    const Recording& recording = *report.recording;
    advice::WrittenCase written{recording.schedule, report.machine};
    if (!recording.is_on_other_machine) written.recorded = recording.timeline.makespan;
    if (report.machine_source == MachineSource::workload && report.machine.provenance.origin == Origin::defined)
        borrow_figures(recording, written);
    widen_graph_gap(written);
    return written;
}

} // namespace dovetail
