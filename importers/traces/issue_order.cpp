#include "issue_order.hpp"

#include <boost/range/adaptor/reversed.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace dovetail::traces {

namespace {

/// A real device may take ops out of their order: streams share hardware queues, and several threads issue. An op that
/// was held up while later ones overtook it counts as issued after the op that let it go, or else just as it starts.
/// The issues are those of the activities, in the order of their starts.
void defer_overtaken(const Trace& trace, std::vector<Issue>& issues) {
    std::multimap<Micros, std::size_t> by_end;
    std::map<std::pair<std::uint32_t, std::uint64_t>, std::size_t> last_on_stream;
    std::map<std::uint32_t, std::size_t> last_kernel;
    Micros latest_issue = -never;
    for (std::size_t at = 0; at < issues.size(); ++at) {
        const Activity& op = trace.activities[at];
        Issue& issue = issues[at];
        Micros ready = issue.time;
        const auto come_after = [&](std::size_t other) {
            issue.time = std::max(issue.time, std::nextafter(issues[other].time, never));
        };
        if (const auto [before, is_first] = last_on_stream.try_emplace({op.device, op.stream}, at); !is_first) {
            ready = std::max(ready, trace.activities[before->second].time.end);
            come_after(std::exchange(before->second, at));
        }
        const auto rival = last_kernel.find(op.device);
        issue.queued = op.kind == OpKind::kernel && trace.share_of(op) == 1 && rival != last_kernel.end() &&
                       trace.activities[rival->second].time.end > op.time.start + resolution;
        if (op.time.start - ready > reaction && issue.time < latest_issue) {
            const auto ended = by_end.upper_bound(op.time.start + resolution);
            if (ended != by_end.begin() && op.time.start - std::prev(ended)->first < reaction)
                come_after(std::prev(ended)->second);
            else if (issue.queued)
                come_after(rival->second);
            else
                issue.time = std::max(issue.time, op.time.start - reaction);
        }
        latest_issue = std::max(latest_issue, issue.time);
        by_end.emplace(op.time.end, at);
        if (op.kind == OpKind::kernel) last_kernel[op.device] = at;
    }
}

} // namespace

std::vector<Issue> issue_order(const Trace& trace) {
    std::vector<Issue> issues(trace.activities.size());
    std::map<std::pair<std::uint32_t, std::uint64_t>, Micros> next_on_stream;
    for (std::size_t at = issues.size(); at-- > 0;) {
        const Activity& activity = trace.activities[at];
        const Call* call = trace.call_of(activity);
        Micros& time = next_on_stream.try_emplace({activity.device, activity.stream}, never).first->second;
        time = std::min({time, activity.time.start, call == nullptr ? never : call->time.start});
        issues[at] = {time, at, call, nullptr, activity.thread};
    }
    defer_overtaken(trace, issues);
    for (const auto& [correlation, call] : trace.calls) {
        const auto wait = trace.waits.find(correlation);
        const bool is_known = wait != trace.waits.end() && trace.calls.contains(wait->second.record);
        if (call.kind != CallKind::other)
            issues.push_back({call.time.start, none, &call, is_known ? &wait->second : nullptr,
                              static_cast<std::uint32_t>(call.thread)});
    }
    std::ranges::stable_sort(issues, {}, &Issue::time);
    std::vector<Issue> later_of_thread(trace.threads);
    for (Issue& issue : boost::adaptors::reverse(issues)) {
        Issue& later = later_of_thread[issue.thread];
        issue.next_issue = later.next_issue;
        if (issue.activity != none)
            later = {.next_start = std::min(later.next_start, trace.activities[issue.activity].time.start),
                     .next_issue = issue.time};
        issue.next_start = later.next_start;
    }
    return issues;
}

} // namespace dovetail::traces
