#include <dovetail/importers/traces/selection.hpp>
#include <dovetail/model/limits.hpp>
#include <dovetail/workloads/text.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace dovetail::traces {

namespace {

/// An op belongs to a range in which its call was made.
void keep_range(Trace& trace, const std::string& file, const std::string& name) {
    std::vector<Interval> ranges;
    std::set<std::string> names;
    for (const NamedRange& range : trace.ranges) {
        if (range.name == name) ranges.push_back(range.time);
        names.insert(range.name);
    }
    if (ranges.empty())
        throw InputError(file, {},
                         fmt::format("there is no range named {}{}", in_quotes(name),
                                     names.empty() ? "; the trace has no named ranges"
                                                   : suggest(name, {names.begin(), names.end()})));
    std::ranges::sort(ranges, {}, &Interval::start);
    for (std::size_t at = 1; at < ranges.size(); ++at) ranges[at].end = std::max(ranges[at].end, ranges[at - 1].end);
    std::erase_if(trace.activities, [&](const Activity& activity) {
        const Call* call = trace.call_of(activity);
        const Micros time = call == nullptr ? activity.time.start : call->time.start;
        const auto later = std::ranges::upper_bound(ranges, time, {}, &Interval::start);
        return later == ranges.begin() || std::prev(later)->end < time;
    });
}

} // namespace

void select(Trace& trace, const std::string& file, const ImportOptions& options) {
    std::vector<Activity>& activities = trace.activities;
    if (activities.empty())
        throw InputError(file, {},
                         trace.untimed > 0
                             ? "the profiler lost the time of every GPU op; record the trace again"
                             : "the trace has no GPU activity; record it with ProfilerActivity.CUDA, or with "
                               "'nsys profile --trace=cuda'");
    const Micros origin = activities.front().time.start;
    const Micros last = activities.back().time.start - origin;
    std::set<std::uint32_t> devices;
    for (const Activity& activity : activities) {
        devices.insert(activity.device);
        if (!(activity.time.end - origin < limits::time) || activity.bytes > limits::size)
            throw InputError(file, {}, "the trace holds an impossible time or size, so it is damaged; record it again");
    }
    if (devices.size() > limits::devices)
        throw InputError(file, {}, "the trace has too many devices, so it is damaged");

    if (!options.range.empty()) keep_range(trace, file, options.range);
    std::erase_if(activities, [&](const Activity& activity) {
        const Micros start = activity.time.start - origin;
        return start < options.from.value_or(0) || start > options.to.value_or(last) ||
               options.device.value_or(activity.device) != activity.device;
    });
    if (activities.empty())
        throw InputError(file, {},
                         fmt::format("no GPU op is in the selection; the trace's ops start within {}, on device {}",
                                     format_time(last), fmt::join(devices, " and ")));
}

} // namespace dovetail::traces
