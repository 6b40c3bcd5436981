#include <dovetail/model/costs.hpp>
#include <dovetail/model/disk.hpp>
#include <dovetail/model/lost_order.hpp>
#include <dovetail/model/packing.hpp>
#include <dovetail/model/prediction_range.hpp>
#include <dovetail/model/resolution.hpp>
#include <dovetail/model/simulate.hpp>
#include <dovetail/scheduler/bounds/lower_bound.hpp>
#include <dovetail/scheduler/lowering/literal.hpp>
#include <dovetail/scheduler/lowering/lowering.hpp>
#include <dovetail/scheduler/movement/capacity.hpp>
#include <dovetail/scheduler/movement/refill.hpp>
#include <dovetail/scheduler/packing/checks.hpp>
#include <dovetail/scheduler/packing/packing_search.hpp>
#include <dovetail/scheduler/pinning.hpp>
#include <dovetail/scheduler/policies/policies.hpp>
#include <dovetail/scheduler/problem/divide.hpp>
#include <dovetail/scheduler/scheduler.hpp>
#include <dovetail/scheduler/search/automatic.hpp>
#include <dovetail/scheduler/search/heartbeat.hpp>
#include <dovetail/scheduler/search/tolerance.hpp>
#include <dovetail/scheduler/spec.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

namespace dovetail {

namespace {

/// The lowering relies on what a caller's policy answers.
void check_arrangement(const Problem& problem, const Arrangement& arrangement, std::string_view name) {
    if (arrangement.order.size() != problem.size() || arrangement.devices.size() != problem.size() ||
        arrangement.streams.lanes == 0)
        throw InputError(fmt::format("scheduler '{}' must give each op one place in the order and one device", name));
    IdVector<OpId, bool> seen(problem.size(), false);
    for (const OpId op : arrangement.order) {
        if (!seen.has(op) || seen[op]) throw InputError(fmt::format("scheduler '{}' must list each op once", name));
        const Op& named = problem.workload().ops[op];
        for (const Edge& edge : problem.dependencies().into(op))
            if (!seen[edge.from])
                throw InputError(fmt::format("scheduler '{}' put '{}' before '{}', which it depends on", name,
                                             named.name, problem.workload().ops[edge.from].name));
        if (std::ranges::count(problem.placements(op), arrangement.devices[op], &Placement::device) == 0)
            throw InputError(fmt::format("scheduler '{}' put '{}' on a device where it cannot run", name, named.name));
        seen[op] = true;
    }
}

/// The built-in policies, and then the caller's with their answers checked.
std::vector<Policy> all_policies(const std::vector<Policy>& own) {
    std::vector<Policy> policies = policies::table();
    // Release 0.1.0 had no such schedulers, so a program may have given the names to its own.
    for (const std::string_view newer_name : {"breadth-first", "mct", "olb", "sufferage", "gdl", "dmda", "darts"})
        if (std::ranges::count(own, newer_name, &Policy::name) > 0)
            policies.erase(std::ranges::find(policies, newer_name, &Policy::name));
    for (const Policy& policy : own) {
        if (policy.name == SchedulerSpec::automatic || policy.name == SchedulerSpec::as_written ||
            std::ranges::count(policies, policy.name, &Policy::name) > 0)
            throw InputError(fmt::format("there already is a scheduler named '{}'", policy.name));
        policies.emplace_back(policy).arrange = [&policy](const Problem& problem, const PolicyOptions& options) {
            Arrangement arrangement = policy.arrange(problem, options);
            check_arrangement(problem, arrangement, policy.name);
            return arrangement;
        };
    }
    return policies;
}

Workload with_costs(Workload workload, const Machine& machine, const ScheduleOptions& options) {
    for (Op& op : workload.ops) {
        std::vector<DeviceTime> times;
        bool replaced = false;
        for (const DeviceId device : allowed_devices(workload, machine, op)) {
            const std::optional<Micros> time = options.cost(op, machine.devices[device]);
            if (time && !(*time >= 0 && std::isfinite(*time)))
                workload.reject(op, "was given a negative or infinite time by the cost function");
            replaced |= time.has_value();
            times.push_back({machine.devices[device].name, time ? *time : op_cost(workload, op, machine, device).time});
        }
        if (replaced) op.device_times = std::move(times);
    }
    return workload;
}

void judge(Schedule& result, const Machine& machine) {
    result.findings = verify(*result.workload, machine, result.plan);
    if (std::ranges::count(result.findings, Fault::malformed, &Finding::fault) > 0) return;
    result.predicted = simulate(*result.workload, machine, result.plan);
    if (result.plan.overlaps) result.period = simulate_iteration(*result.workload, machine, result.plan);
    result.range = predict_range(*result.workload, machine, result.plan, result.time());
}

/// A buffer that the application refills on a device has only its one place there, and so has one that
/// goes between a file and the host's memory, or into a file.
bool may_overlap(const Workload& workload, const ScheduleOptions& options) {
    return options.overlap_iterations && options.iterations > 1 && options.launch == Launch::streams &&
           std::ranges::none_of(workload.buffers, [&](const Buffer& buffer) {
               const bool has_one_place = (!buffer.starts.empty() && buffer.starts != "host") ||
                                          (is_file_backed(buffer) && buffer.ends == "host");
               return buffer.changes && has_one_place;
           });
}

ChosenPlan plan_from(const Problem& problem, const Arrangement& arrangement) {
    return {make_plan(problem, lower(problem, arrangement)), arrangement.basis, arrangement.proved};
}

/// One call of schedule(), up to the plan and its bound.
class Request {
public:
    Request(std::shared_ptr<const Workload> workload, const Machine& machine, const ScheduleOptions& options)
        : workload_(std::move(workload)), machine_(machine), options_(options),
          policies_(all_policies(options.policies)),
          spec_(options.scheduler, policies_, options.seed), conditions_{options.launch, options.memory_limit,
                                                                         options.iterations, spec_.uses_cpu(),
                                                                         spec_.uses_gpu()} {
        conditions_.overlap = may_overlap(*workload_, options);
        conditions_.host_memory_limit = options.host_memory_limit;
        conditions_.may_spill = options.may_spill;
        if (options.cost) workload_ = std::make_shared<const Workload>(with_costs(*workload_, machine, options));
    }

