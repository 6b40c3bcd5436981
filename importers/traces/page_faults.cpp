#include <dovetail/importers/traces/page_faults.hpp>

#include <fmt/format.h>

namespace dovetail::traces {

namespace {

struct FaultingKernel {
    Activity* kernel = nullptr;
    Micros served_until = 0; ///< migrations may overlap, and the kernel waits for them once
    std::map<OpKind, std::pair<Micros, Bytes>> waits;

    void wait_for(const Activity& migration) {
        const Micros from = std::max(served_until, migration.time.start);
        served_until = std::max(from, std::min(migration.time.end, kernel->time.end));
        waits[migration.kind].first += served_until - from;
        waits[migration.kind].second += migration.bytes.value_or(0);
    }

    void split(std::vector<Activity>& copies) const {
        for (const auto& [kind, wait] : waits) {
            const Interval time{kernel->time.start, std::min(kernel->time.start + wait.first, kernel->time.end)};
            Activity& copy =
                copies.emplace_back(Activity{kind, "", time, kernel->device, kernel->stream, kernel->correlation});
            if (wait.second > 0) copy.bytes = wait.second;
            copy.on_demand = true;
            kernel->time.start = time.end;
        }
    }
};

} // namespace

void split_off_page_faults(Trace& trace) {
    if (std::ranges::none_of(trace.activities, &Activity::on_demand)) return;
    std::vector<Activity> result;
    // By device and process. The last of them that still runs is taken to have caused a fault.
    std::map<std::pair<std::uint32_t, std::uint64_t>, std::vector<FaultingKernel>> started;
    for (Activity& op : trace.activities) {
        if (op.kind != OpKind::kernel && !op.on_demand) continue;
        std::vector<FaultingKernel>& kernels = started[{op.device, process_of(op.stream)}];
        for (; !kernels.empty() && kernels.back().kernel->time.end <= op.time.start; kernels.pop_back())
            kernels.back().split(result);
        if (op.kind == OpKind::kernel)
            kernels.push_back({&op, op.time.start});
        else if (kernels.empty())
            op.on_demand = false; // no kernel waits for it
        else
            kernels.back().wait_for(op);
    }
    for (const auto& [place, kernels] : started)
        for (const FaultingKernel& kernel : kernels) kernel.split(result);
    for (Activity& op : trace.activities)
        if (!op.on_demand) result.push_back(std::move(op));
    trace.activities = std::move(result);
    trace.sort_by_start();
}

void note_page_faults(Trace& trace) {
    Micros waited = 0;
    std::size_t kernels = 0;
    for (const Activity& op : trace.activities) {
        if (!op.on_demand) continue;
        waited += op.time.length();
        if (op.kind == OpKind::h2d) ++kernels;
    }
    if (waited == 0) return;
    trace.notes.push_back(
        fmt::format("the {} {} for page faults; prefetch the managed memory with cudaMemPrefetchAsync",
                    kernels == 1 ? "kernel waits" : "kernels wait", format_time(waited)));
}

} // namespace dovetail::traces
