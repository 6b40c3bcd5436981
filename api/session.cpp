#include "session.hpp"

#include "compression.hpp"
#include "disk_use.hpp"
#include "judge.hpp"
#include "launch_choice.hpp"
#include "planning.hpp"
#include "profile_cache.hpp"
#include "saved_plan.hpp"
#include "version.hpp"

#include <dovetail/kernels/user.hpp>
#include <dovetail/model/disk.hpp>
#include <dovetail/model/explain.hpp>
#include <dovetail/scheduler/spec.hpp>
#include <dovetail/workloads/machine_settings.hpp>
#include <dovetail/workloads/plan_file.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace dovetail {

namespace {

Recording recording_of(const Workload& workload, const Machine& machine, std::vector<std::string> assumptions) {
    Recording recording{schedule(workload, machine, {.scheduler = "as-written"}), {}, std::move(assumptions)};
    recording.timeline = {recording.schedule.predicted.spans};
    for (const StepId id : recording.timeline.spans.ids()) {
        const OpId op = recording.schedule.plan.steps[id].op;
        if (op == no_id<OpId> || !workload.ops[op].recorded) continue;
        const auto [start, end] = workload.ops[op].recorded.value_or(std::pair(0.0, 0.0));
        recording.timeline.spans[id] = {start, end};
        recording.timeline.makespan = std::max(recording.timeline.makespan, end);
    }
    return recording;
}

/// One iteration on the file's own streams. Nothing if that cannot be planned, which another scheduler may survive.
std::optional<Schedule> schedule_as_written(const Workload& workload, const Machine& machine, ScheduleOptions options,
                                            const Result& result) {
    if (result.predicted() && result.schedule.plan.literal && options.iterations == 1) return result.schedule;
    options.scheduler = SchedulerSpec::as_written;
    options.iterations = 1;
    try {
        Schedule written = schedule(workload, machine, options);
        return is_for_another_machine(written) ? std::nullopt : std::optional(std::move(written));
    } catch (const InputError&) {
        return std::nullopt;
    }
}

/// Whether a kernel that takes only certain input overwrites it, as a factorisation in place does. Such input must be
/// put back between two iterations, so they cannot overlap.
bool uses_up_its_input(const Workload& workload, const KernelLibrary& kernels) {
    const auto overwrites_input = [&](const Access& access) {
        return access.mode == AccessMode::update && !workload.buffers[access.buffer].starts.empty();
    };
    return std::ranges::any_of(workload.ops, [&](const Op& op) {
        const auto kernel = kernels.find(op.kernel);
        return kernel != kernels.end() && kernel->second.condition_input &&
               std::ranges::any_of(op.accesses, overwrites_input);
    });
}

} // namespace

Session::Session(WorkloadFile file, PlanOptions options, Purpose purpose, Observer observer, Testbed* opened)
    : options_(std::move(options)), observer_(std::move(observer)), workload_(std::move(file.workload)),
      buffer_files_(std::move(file.buffer_files)),
      kernels_(kernels_with(file.kernels, cache_folder())), report_{.version = std::string(version()),
                                                                    .workload = workload_.name,
                                                                    .iterations = options_.schedule.iterations} {
    if (options_.machine) refuse_machine_settings(workload_.file, file.machine_settings);
    bind_kernels(workload_, kernels_);
    if (purpose == Purpose::measure) {
        testbed_ = opened != nullptr ? opened : &own_testbed_.emplace(options_.backend, options_.device, observer_);
        report_.hardware = testbed_->hardware();
    }
    options_.schedule.launch = testbed_ ? testbed_->launch() : backend_kind(options_.backend).launch;
    options_.schedule.progress = observer_.progress;
    if (uses_up_its_input(workload_, kernels_)) options_.schedule.overlap_iterations = false;

    choose_machine(std::move(file.machine));
    // A traced program's threads run side by side on any machine.
    if (std::ranges::any_of(workload_.ops,
                            [](const Op& op) { return op.recorded && op.device == "host" && op.share < 1; }))
        report_.machine.devices[host_device].concurrent_kernels = true;
    name_device_called_disk(workload_, report_.machine);
    ready_for_disk(testbed_, workload_, buffer_files_, options_);
    if (testbed_)
        refresh_disk(workload_, options_, testbed_->described_by(report_.machine), report_.machine);
    else if (report_.machine_source == MachineSource::cache || report_.machine_source == MachineSource::fallback)
        assume_disk(workload_, options_, observer_, report_.machine);
    if (std::ranges::any_of(workload_.ops, [](const Op& op) { return op.recorded.has_value(); })) {
        report_.recording = recording_of(workload_, report_.machine, std::move(file.assumptions));
        report_.recording->is_on_other_machine = options_.machine || !file.machine_settings.empty();
    }
    if (testbed_ == nullptr) return;
    testbed_->check(report_.machine);
    measure_stated_ratios(*testbed_, workload_, kernels_, buffer_files_, options_.schedule.seed, observer_);
    ready_for_packing(*testbed_, workload_, report_.machine);
}