    Schedule answer() {
        if (spec_.is_as_written() && workload_->has_streams()) return as_written();
        if (!spec_.is_automatic()) return in_given_chunks();
        Schedule result = search();
        if (conditions_.overlap && may_gain_from_planning_alone(result)) result = or_planned_alone(std::move(result));
        result.search_cut_short = runs_once(spec_.options()) && !is_as_good_as(result.bound.time);
        if (workload_->has_streams() && !spec_.options().has("chunks")) return or_as_written(std::move(result));
        return result;
    }

    /// The answer, once it is judged, or a faster schedule that packs some of its constants.
    Schedule or_packed(Schedule plain) const {
        warn_of_idle_compression(*plain.workload, plain.warnings);
        if (!plain.findings.empty() || packable_buffers(*plain.workload).empty()) return plain;
        const Problem problem(*plain.workload, machine_, conditions_);
        plain.bound = lower_bound_with_packing(problem);
        plain.proved.reset(); // it held for plain plans only
        std::optional<Schedule> packed =
            search_packing(problem, plain, {arrangement_, spec_.is_automatic() && !runs_once(spec_.options())});
        plain.planning_time = elapsed();
        if (!packed) return plain;
        packed->planning_time = plain.planning_time;
        judge(*packed, machine_);
        return std::move(*packed);
    }

private:
    Schedule in_given_chunks() { return in_chunks(static_cast<std::uint32_t>(spec_.options().count("chunks", 1, 1))); }

    Schedule search() {
        if (spec_.options().has("chunks")) return in_given_chunks();
        const bool once = runs_once(spec_.options());
        const std::uint32_t chunks = choose_chunks(*workload_, machine_, conditions_, once);
        // The count was chosen on a quick look, and the other schedulers leave ops whole.
        if (chunks > 1 && !once)
            rival_ = best_single_pass(Problem(*workload_, machine_, conditions_), policies_, options_.seed);
        Schedule result = in_chunks(chunks);
        if (is_shorter(rival_, time_)) result = in_chunks(1);
        return result;
    }

