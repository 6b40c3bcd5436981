#include <dovetail/importers/numbers.hpp>
#include <dovetail/importers/traces/page_faults.hpp>
#include <dovetail/importers/traces/profile.hpp>
#include <dovetail/importers/traces/program.hpp>
#include <dovetail/importers/traces/repair.hpp>
#include <dovetail/importers/traces/selection.hpp>
#include <dovetail/importers/traces/threads.hpp>
#include <dovetail/importers/workload_builder.hpp>
#include <dovetail/model/figures.hpp>
#include <dovetail/model/plan.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace dovetail::traces {

namespace {

constexpr std::array assumptions{
    "Uploads could have been issued earlier, into device memory that is free by then.",
    "Every other op needs all that came before it on its stream, and what it waited for on other streams.",
    "Kernels and the host's own work take as long in any order."};

std::size_t number_devices_densely(Trace& trace) {
    std::map<std::uint32_t, std::uint32_t> numbers;
    for (const Activity& activity : trace.activities) numbers[activity.device] = 0;
    std::uint32_t next = 0;
    for (auto& [device, number] : numbers) number = next++;
    for (Activity& activity : trace.activities) activity.device = numbers[activity.device];
    std::erase_if(trace.waits, [&](const auto& wait) { return !numbers.contains(wait.second.device); });
    for (auto& [call, wait] : trace.waits) wait.device = numbers[wait.device];
    return next;
}

/// The three decimals of a written trace, so that the file gives exactly the predictions of the trace itself.
Micros to_nanoseconds(Micros time) {
    return importing::parse_number(fmt::format("{:.3f}", std::max(0.0, time))).value_or(time);
}

/// Makes an op of each statement, in order, so that a statement's number is its op's id.
class OpMaker {
public:
    OpMaker(const Trace& trace, const Profile& profile, Micros span, importing::WorkloadBuilder& builder)
        : trace_(trace), profile_(profile), span_(span),
          origin_(trace.activities.front().time.start - profile.machine.streams.kernel_call -
                  profile.machine.streams.start),
          builder_(builder) {}

    void add(const Statement& statement) {
        const std::string base = base_name(statement);
        Op op{.name = fmt::format("{}.{}", base, ++counts_[base]), .kind = statement.kind};
        for (const std::size_t earlier : statement.after) op.after.push_back(static_cast<OpId>(earlier));
        op.recorded = {to_nanoseconds(statement.time.start - origin_), to_nanoseconds(statement.time.end - origin_)};
        if (op.kind == OpKind::host) op.time = to_nanoseconds(statement.time.length());
        if (op.kind == OpKind::sync) op.source = trace_.sites.of_sync(statement.time.end);
        if (!runs_on_host_thread(op.kind)) describe_device_work(statement, op);
        if (op.kind == OpKind::host && trace_.threads > 1) put_on_own_thread(statement, op);
        builder_.add(std::move(op));
    }

private:
    std::string base_name(const Statement& statement) const {
        if (statement.kind == OpKind::host && trace_.threads > 1) return fmt::format("thread{}", statement.stream);
        if (statement.kind == OpKind::kernel) return trace_.activities[statement.activity].name;
        const bool is_fault = !runs_on_host_thread(statement.kind) && trace_.activities[statement.activity].on_demand;
        return std::string(is_fault ? "page-faults" : name_of(statement.kind));
    }

    /// A kernel on the host holds up only its own stream.
    void put_on_own_thread(const Statement& statement, Op& op) const {
        op.kind = OpKind::kernel;
        op.device = "host";
        op.stream = StreamId{statement.stream};
        op.share = 1.0 / std::bit_ceil(trace_.threads);
    }

    void describe_device_work(const Statement& statement, Op& op) const {
        const Activity& activity = trace_.activities[statement.activity];
        op.stream = StreamId{statement.stream};
        op.source = trace_.sites.of_call(activity.correlation);
        if (profile_.machine.devices.size() > 2) op.device = fmt::format("gpu{}", activity.device);
        op.time = to_nanoseconds(profile_.times[statement.activity]);
        if (activity.is_copy()) return describe_copy(statement, op);
        op.share = profile_.shares[statement.activity];
        if (op.kind != OpKind::kernel) op.bytes = std::max<Bytes>(activity.bytes.value_or(1), 1);
        if (op.kind == OpKind::memset) op.args.push_back({"value", 0});
    }

