#include <dovetail/importers/traces/threads.hpp>

#include <set>

namespace dovetail::traces {

namespace {

using ThreadId = std::pair<std::uint64_t, std::uint64_t>; // the process, and the profiler's id

struct Timetable {
    std::multiset<Micros> issues;
    std::map<Micros, Micros> holds; ///< the end by the start: the cost of a call, or a pageable copy
    std::map<Micros, Micros> waits; ///< likewise, for the GPU

    void merge(Timetable other) {
        issues.merge(other.issues);
        holds.merge(other.holds);
        waits.merge(other.waits);
    }
};

/// Those that may contain one of the issues.
auto around(const std::map<Micros, Micros>& intervals, const std::multiset<Micros>& issues) {
    auto first = intervals.lower_bound(*issues.begin());
    if (first != intervals.begin()) --first;
    return std::pair{first, intervals.upper_bound(*issues.rbegin())};
}

/// How much of a thread's time would be wrong if it also had to make these calls.
Micros conflict(const Timetable& thread, const std::multiset<Micros>& issues) {
    Micros time = 0;
    for (auto [hold, last] = around(thread.holds, issues); hold != last; ++hold)
        if (const auto issue = issues.lower_bound(hold->first); issue != issues.end())
            time += std::max(0.0, hold->second - *issue);
    for (auto [wait, last] = around(thread.waits, issues); wait != last; ++wait) {
        const Micros length = wait->second - wait->first;
        const auto issue = issues.upper_bound(wait->first + in_step * length);
        if (issue != issues.end() && *issue < wait->second - in_step * length) time += length;
    }
    return time;
}

/// Of the threads that issue ops.
std::map<ThreadId, Timetable> find_timetables(const Trace& trace) {
    constexpr Micros usual_call = 4; // a call that takes longer is mostly waiting
    std::map<ThreadId, Timetable> threads;
    for (const Activity& op : trace.activities) {
        const Call* call = trace.call_of(op);
        if (call == nullptr) continue;
        Timetable& thread = threads[{process_of(op.correlation), call->thread}];
        thread.issues.insert(call->time.start);
        thread.holds[call->time.start] =
            op.pageable ? op.time.end : std::min(call->time.end, call->time.start + usual_call);
        if (op.is_copy() && call->time.end >= op.time.end) thread.waits[call->time.start] = call->time.end;
    }
    for (const auto& [correlation, call] : trace.calls)
        if (const auto thread = threads.find({process_of(correlation), call.thread});
            thread != threads.end() && call.kind == CallKind::sync)
            thread->second.waits[call.time.start] = call.time.end;
    return threads;
}

/// Gives each thread the first number whose threads it does not get in the way of. Returns how many there are.
std::uint32_t share_numbers(const std::map<ThreadId, Timetable>& threads, Micros negligible, bool across_processes,
                            std::map<ThreadId, std::uint32_t>& numbers) {
    std::vector<std::pair<std::uint64_t, Timetable>> groups; // with the process
    for (const auto& thread : threads) {
        const auto group = std::ranges::find_if(groups, [&](const auto& other) {
            return (across_processes || other.first == thread.first.first) &&
                   conflict(other.second, thread.second.issues) + conflict(thread.second, other.second.issues) <=
                       negligible;
        });
        numbers[thread.first] = static_cast<std::uint32_t>(group - groups.begin());
        if (group == groups.end())
            groups.emplace_back(thread.first.first, thread.second);
        else
            group->second.merge(thread.second);
    }
    return std::max<std::uint32_t>(1, static_cast<std::uint32_t>(groups.size()));
}

} // namespace

void number_threads(Trace& trace) {
    const std::map<ThreadId, Timetable> threads = find_timetables(trace);
    const Micros negligible = 0.01 * trace.span().length();
    std::map<ThreadId, std::uint32_t> numbers;
    // One thread says most, with its syncs and the cost of its calls, so even processes share it if they can.
    if (share_numbers(threads, negligible, true, numbers) > 1)
        trace.threads = share_numbers(threads, negligible, false, numbers);

    std::set<std::uint64_t> processes;
    for (const Activity& op : trace.activities) processes.insert(process_of(op.stream));
    std::erase_if(trace.calls, [&](const auto& call) { return !processes.contains(process_of(call.first)); });
    for (auto& [correlation, call] : trace.calls) {
        // A thread without ops counts as its process's first, for which it may be waiting.
        auto number = numbers.find({process_of(correlation), call.thread});
        if (number == numbers.end()) {
            number = numbers.lower_bound({process_of(correlation), 0});
            if (trace.threads > 1 && call.kind == CallKind::sync) call.kind = CallKind::other;
        }
        call.thread = number == numbers.end() ? 0 : number->second;
    }

    // An op whose call was not recorded goes with its stream.
    std::map<std::pair<std::uint32_t, std::uint64_t>, std::uint64_t> of_stream;
    for (const Activity& op : trace.activities)
        if (const Call* call = trace.call_of(op)) of_stream.try_emplace({op.device, op.stream}, call->thread);
    for (Activity& op : trace.activities) {
        const Call* call = trace.call_of(op);
        op.thread = static_cast<std::uint32_t>(call != nullptr ? call->thread : of_stream[{op.device, op.stream}]);
    }
}

} // namespace dovetail::traces