    bool is_as_good_as(Micros bound) const { return !is_shorter(bound * (1 + resolution(machine_)), time_); }

    bool may_gain_from_planning_alone(const Schedule& overlapping) const {
        if (spec_.options().has("seconds") || is_as_good_as(overlapping.bound.time)) return false;
        Conditions alone = conditions_;
        alone.overlap = false;
        return !is_as_good_as(lower_bound(Problem(*workload_, machine_, alone)).time);
    }

    /// The search for one iteration alone takes other turns, and its evaluations are cheaper, so it can end up ahead.
    Schedule or_planned_alone(Schedule overlapping) {
        const Micros period = time_;
        conditions_.overlap = false;
        rival_ = std::numeric_limits<Micros>::infinity();
        Schedule alone = search();
        conditions_.overlap = true;

        const Problem problem(*alone.workload, machine_, conditions_);
        overlap_iterations(problem, alone.plan);
        alone.bound = lower_bound(problem);
        const Micros other = simulate_iteration(*alone.workload, machine_, alone.plan);
        overlapping.planning_time = alone.planning_time = elapsed();
        const bool is_better = is_shorter(other, period);
        time_ = is_better ? other : period;
        return std::move(is_better ? alone : overlapping);
    }

    Schedule in_chunks(std::uint32_t chunks) {
        Schedule result{.workload =
                            chunks == 1 ? workload_ : std::make_shared<const Workload>(divide(*workload_, chunks))};
        if (std::optional<std::string> lost = describe_lost_order(*workload_))
            result.warnings.push_back(std::move(*lost));
        const Problem problem(*result.workload, machine_, conditions_);
        require_room_on_host(problem, {});
        const Heartbeat heartbeat(options_.progress);
        ChosenPlan chosen =
            spec_.is_automatic()
                ? plan_automatically(problem, policies_, spec_.options(), options_.progress, rival_)
                : plan_from(problem, arrangement_.emplace(spec_.policy()->arrange(problem, spec_.options())));
        time_ = chosen.time;
        result.plan = std::move(chosen.plan);
        result.plan.chunks = chunks;
        result.basis = std::move(chosen.basis);
        result.proved = chosen.proved;
        result.planning_time = elapsed();
        result.bound = lower_bound(problem);
        return result;
    }

    Schedule as_written() const {
        const std::vector<OpId> order = written_order(*workload_);
        const Workload as_issued = reordered(*workload_, order);
        const Problem problem(as_issued, machine_, conditions_);
        require_room_on_host(problem, {});
        Schedule result{.workload = workload_, .plan = literal_plan(problem)};
        for (Step& step : result.plan.steps)
            if (step.op != no_id<OpId>) step.op = order[index(step.op)];
        result.planning_time = elapsed();
        result.bound = lower_bound(problem);
        return result;
    }

    /// The file's own schedule, if it means the same as file order, is faster and is right.
    Schedule or_as_written(Schedule planned) const {
        if (!std::ranges::is_sorted(written_order(*workload_))) return planned;
        Schedule written = as_written();
        judge(written, machine_);
        written.basis = SchedulerSpec::as_written;
        planned.planning_time = written.planning_time = elapsed();
        return std::move(written.findings.empty() && is_shorter(written.predicted.makespan, time_) ? written : planned);
    }

    Micros elapsed() const {
        return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start_).count();
    }

    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::shared_ptr<const Workload> workload_;
    const Machine& machine_;
    const ScheduleOptions& options_;
    std::vector<Policy> policies_;
    SchedulerSpec spec_;
    Conditions conditions_;
    Micros rival_ = std::numeric_limits<Micros>::infinity(); ///< the time of the best other scheduler, on whole ops
    Micros time_ = 0;                                        ///< of auto's latest plan
    std::optional<Arrangement> arrangement_;                 ///< of any other scheduler
};

Schedule judged_answer(std::shared_ptr<const Workload> workload, const Machine& machine,
                       const ScheduleOptions& options) {
    Request request(std::move(workload), machine, options);
    Schedule result = request.answer();
    if (std::ranges::count(result.workload->buffers, HostMemory::managed, &Buffer::memory) > 0)
        result.warnings.emplace_back("the costs of managed memory are estimates; calibration never measures them");
    result.plan.scheduler = options.scheduler;
    judge(result, machine);
    return request.or_packed(std::move(result));
}

} // namespace