    /// A copy is left to the machine, so that another link changes it, unless the machine's time is far from its own.
    void describe_copy(const Statement& statement, Op& op) const {
        const Activity& copy = trace_.activities[statement.activity];
        const Step direction{.kind = copy.kind};
        const double moved =
            copy.time.length() * profile_.machine.find_link(direction.from(), direction.to())->bandwidth;
        op.bytes = std::max<Bytes>(copy.bytes ? *copy.bytes : builder_.checked_size(std::floor(moved), {}), 1);
        if (copy.pageable) op.memory = HostMemory::pageable;
        const Micros time = profile_.times[statement.activity];
        const Micros miss = std::abs(profile_.copy_times[statement.activity] - time);
        const bool has_no_rate = !copy.bytes || copy.on_demand || (copy.pageable && trace_.threads > 1);
        const bool keeps_time = has_no_rate || (miss > 0.1 * time && miss > 0.002 * span_);
        if (!keeps_time) op.time.reset();
    }

    const Trace& trace_;
    const Profile& profile_;
    Micros span_;
    Micros origin_;
    importing::WorkloadBuilder& builder_;
    std::unordered_map<std::string, std::size_t> counts_;
};

/// The seven digits of a written machine, for the same reason as to_nanoseconds().
Machine with_written_precision(Machine machine, const std::string& file) {
    const auto shorten = [](double& figure) {
        figure = importing::parse_number(fmt::format("{:.7g}", figure)).value_or(figure);
    };
    for (const auto& figure : overhead_figures()) shorten(machine.streams.*figure.value);
    for (Link& link : machine.links) {
        if (link.bandwidth < importing::least_bandwidth || !std::isfinite(link.bandwidth))
            throw InputError(file, {}, "the trace holds an impossible copy, so it is damaged; record it again");
        for (const auto& figure : link_figures()) shorten(link.*figure.value);
        for (CurvePoint& point : link.pageable) shorten(point.time);
    }
    return machine;
}

} // namespace

Imported to_workload(Trace trace, const std::string& file, const ImportOptions& options) {
    repair(trace);
    select(trace, file, options);
    note_page_faults(trace);
    number_threads(trace);
    const std::string gpu = trace.gpus[trace.activities.front().device];
    const Profile profile = fit_profile(trace, number_devices_densely(trace), gpu);
    const std::vector<Activity>& activities = trace.activities;
    const Micros span = trace.span().length();
    const auto count = [&](OpKind kind) { return std::ranges::count(activities, kind, &Activity::kind); };

    Imported result{.notes = trace.notes, .style = {.is_trace = true}};
    result.notes.insert(result.notes.end(), profile.notes.begin(), profile.notes.end());
    if (trace.threads > 1)
        result.notes.push_back(
            fmt::format("the trace has {} threads that issue ops side by side, so the work of each is "
                        "a stream of kernels on the host, and its syncs are edges",
                        trace.threads));
    if (std::ranges::any_of(activities, [](const Activity& op) { return op.is_copy() && !op.bytes; }))
        result.notes.emplace_back("the trace gives no sizes for some copies, so those are estimated from their times");
    result.file.description = fmt::format("A trace of {} kernels, {} uploads and {} downloads over {:.3f} ms",
                                          count(OpKind::kernel), count(OpKind::h2d), count(OpKind::d2h), span / 1000);
    result.file.assumptions.assign(assumptions.begin(), assumptions.end());
    for (const std::string& note : result.notes) // each starts with "the"
        result.file.assumptions.push_back(fmt::format("T{}.", note.substr(1)));
    result.file.machine = with_written_precision(profile.machine, file);

    importing::WorkloadBuilder builder(file);
    OpMaker maker(trace, profile, span, builder);
    for (const Statement& statement : reconstruct(trace, profile.machine.streams)) maker.add(statement);
    result.file.workload = builder.take();
    return result;
}

} // namespace dovetail::traces
