#include <dovetail/importers/traces/cards.hpp>
#include <dovetail/importers/traces/issue_order.hpp>
#include <dovetail/importers/traces/link_fit.hpp>
#include <dovetail/importers/traces/profile.hpp>
#include <dovetail/model/costs.hpp>
#include <dovetail/model/measurement.hpp>
#include <dovetail/workloads/load.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <set>
#include <utility>

namespace dovetail::traces {

namespace {

using Activities = std::vector<Activity>;

/// Calls visit(op, those that still run as it starts) for the ops that `wanted` accepts, device by device.
template <class Wanted, class Visit>
void sweep(const Activities& activities, const Wanted& wanted, const Visit& visit) {
    std::map<std::uint32_t, std::vector<std::size_t>> running;
    for (std::size_t at = 0; at < activities.size(); ++at) {
        if (!wanted(activities[at])) continue;
        std::vector<std::size_t>& others = running[activities[at].device];
        std::erase_if(others, [&](std::size_t other) {
            return activities[other].time.end <= activities[at].time.start ||
                   activities[other].stream == activities[at].stream;
        });
        visit(at, others);
        others.push_back(at);
    }
}

std::vector<Micros> opposed_times(const Activities& activities) {
    std::vector<Micros> opposed(activities.size());
    sweep(activities, std::mem_fn(&Activity::is_copy), [&](std::size_t at, const std::vector<std::size_t>& others) {
        for (const std::size_t other : others) {
            if (activities[other].kind == activities[at].kind) continue;
            const Micros both =
                std::min(activities[at].time.end, activities[other].time.end) - activities[at].time.start;
            for (const std::size_t copy : {at, other})
                opposed[copy] = std::min(opposed[copy] + both, activities[copy].time.length());
        }
    });
    return opposed;
}

bool fills_device(const Trace& trace, const Activity& activity) {
    return activity.kind == OpKind::kernel && trace.share_of(activity) == 1;
}

/// Kernels that each fill the device and yet overlap take turns on it, so each gets its part of the time they share.
/// So do copies on one link.
std::vector<Micros> times_alone(const Trace& trace) {
    std::vector<Micros> times;
    std::vector<std::tuple<std::uint32_t, OpKind, Micros, std::size_t>> edges;
    for (const Activity& activity : trace.activities) {
        if (fills_device(trace, activity) || activity.is_copy())
            for (const Micros time : {activity.time.start, activity.time.end})
                edges.emplace_back(activity.device, activity.kind, time, times.size());
        times.push_back(activity.time.length());
    }
    std::ranges::sort(edges);
    std::set<std::size_t> running;
    Micros since = 0;
    for (const auto& [device, kind, time, op] : edges) {
        for (const std::size_t other : running)
            times[other] -= (time - since) * (1 - 1 / static_cast<double>(running.size()));
        if (running.erase(op) == 0) running.insert(op);
        since = time;
    }
    return times;
}

/// Shares shrink until what ran side by side fits, with the kernels that take turns counted once.
std::vector<double> find_shares(const Trace& trace) {
    std::vector<double> shares;
    shares.reserve(trace.activities.size());
    for (const Activity& activity : trace.activities) shares.push_back(trace.share_of(activity));
    std::vector<double> crowding(shares.size(), 1);
    sweep(trace.activities, std::not_fn(&Activity::is_copy),
          [&](std::size_t at, const std::vector<std::size_t>& others) {
              double total = shares[at];
              bool has_full = fills_device(trace, trace.activities[at]);
              for (const std::size_t other : others)
                  if (!fills_device(trace, trace.activities[other]) || !std::exchange(has_full, true))
                      total += shares[other];
              crowding[at] = std::max(crowding[at], total);
              for (const std::size_t other : others) crowding[other] = std::max(crowding[other], total);
          });
    for (std::size_t at = 0; at < shares.size(); ++at)
        shares[at] = std::max(1.0, std::floor(1000 * shares[at] / crowding[at])) / 1000;
    return shares;
}

Overheads fit_overheads(const Trace& trace) {
    std::vector<Micros> calls, gaps, hand_overs;
    std::map<std::pair<std::uint32_t, std::uint64_t>, const Activity*> last;
    bool has_graphs = false;
    for (const Activity& activity : trace.activities) {
        if (const Call* call = trace.call_of(activity)) calls.push_back(call->time.length());
        const Activity* before = std::exchange(last[{activity.device, activity.stream}], &activity);
        if (before == nullptr) continue;
        has_graphs |= activity.correlation == before->correlation;
        const Micros gap = std::max(0.0, activity.time.start - before->time.end);
        if (gap > back_to_back || (activity.is_copy() && before->kind == activity.kind)) continue;
        (activity.is_copy() || before->is_copy() ? hand_overs : gaps).push_back(gap);
    }
    const auto median = [](const std::vector<Micros>& times, Micros otherwise) {
        return times.empty() ? otherwise : quantile(times, 0.5);
    };
    // The quickest calls are the fixed cost. All that the host takes beyond it becomes host ops.
    const Micros call = calls.empty() || has_graphs || trace.threads > 1 ? 0 : std::min(quantile(calls, 0.05), 10.0);
    return {.kernel_call = call,
            .copy_call = call,
            .start = 1,
            .hand_over = median(hand_overs, 4),
            .kernel_gap = median(gaps, 1)};
}

/// The simulator puts its own gap between two ops of a stream, and none between two copies on a link. So an op that
/// had no gap before it gives up that time, and a copy takes on the time for which its link made it wait.
void allow_for_gaps(const Trace& trace, const Overheads& overheads, std::vector<Micros>& times) {
    std::map<std::pair<std::uint32_t, std::uint64_t>, const Activity*> last_on_stream;
    std::map<std::pair<std::uint32_t, OpKind>, Micros> link_ends;
    for (std::size_t at = 0; at < times.size(); ++at) {
        const Activity& op = trace.activities[at];
        Micros ready = -never;
        if (const Activity* before = std::exchange(last_on_stream[{op.device, op.stream}], &op)) {
            const Micros gap = !op.is_copy() && !before->is_copy() ? overheads.kernel_gap
                               : op.kind == before->kind           ? 0
                                                                   : overheads.hand_over;
            ready = before->time.end + gap;
            if (op.time.start == before->time.end && !op.is_copy()) times[at] = std::max(0.0, times[at] - gap);
        }
        if (!op.is_copy()) continue;
        if (const Call* call = trace.call_of(op))
            ready = std::max(ready, call->time.start + overheads.copy_call + overheads.start);
        Micros& link_end = link_ends.try_emplace({op.device, op.kind}, -never).first->second;
        if (!op.pageable && op.time.start - link_end < reaction)
            times[at] += std::max(0.0, op.time.start - std::max(link_end, ready));
        link_end = std::max(link_end, op.time.end);
    }
}

/// `gpu` is empty if the card is not known.
std::string note_of_guess(OpKind kind, const Link& fitted, const Link& usual, const std::string& gpu) {
    const std::string rate = fmt::format("{:.0f} GB/s is taken for them", fitted.bandwidth / 1e3);
    return fmt::format("the trace has no large pinned {}, so {}", kind == OpKind::h2d ? "uploads" : "downloads",
                       fitted.bandwidth > usual.bandwidth ? rate + ", as its other copies reach"
                       : gpu.empty()                      ? "an H100's " + rate
                                                          : fmt::format("{}, as is usual for its {}", rate, gpu));
}

void fit_links(const Trace& trace, const std::string& gpu, Profile& profile) {
    const std::optional<std::string> alike = machine_with_link_of(gpu);
    const Machine usual = load_machine(alike.value_or("h100"));
    const std::vector<Micros> opposed = opposed_times(trace.activities);
    profile.copy_times.resize(opposed.size());
    for (const OpKind kind : {OpKind::h2d, OpKind::d2h}) {
        std::vector<TimedCopy> copies;
        for (std::size_t at = 0; at < opposed.size(); ++at)
            if (const Activity& copy = trace.activities[at]; copy.kind == kind && copy.bytes && !copy.on_demand)
                copies.push_back({*copy.bytes, copy.pageable, profile.times[at], opposed[at]});
        const Step direction{.kind = kind};
        const Link& known = *usual.find_link(direction.from(), direction.to());
        Link fitted{.bandwidth = known.bandwidth, .latency = known.latency};
        const auto uses_link = [&](const Activity& op) { return op.kind == kind && !op.on_demand; };
        if (!fit_link(fitted, copies, trace.span().length()) && std::ranges::any_of(trace.activities, uses_link))
            profile.notes.push_back(note_of_guess(kind, fitted, known, alike ? gpu : ""));
        if (trace.threads > 1) fitted.pageable.clear(); // with a curve, such a copy would hold every thread
        for (Link& link : profile.machine.links) {
            if ((kind == OpKind::h2d) != (link.from == host_device)) continue;
            std::tie(fitted.from, fitted.to) = std::pair{link.from, link.to};
            link = fitted;
        }
        for (std::size_t at = 0; at < opposed.size(); ++at)
            if (const Activity& copy = trace.activities[at]; copy.kind == kind)
                profile.copy_times[at] =
                    (1 - fitted.duplex) * opposed[at] +
                    copy_time(fitted, copy.bytes.value_or(0), copy.pageable ? HostMemory::pageable : HostMemory::pinned,
                              Route::direct);
    }
}

} // namespace

Profile fit_profile(const Trace& trace, std::size_t devices, const std::string& gpu) {
    Profile profile{.machine = textbook_machine(devices), .shares = find_shares(trace), .times = times_alone(trace)};
    Machine& machine = profile.machine;
    machine.name = "traced";
    machine.description = "Fitted to the trace" + (gpu.empty() ? "" : " of " + gpu);
    machine.sticky_engines = true;
    machine.streams = fit_overheads(trace);
    for (Device& device : machine.devices) device.concurrent_kernels = true;
    machine.devices[host_device].concurrent_kernels = trace.threads > 1;
    allow_for_gaps(trace, machine.streams, profile.times);
    fit_links(trace, gpu, profile);
    return profile;
}

} // namespace dovetail::traces