Schedule schedule(const Workload& workload, const Machine& machine, const ScheduleOptions& options) {
    return schedule(std::make_shared<const Workload>(workload), machine, options);
}

Schedule schedule(std::shared_ptr<const Workload> workload, const Machine& machine, const ScheduleOptions& options) {
    if (has_file_backed_buffers(*workload))
        workload = std::make_shared<const Workload>(with_disk_places(*workload, machine));
    Schedule result = judged_answer(workload, machine, options);
    if (!options.pin_in_place || options.launch == Launch::graph || workload->has_streams() ||
        SchedulerSpec::name_in(options.scheduler) != SchedulerSpec::automatic || !result.findings.empty())
        return result;
    std::vector<BufferId> buffers = worth_pinning(result, machine, options.iterations);
    if (buffers.empty()) return result;

    Schedule pinned = judged_answer(std::make_shared<const Workload>(with_pins(*workload, buffers)), machine, options);
    result.planning_time = pinned.planning_time += result.planning_time;
    std::erase_if(buffers,
                  [&](BufferId id) { return std::ranges::count(pinned.plan.packed, id, &PackedBuffer::buffer) > 0; });
    const Micros total = pinning_time(*workload, machine, buffers) + pinned.total_time(options.iterations);
    pinned.plan.pinned_in_place = std::move(buffers);
    return std::move(pinned.findings.empty() && total < result.total_time(options.iterations) ? pinned : result);
}

Schedule assess(const Workload& given, const Machine& machine, Plan plan) {
    const Workload workload = with_disk_places(given, machine);
    const auto plain = std::make_shared<const Workload>(with_pins(divide(workload, plan.chunks), plan.pinned_in_place));
    Schedule result{
        .workload = plan.packed.empty() ? plain : std::make_shared<const Workload>(with_packing(*plain, plan.packed))};
    require_room_for_packed(workload, plan);
    result.plan = std::move(plan);
    upload_what_changes(workload, result.plan);
    const bool has_resident_blocks = std::ranges::any_of(result.plan.blocks, [&](const Block& block) {
        const IdVector<BufferId, Buffer>& buffers = result.workload->buffers;
        return block.preloaded && buffers.has(block.buffer) && buffers[block.buffer].starts == "host";
    });
    const bool cpu = std::ranges::any_of(
        result.plan.steps, [](const Step& step) { return step.kind == OpKind::kernel && step.device == host_device; });
    const Workload as_issued = result.plan.literal ? reordered(workload, written_order(workload)) : Workload{};
    result.bound = lower_bound_with_packing(
        Problem(result.plan.literal ? as_issued : *plain, machine,
                {result.plan.launch, result.plan.memory_limit, has_resident_blocks || result.plan.overlaps ? 2U : 1U,
                 cpu, true, result.plan.overlaps, result.plan.host_memory_limit}));
    judge(result, machine);
    return result;
}

bool uses_host_cores(std::string_view scheduler) {
    // Whose policy this is, and which options it takes, is not known here.
    const std::size_t colon = scheduler.find(':');
    return colon != std::string_view::npos && allows_host_cores(PolicyOptions::unchecked(scheduler.substr(colon + 1)));
}

std::vector<SchedulerInfo> list_schedulers() {
    std::vector<SchedulerInfo> list{
        {SchedulerSpec::automatic, "tries the others, plans the data movement, and improves the best by search"},
        {SchedulerSpec::as_written, "the file's own streams and copies; without streams, serial"}};
    for (const Policy& policy : policies::table()) list.push_back({policy.name, policy.summary});
    return list;
}

} // namespace dovetail