const Workload& Session::workload(std::optional<HostMemory> memory) {
    if (!memory) return workload_;
    const auto held = observer_.hold_interrupts();
    if (!variants_.contains(*memory)) variants_[*memory] = with_host_memory(workload_, *memory);
    return variants_[*memory];
}

void Session::choose_machine(std::optional<Machine> from_workload) {
    auto choice = std::tie(report_.machine, report_.machine_source);
    if (options_.machine) {
        choice = std::pair(*options_.machine, MachineSource::option);
    } else if (from_workload) {
        choice = std::pair(std::move(*from_workload), MachineSource::workload);
    } else {
        choice = testbed_ ? testbed_->profile() : usual_machine(options_.backend, options_.device, observer_);
    }
}

void Session::complete() {
    add(chosen_plan());
    finish(true);
}

Bytes Session::usable(Bytes memory_limit) {
    if (memory_limit != unlimited_memory && workload_.buffers.empty() && !std::exchange(warned_of_limit_, true))
        observer_.warn(
            "the memory limit has no effect, since the workload has no buffers and bare copies hold no memory");
    return testbed_ ? testbed_->cap(memory_limit, report_.machine) : memory_limit;
}

/// The kernels come first, so that the link's figures are as fresh as they can be when the plans run.
void Session::refresh_for(std::optional<HostMemory> memory) {
    if (!testbed_ || !refreshed_.insert(memory).second) return;
    testbed_->time_kernels(workload(memory), kernels_, report_.machine, false);
    Machine machine = report_.machine;
    testbed_->refresh(workload(memory), machine);
    const auto held = observer_.hold_interrupts();
    report_.machine = std::move(machine);
}

Result Session::plan(const std::string& scheduler, Bytes memory_limit, std::optional<HostMemory> memory) {
    if (memory == HostMemory::pageable && report_.machine.find_link(host_device, first_device)->pageable.empty())
        observer_.warn(
            fmt::format("the machine '{}' has no figures for pageable uploads, so they are priced as pinned ones; "
                        "-m chooses another",
                        report_.machine.name));
    refresh_for(memory);
    ScheduleOptions options = options_.schedule;
    options.scheduler = scheduler;
    options.memory_limit = memory_limit;
    return {.scheduler = scheduler,
            .memory_limit = memory_limit,
            .host_memory = memory,
            .schedule =
                plan_with_best_launch(options_, testbed_, workload(memory), kernels_, report_.machine, options)};
}

Result Session::saved_plan(Bytes memory_limit) {
    Plan plan = load_plan(options_.plan_file, workload_);
    plan.host_memory_limit = std::min(plan.host_memory_limit, options_.schedule.host_memory_limit);
    if (testbed_) testbed_->limit_host_memory(plan.host_memory_limit);
    refresh_for({});
    if (options_.backend != automatic_backend) set_launch(plan, options_.schedule.launch);
    Testbed* const testbed = testbed_for_saved(options_, testbed_, plan);
    Result result{.schedule = assess_on(testbed, workload_, kernels_, report_.machine, plan, memory_limit)};
    result.scheduler = result.schedule.plan.scheduler;
    result.memory_limit = result.schedule.plan.memory_limit;
    if (is_for_another_machine(result.schedule))
        result.schedule.warnings.push_back(fmt::format(
            "the plan does not suit the machine '{}'; give -m the one that it was made for", report_.machine.name));
    review_saved_plan(plan, result.schedule, report_.machine, options_.schedule, "--iterations adds that");
    result.schedule.basis = "saved in " + options_.plan_file;
    return result;
}

