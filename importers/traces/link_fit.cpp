#include <dovetail/importers/traces/link_fit.hpp>
#include <dovetail/model/measurement.hpp>

#include <bit>

namespace dovetail::traces {

namespace {

constexpr Bytes large_copy = 256 * KiB;

/// Totals are fitted, not medians, so that the errors cancel.
struct Total {
    double bytes = 0;
    Micros time = 0;
    Micros opposed = 0;
    double count = 0;

    void add(const TimedCopy& copy) {
        *this = {bytes + static_cast<double>(copy.bytes), time + copy.time, opposed + copy.opposed, count + 1};
    }
    double mean_bytes() const { return bytes / count; }
    Micros mean_time() const { return time / count; }
};

Curve fit_pageable(const std::vector<TimedCopy>& copies) {
    std::map<int, Total> totals; // by the size's power of two
    for (const TimedCopy& copy : copies)
        if (copy.pageable) totals[static_cast<int>(std::bit_width(copy.bytes))].add(copy);
    Curve curve;
    for (const auto& [power, total] : totals)
        curve.push_back(
            {std::max<Bytes>(static_cast<Bytes>(total.mean_bytes()), power == 0 ? 1 : 2), total.mean_time()});
    const auto same_size = [](const CurvePoint& a, const CurvePoint& b) { return a.size == b.size; };
    curve.erase(std::unique(curve.begin(), curve.end(), same_size), curve.end());
    return curve;
}

/// The pinned ones, without those that something stalled: such a copy keeps a time of its own.
std::vector<TimedCopy> short_copies(std::vector<TimedCopy> copies, Micros span) {
    std::erase_if(copies, [](const TimedCopy& copy) { return copy.pageable || copy.bytes >= large_copy; });
    if (copies.empty()) return copies;
    std::vector<Micros> times;
    times.reserve(copies.size());
    for (const TimedCopy& copy : copies) times.push_back(copy.time);
    const Micros stalled = std::max(10 * quantile(times, 0.5), 0.004 * span);
    std::erase_if(copies, [&](const TimedCopy& copy) { return copy.time > stalled; });
    return copies;
}

/// The slope of the line through two groups of copies; 0 if their sizes are too close to tell.
BytesPerMicro rate_between(const Total& smaller, const Total& larger) {
    if (smaller.count == 0 || larger.count == 0) return 0;
    const double more_bytes = larger.mean_bytes() - smaller.mean_bytes();
    const Micros more_time = larger.mean_time() - smaller.mean_time();
    const bool is_clear =
        more_bytes > std::max(32.0 * KiB, larger.mean_bytes() / 3) && more_time > larger.mean_time() / 4;
    // A line that would give a negative latency goes through zero instead.
    return is_clear ? std::max(more_bytes / more_time, larger.bytes / larger.time) : 0;
}

} // namespace

bool fit_link(Link& link, const std::vector<TimedCopy>& copies, Micros span) {
    Total tiny, alone, large, all_short, shorter, longer;
    for (const TimedCopy& copy : copies) {
        if (copy.bytes <= 4 * KiB) tiny.add(copy);
        if (copy.pageable || copy.bytes < large_copy) continue;
        large.add(copy);
        if (copy.opposed < 0.1 * copy.time) alone.add(copy);
    }
    const std::vector<TimedCopy> short_ones = short_copies(copies, span);
    for (const TimedCopy& copy : short_ones) all_short.add(copy);
    for (const TimedCopy& copy : short_ones)
        (static_cast<double>(copy.bytes) > all_short.mean_bytes() ? longer : shorter).add(copy);
    link.pageable = fit_pageable(copies);

    if (tiny.count > 0) link.latency = std::min(link.latency, tiny.mean_time());
    const Total& basis = alone.count > 0 ? alone : large;
    BytesPerMicro rate = basis.time > 0 ? rate_between(all_short, basis) : rate_between(shorter, longer);
    if (rate == 0 && basis.time > 0)
        rate = basis.bytes / std::max(basis.time - basis.count * link.latency, basis.time / 2);
    if (rate > 0) {
        link.bandwidth = rate;
    } else { // the link is no slower than what went over it
        if (all_short.time > 0) link.bandwidth = std::max(link.bandwidth, all_short.bytes / all_short.time);
        for (const CurvePoint& point : link.pageable)
            if (point.size >= large_copy && point.time > 0)
                link.bandwidth = std::max(link.bandwidth, static_cast<double>(point.size) / point.time);
    }
    if (all_short.count > 0)
        link.latency = std::max(0.0, all_short.mean_time() - all_short.mean_bytes() / link.bandwidth);
    if (large.opposed > 0) {
        const Micros lost = large.time - large.count * link.latency - large.bytes / link.bandwidth;
        link.duplex = std::clamp(1 - lost / large.opposed, 0.3, 1.0);
    }
    return rate > 0;
}

} // namespace dovetail::traces
