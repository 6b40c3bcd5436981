#include <dovetail/importers/traces/omitted_graphs.hpp>

#include <fmt/format.h>

#include <set>
#include <utility>

namespace dovetail::traces {

namespace {

/// The kernels of a graph share its launch.
bool shows_graph_nodes(const std::vector<Activity>& ops) {
    std::set<std::pair<std::uint32_t, Correlation>> launches;
    return std::ranges::any_of(ops, [&](const Activity& op) {
        return op.kind == OpKind::kernel && op.correlation != no_correlation &&
               !launches.emplace(op.device, op.correlation).second;
    });
}

double idle_part(const std::vector<Activity>& ops) {
    Micros idle = 0, end = ops.front().time.start;
    for (const Activity& op : ops) {
        idle += std::max(0.0, op.time.start - end);
        end = std::max(end, op.time.end);
    }
    return idle == 0 ? 0 : idle / (end - ops.front().time.start);
}

/// One for each pause between an upload and a download in which the program made a call that has no row.
std::vector<Activity> missing_kernels(const std::vector<Activity>& ops) {
    constexpr Micros shortest = 50;
    std::vector<Activity> kernels;
    std::map<std::pair<std::uint32_t, std::uint64_t>, const Activity*> last;
    for (const Activity& op : ops) {
        const Activity* before = std::exchange(last[{op.device, op.stream}], &op);
        if (before == nullptr || before->kind != OpKind::h2d || op.kind != OpKind::d2h) continue;
        const Interval pause{before->time.end, op.time.start};
        if (pause.length() >= shortest && op.correlation > before->correlation + 1)
            kernels.push_back({OpKind::kernel, "unrecorded", pause, op.device, op.stream});
    }
    return kernels;
}

} // namespace

void allow_for_omitted_graphs(Trace& trace) {
    std::vector<Activity>& ops = trace.activities;
    if (ops.empty() || shows_graph_nodes(ops)) return;
    trace.sort_by_start();
    const double idle = idle_part(ops);
    const bool has_kernels = std::ranges::count(ops, OpKind::kernel, &Activity::kind) > 0;
    const std::vector<Activity> missing = has_kernels ? std::vector<Activity>{} : missing_kernels(ops);
    if (missing.empty() && idle < 0.25) return;
    ops.insert(ops.end(), missing.begin(), missing.end());
    trace.notes.push_back(fmt::format(
        "the CSV export leaves CUDA graphs out, {}; if the program launches any, record it with 'nsys profile "
        "--cuda-graph-trace=node', or import the file that 'nsys export --type sqlite' makes",
        missing.empty() ? fmt::format("and the {:.0f}% of the time without GPU ops is taken as the host's", 100 * idle)
                        : "and this one has no kernels, so each pause from an upload to a download is taken as one"));
}

} // namespace dovetail::traces