Result Session::chosen_plan() {
    const Bytes limit = usable(options_.schedule.memory_limit);
    return options_.plan_file.empty() ? plan(options_.schedule.scheduler, limit) : saved_plan(limit);
}

void Session::add(Result result) {
    for (const std::string& warning : result.schedule.warnings) {
        const auto gave_it = [&](const Result& other) {
            return std::ranges::count(other.schedule.warnings, warning) > 0;
        };
        if (std::ranges::none_of(report_.results, gave_it)) observer_.warn(warning);
    }
    std::optional<Schedule> as_written;
    if (report_.results.empty() && !report_.recording && !report_.comparison && workload_.has_streams())
        as_written = schedule_as_written(workload_, report_.machine, options_.schedule, result);
    const auto held = observer_.hold_interrupts();
    if (as_written) report_.as_written = std::move(as_written);
    report_.results.push_back(std::move(result));
}

void Session::finish(bool trace) {
    if (testbed_) measure(trace);
    judge();
}

void Session::measure(bool trace) {
    RunOptions options{.seed = options_.schedule.seed, .trace = trace, .scratch = options_.scratch};
    if (!std::ranges::all_of(buffer_files_, &std::string::empty, &BufferFiles::load))
        options.give_input = [&](const HostBuffers& buffers) {
            for (const BufferFiles& files : buffer_files_)
                if (!files.load.empty() && !buffers[files.buffer].empty()) load_buffer(files, buffers[files.buffer]);
        };
    options.take_output = [&](const HostBuffers& buffers) {
        if (has_buffers_to_save()) return;
        if (buffers.files) files_to_publish_ = take_saved_files(*buffers.files, workload_, buffer_files_);
        for (const BufferFiles& files : buffer_files_)
            if (!files.save.empty() && !buffers[files.buffer].empty())
                results_to_save_.push_back({files.save, saved_form(files, buffers[files.buffer])});
    };
    // Results that share their host memory stand together, and are measured in turn.
    for (auto first = report_.results.begin(); first != report_.results.end();) {
        const auto differs = [&](const Result& other) { return other.host_memory != first->host_memory; };
        const std::span group(first, std::find_if(first, report_.results.end(), differs));
        auto measurements = testbed_->measure(workload(first->host_memory), kernels_, report_.machine, group, options);
        const auto held = observer_.hold_interrupts();
        for (std::optional<Measurement>& measurement : measurements) (first++)->measurement = std::move(measurement);
    }
}

void Session::judge() {
    {
        const auto held = observer_.hold_interrupts();
        rank(report_.results);
    }
    const Result& best = report_.results.front();
    if (!best.ranked()) return;
    Verdict verdict = verdict_on(report_, workload(best.host_memory), options_);
    const auto held = observer_.hold_interrupts();
    report_.verdict = std::move(verdict);
}

void Session::save_buffers() {
    if (!has_buffers_to_save()) return warn_of_unsaved_buffers("no run gave the right data");
    write_files(results_to_save_);
    for (const FileContents& file : results_to_save_) report_.saved.push_back(file.path);
    for (const PendingOutput& output : files_to_publish_) {
        output.publish();
        report_.saved.push_back(output.place.path);
    }
}

void Session::warn_of_unsaved_buffers(std::string_view cause) const {
    if (testbed_ && !std::ranges::all_of(buffer_files_, &std::string::empty, &BufferFiles::save))
        observer_.warn(fmt::format("no buffer is saved, since {}", cause));
}

Report check(Session& session) {
    session.add(session.chosen_plan());
    return session.take_report();
}

} // namespace dovetail
