#include <dovetail/importers/traces/timestamps.hpp>
#include <dovetail/model/measurement.hpp>
#include <dovetail/workloads/text.hpp>

#include <fmt/format.h>

#include <span>

namespace dovetail::traces {

namespace {

using StreamOps = std::span<Activity* const>;

/// Whether the first op's end cannot be true. Kernels that overlap on purpose end in order or nearly so, unless they
/// are branches of one graph.
bool is_overlong(StreamOps ops) {
    const Activity &op = *ops[0], &next = *ops[1];
    const bool share_launch = op.correlation != no_correlation && op.correlation == next.correlation;
    if (share_launch || op.time.end <= next.time.end || next.time.start == op.time.start) return false;
    return (ops.size() > 2 && op.time.end > ops[2]->time.end) ||
           op.time.length() > 10 * (next.time.end - op.time.start);
}

/// Between ops that follow each other at once.
Micros usual_gap(StreamOps ops) {
    std::vector<Micros> gaps;
    for (std::size_t at = 1; at < ops.size(); ++at)
        if (const Micros gap = ops[at]->time.start - ops[at - 1]->time.end; gap >= 0 && gap <= back_to_back)
            gaps.push_back(gap);
    return gaps.empty() ? 0 : quantile(gaps, 0.5);
}

} // namespace

void drop_untimed(Trace& trace) {
    constexpr Micros hour = 3.6e9, most_clock_skew = 5e5;
    std::vector<Activity>& ops = trace.activities;
    if (!ops.empty()) {
        const Micros first = ops.front().time.start;
        const auto rest = std::ranges::find_if(ops, [&](const Activity& op) { return op.time.start > first; });
        const Call* call = trace.call_of(ops.front());
        if (rest != ops.end() &&
            (rest->time.start - first > hour || (call != nullptr && call->time.start - first > most_clock_skew))) {
            trace.untimed += static_cast<std::size_t>(rest - ops.begin());
            ops.erase(ops.begin(), rest);
        }
    }
    if (trace.untimed > 0)
        trace.notes.push_back(fmt::format("the trace gives no time for {} GPU op{} left out", trace.untimed,
                                          trace.untimed == 1 ? ", which is" : "s, which are"));
}

void separate_overlaps(Trace& trace) {
    std::map<std::pair<std::uint32_t, std::uint64_t>, std::vector<Activity*>> streams;
    for (Activity& op : trace.activities) streams[{op.device, op.stream}].push_back(&op);
    std::size_t overlong = 0;
    std::string example;
    for (const auto& [id, ops] : streams) {
        const Micros gap = usual_gap(ops);
        for (std::size_t at = 0; at + 1 < ops.size(); ++at) {
            if (!is_overlong(StreamOps(ops).subspan(at))) continue;
            Activity& op = *ops[at];
            const Micros claimed = op.time.length();
            op.time.end = std::max(op.time.start, ops[at + 1]->time.start - gap);
            if (overlong++ == 0)
                example = fmt::format("{} lasts {}, past the end of later ops of its stream, so it is cut to {}",
                                      in_quotes(op.name.empty() ? name_of(op.kind) : op.name), format_time(claimed),
                                      format_time(op.time.length()));
        }
        // A kernel that starts early mostly waits for the one before it, so the time that they share counts once.
        for (std::size_t at = 1; at < ops.size(); ++at) {
            Interval& time = ops[at]->time;
            time = {std::max(time.start, ops[at - 1]->time.end), std::max(time.end, ops[at - 1]->time.end)};
        }
    }
    if (overlong > 0)
        trace.notes.push_back(fmt::format("the trace has a wrong duration: {}{}", example,
                                          overlong > 1 ? fmt::format("; likewise {} more", overlong - 1) : ""));
    trace.sort_by_start();
}

} // namespace dovetail::traces
