#include <dovetail/importers/traces/trace.hpp>

namespace dovetail::traces {

void Trace::add(Activity activity) {
    if (activity.time.end == 0 || activity.time.end < activity.time.start)
        ++untimed;
    else
        activities.push_back(std::move(activity));
}

void Trace::sort_by_start() {
    std::ranges::stable_sort(activities, {}, [](const Activity& activity) { return activity.time.start; });
}

Interval Trace::span() const {
    const auto last = std::ranges::max_element(activities, {}, [](const Activity& op) { return op.time.end; });
    return {activities.front().time.start, last->time.end};
}

const Call* Trace::call_of(const Activity& activity) const {
    const auto found = calls.find(activity.correlation);
    return found == calls.end() ? nullptr : &found->second;
}

} // namespace dovetail::traces
