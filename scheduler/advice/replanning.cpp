#include "replanning.hpp"

#include "bottleneck.hpp"
#include "needless_waits.hpp"
#include "trials.hpp"
#include "variant.hpp"
#include "wording.hpp"

#include <dovetail/model/costs.hpp>
#include <dovetail/model/disk.hpp>
#include <dovetail/model/packing.hpp>
#include <dovetail/model/simulate.hpp>
#include <dovetail/model/unroll.hpp>
#include <dovetail/scheduler/advice.hpp>
#include <dovetail/scheduler/spec.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace dovetail::advice {

namespace {

constexpr std::size_t most_steps_replanned = 3000;

bool uses_pageable_memory(const Step& step) {
    return (step.kind == OpKind::h2d || step.kind == OpKind::d2h) && step.memory == HostMemory::pageable;
}

Workload pinned(Workload workload) {
    return with_host_memory(std::move(workload), HostMemory::pinned, HostMemory::pageable);
}

Plan pinned(Plan plan) {
    for (Step& step : plan.steps) {
        if (!uses_pageable_memory(step)) continue;
        step.memory = HostMemory::pinned;
        step.route = Route::direct;
    }
    return plan;
}

/// "'a', 'b' and 3 more": the pageable buffers, and the pageable copies that have none, the largest first.
std::string pageable_names(const Workload& workload) {
    constexpr std::size_t most_named = 2;
    std::vector<std::pair<Bytes, std::string>> items;
    for (const Buffer& buffer : workload.buffers)
        if (buffer.memory == HostMemory::pageable) items.emplace_back(buffer.size, "'" + buffer.name + "'");
    for (const Op& op : workload.ops)
        if (op.memory == HostMemory::pageable && op.accesses.empty())
            items.emplace_back(op.bytes, "the memory of '" + op.name + "'");
    std::ranges::stable_sort(items, std::greater{}, &std::pair<Bytes, std::string>::first);
    if (items.size() == 1) return items[0].second;
    if (items.size() == most_named) return items[0].second + " and " + items[1].second;
    return fmt::format("{} and {} more that are pageable", items[0].second, items.size() - 1);
}

constexpr double usual_bf16_ratio = 1.42;

/// With that ratio for the constants that may hold bfloat16. None if the workload says what it wants packed.
std::optional<Workload> with_assumed_compression(const Workload& workload) {
    if (std::ranges::any_of(workload.buffers, [](const Buffer& buffer) { return buffer.compression > 1; }))
        return std::nullopt;
    std::optional<Workload> assumed;
    const IdVector<BufferId, std::string_view> obstacles = obstacles_to_packing(workload);
    for (const BufferId id : workload.buffers.ids()) {
        if (!obstacles[id].empty() || workload.buffers[id].format != FloatFormat::bf16) continue;
        if (!assumed) assumed = workload;
        assumed->buffers[id].compression = usual_bf16_ratio;
    }
    return assumed;
}

using Alteration = std::function<void(Variant&)>;

struct Remedy {
    std::optional<Change> change; ///< for the cures that `advice` can name
    std::string action;           ///< "pinning 'x'"
    Edit edit;
    std::string assumption;
    Alteration alter;
    Micros alone = 0;
};

class Adviser {
public:
    Adviser(const Workload& workload, const Machine& machine, const ScheduleOptions& options, const Schedule& current,
            const AdviceScope& scope)
        : workload_(workload), machine_(machine), options_(options), current_(current), scope_(scope),
          time_(current.time()), best_order_(time_) {}

    Verdict verdict() {
        if (time_ <= 0) return {"Nothing here takes any time."};
        try_graph();
        try_compression();
        try_more_host_memory();
        try_more_memory();
        try_auto();
        try_pinning();
        if (scope_.proposals) try_dropping_ops();

        Verdict verdict{describe_bottleneck(machine_, plan_, timeline_, explanation_) + "; " + headroom() + "." +
                        search_note()};
        for (const Remedy& remedy : remedies_)
            if (remedy.change)
                verdict.advice.push_back(
                    {*remedy.change, remedy.alone, describe_gain({remedy.action}, time_, remedy.alone)});
        if (std::optional<Advice> serial = try_serial()) verdict.advice.push_back(std::move(*serial));
        std::ranges::stable_sort(verdict.advice, {}, &Advice::predicted);
        if (scope_.proposals) verdict.proposals = proposals();
        return verdict;
    }

private:
    double room() const { return 1 - current_.bound.time / time_; }
    bool is_small() const { return current_.plan.steps.size() <= most_steps_replanned; }

    std::optional<Schedule> reschedule(const Alteration& alter) const {
        if (!is_small()) return std::nullopt;
        Variant variant{workload_, machine_, options_};
        alter(variant);
        return variant.plan();
    }

    std::optional<Micros> replan(const Alteration& alter) const {
        const std::optional<Schedule> other = reschedule(alter);
        return other ? std::optional(other->time()) : std::nullopt;
    }

    void offer(Remedy remedy, std::optional<Micros> predicted) {
        if (!predicted || *predicted > (1 - least_gain) * time_) return;
        remedies_.emplace_back(std::move(remedy)).alone = *predicted;
    }
    void offer(const Remedy& remedy) { offer(remedy, replan(remedy.alter)); }

    /// A stored plan may name a policy that the caller no longer has, so the name is not checked.
    bool is_automatic() const { return SchedulerSpec::name_in(options_.scheduler) == SchedulerSpec::automatic; }

    void try_auto() {
        const bool may_be_outdated = scope_.is_saved && options_.iterations > 1 && !current_.plan.overlaps;
        was_searched_ = is_automatic() && is_small() && !current_.search_cut_short;
        if (room() < least_gain || (is_automatic() && !may_be_outdated)) return;
        const Alteration alter = [](Variant& variant) { variant.options.scheduler = SchedulerSpec::automatic; };
        const std::optional<Micros> predicted = replan(alter);
        was_searched_ = predicted.has_value();
        best_order_ = std::min(time_, predicted.value_or(current_.bound.time));
        if (scope_.other_schedulers)
            offer({Change::scheduler,
                   is_automatic() ? "planning again" : "the scheduler 'auto'",
                   {Cure::overlap, is_automatic() ? "Make the plan again." : "Plan with --scheduler auto."},
                   "",
                   alter},
                  predicted);
    }

    void try_pinning() {
        const auto costs_more = [&](const Step& step) { return is_pageable_copy(machine_, step); };
        if (std::ranges::none_of(current_.plan.steps, costs_more)) return;
        const Alteration alter = [](Variant& variant) { variant.workload = pinned(std::move(variant.workload)); };
        std::optional<Micros> predicted = replan(alter);
        if (!predicted) predicted = simulate_iteration(pinned(*current_.workload), machine_, pinned(current_.plan));
        const std::string names = pageable_names(workload_);
        Edit edit{Cure::pin, fmt::format("Pin {}: `memory: pinned`.", names)};
        for (const Buffer& buffer : workload_.buffers)
            if (buffer.memory == HostMemory::pageable) edit.buffers.push_back(buffer.name);
        for (const Op& op : workload_.ops)
            if (op.moves_value() && op.memory == HostMemory::pageable) edit.ops.push_back(op.name);
        offer({Change::pin, "pinning " + names, std::move(edit), "The memory is pinned beforehand.", alter}, predicted);
    }

    void try_more_memory() {
        const Bytes limit = options_.memory_limit;
        if (limit == unlimited_memory || limit > machine_.devices.back().memory / 2) return;
        if (peak_device_bytes(*current_.workload, current_.plan) <= limit / 2) return;
        offer({Change::memory,
               "a memory limit of " + format_size(2 * limit),
               {Cure::memory, fmt::format("Plan with --memory-limit {}.", format_exact_size(2 * limit))},
               "That much of the device's memory is free.",
               [limit](Variant& variant) { variant.options.memory_limit = 2 * limit; }});
    }

    void try_more_host_memory() {
        const Bytes installed = machine_.devices[host_device].memory;
        const Bytes limit = std::min(installed, options_.host_memory_limit);
        if (limit > unlimited_memory / 2 ||
            critical_share([](const Step& step) { return is_disk_step(step.kind); }) < least_gain)
            return;
        const Bytes more = limit < installed ? std::min(2 * limit, installed) : 2 * limit;
        offer({Change::memory,
               format_size(more) + " of host memory",
               {Cure::memory, more <= installed
                                  ? fmt::format("Plan with --host-memory-limit {}.", format_exact_size(more))
                                  : fmt::format("Give the host {} of memory.", format_size(more))},
               "That much of the host's memory is free.",
               [more, installed](Variant& variant) {
                   variant.options.host_memory_limit = more;
                   variant.machine.devices[host_device].memory = std::max(more, installed);
               }});
    }

    void try_compression() {
        constexpr double notable = 0.25;
        if (!is_small() || !scope_.assumed_ratios) return;
        const std::optional<Workload> assumed = with_assumed_compression(workload_);
        const auto uploads_constant = [&](const Step& step) {
            return step.kind == OpKind::h2d && !step.operands.empty() &&
                   assumed->buffers.has(step.operands.front().access.buffer) &&
                   assumed->buffers[step.operands.front().access.buffer].compression > 1;
        };
        if (!assumed || critical_share(uploads_constant) < notable) return;
        const Alteration alter = [](Variant& variant) {
            if (auto packable = with_assumed_compression(variant.workload)) variant.workload = std::move(*packable);
        };
        const std::optional<Schedule> other = reschedule(alter);
        const std::optional<std::uint64_t> repaid = other ? iterations_to_repay(machine_, *other) : std::nullopt;
        if (!other || !repaid) return;
        Edit edit{Cure::compress};
        for (const PackedBuffer& packed : other->plan.packed)
            edit.buffers.push_back(workload_.buffers[packed.buffer].name);
        const std::string names = some_names(edit.buffers);
        edit.text = fmt::format("Give {} `compression: {}`.", names, usual_bf16_ratio);
        const std::string action =
            fmt::format("assuming that {} hold{} bfloat16 weights, `compression: {}`, whose packing is repaid by "
                        "iteration {},",
                        names, edit.buffers.size() > 1 ? "" : "s", usual_bf16_ratio, *repaid);
        offer({Change::compress, action, std::move(edit), "They hold bfloat16 weights, which are packed beforehand.",
               alter},
              other->time());
    }

    void try_graph() {
        const auto needs_host = [](const Step& step) {
            return runs_on_host_thread(step.kind) || uses_pageable_memory(step);
        };
        if (current_.plan.launch == Launch::graph || !has_graph_figures(machine_) ||
            std::ranges::any_of(current_.plan.steps, needs_host))
            return;
        const bool host_matters =
            explanation_.critical_host + explanation_.critical_latency >= least_gain * timeline_.makespan;
        if (!host_matters) return;
        Plan plan = current_.plan;
        plan.launch = Launch::graph;
        offer({Change::graph,
               "launching it as a graph (--backend cuda-graph)",
               {Cure::graph, "Capture the plan in a CUDA graph, or run it with --backend cuda-graph."},
               "The graph is built beforehand.",
               [](Variant& variant) { variant.options.launch = Launch::graph; }},
              simulate(*current_.workload, machine_, plan).makespan);
    }

    void try_dropping_ops() {
        if (!is_small()) return;
        const WrittenProgram program(workload_);
        if (!program.declares_data) return;
        std::set<OpId> awaited;
        for (const Op& op : workload_.ops) awaited.insert(op.after.begin(), op.after.end());
        const auto drop = [&](Cure cure, std::string_view noun, const std::vector<OpId>& ops, std::string assumption) {
            Edit edit{cure};
            std::set<OpId> dropped;
            for (const OpId id : ops) {
                if (awaited.contains(program.given_ids[index(id)])) continue;
                if (dropped.empty()) edit.source = program.source_of(id);
                dropped.insert(program.given_ids[index(id)]);
                edit.ops.push_back(program.workload.ops[id].name);
            }
            if (dropped.empty()) return;
            const std::string subject = some_ops(noun, edit.ops);
            edit.text = fmt::format("Remove {}.", subject);
            offer({std::nullopt, "dropping " + subject, std::move(edit), std::move(assumption),
                   [dropped](Variant& variant) { variant.dropped.insert(dropped.begin(), dropped.end()); }});
        };
        const NeedlessCopies copies = find_needless_copies(program);
        drop(Cure::drop_sync, "sync", find_needless_waits(program, copies).syncs,
             "At those syncs, the host touches only what its ops declare.");
        drop(Cure::drop_download, "needless download", copies.downloads,
             "The host keeps its copy of what no op writes.");
        drop(Cure::keep_resident, "repeated upload", copies.uploads,
             "The host does not change the data between those uploads.");
    }

    Proposal proposal(Selection selection, Micros time) const {
        Proposal proposal{.predicted = time, .saved = time_ - time};
        std::vector<std::string> actions;
        for (std::size_t at = remedies_.size(); at-- > 0;) {
            if (!selection[at]) continue;
            const Remedy& remedy = remedies_[at];
            // Alone, its sentence starts with what it assumes.
            actions.push_back(remedy.change == Change::compress && selection.count() > 1 ? "compression"
                                                                                         : remedy.action);
            proposal.cures.push_back(remedy.edit.kind);
            proposal.edits.push_back(remedy.edit);
            if (!remedy.assumption.empty()) proposal.assumptions.push_back(remedy.assumption);
        }
        proposal.text = describe_gain(actions, time_, time);
        return proposal;
    }

    std::vector<Proposal> proposals() const {
        Trials trials([&](Selection selection) {
            return replan([&](Variant& variant) {
                for (std::size_t at = 0; at < remedies_.size(); ++at)
                    if (selection[at]) remedies_[at].alter(variant);
            });
        });
        std::vector<Proposal> found;
        Selection all;
        for (std::size_t at = 0; at < remedies_.size(); ++at) {
            all.set(at);
            trials.remember(Selection().set(at), remedies_[at].alone);
            found.push_back(proposal(Selection().set(at), remedies_[at].alone));
        }
        if (const Selection useful = trials.useful_part(all); useful.count() > 1)
            found.push_back(proposal(useful, trials.time(useful)));
        std::ranges::stable_sort(found, {}, &Proposal::predicted);
        return found;
    }

    /// Whether one stream would fall behind once the remedy is taken.
    bool makes_overlap_pay(const Remedy& remedy) const {
        if (remedy.change && remedy.change != Change::memory && remedy.change != Change::pin) return false;
        const std::optional<Micros> serial = replan([&](Variant& variant) {
            remedy.alter(variant);
            variant.options.scheduler = "serial";
        });
        return !serial || *serial > (1 + least_gain) * remedy.alone;
    }

    std::optional<Advice> try_serial() const {
        Micros work = 0;
        for (const EngineUse& use : explanation_.engines) work += use.busy;
        if (long_run_) work *= time_ / timeline_.makespan;
        const Micros enough = (1 + least_gain) * best_order_;
        if (work > enough) return std::nullopt;
        const std::optional<Micros> serial =
            options_.scheduler == "serial" ? time_
                                           : replan([](Variant& variant) { variant.options.scheduler = "serial"; });
        if (!serial || *serial > enough ||
            std::ranges::any_of(remedies_, [&](const Remedy& remedy) { return makes_overlap_pay(remedy); }))
            return std::nullopt;
        return Advice{Change::serial, *serial,
                      fmt::format("Overlap is not worth it here: one stream takes {}, within {:.0f}% of the best "
                                  "order found.",
                                  format_time(*serial), 100 * least_gain)};
    }

    /// The part of the critical path that steps of some kind take.
    template <class Predicate>
    double critical_share(const Predicate& counts) const {
        Micros time = 0;
        for (const StepId id : explanation_.critical_path)
            if (counts(plan_.steps[id])) time += timeline_.spans[id].end - timeline_.spans[id].start;
        return time / timeline_.makespan;
    }

    /// A wide gap to the lower bound is the plan's fault or the bound's, and only a search tells which.
    std::string headroom() const {
        constexpr double tight = 0.1;
        std::string limit = describe_room(time_, current_.bound.time);
        if (room() <= tight) return limit;
        if (!was_searched_)
            return limit + ", and no full search has shown whether the plan is poor or that bound loose";
        if (best_order_ <= (1 - least_gain) * time_)
            return fmt::format("the plan is poor, since another order saves {:.0f}%", 100 * (1 - best_order_ / time_));
        return fmt::format("a search found no faster order, so the lower bound, {:.0f}% below, is probably loose",
                           100 * room());
    }

    std::string search_note() const {
        if (!current_.search_cut_short) return {};
        return " The search was cut short for a single run; without once=1 it may find a faster plan.";
    }

    const Workload& workload_;
    const Machine& machine_;
    const ScheduleOptions& options_;
    const Schedule& current_;
    AdviceScope scope_;
    const std::optional<LongRun> long_run_ =
        current_.period ? std::optional(simulate_long_run(machine_, current_)) : std::nullopt;
    // What the bottleneck is sought in.
    const Plan& plan_ = long_run_ ? long_run_->plan : current_.plan;
    const Timeline& timeline_ = long_run_ ? long_run_->timeline : current_.predicted;
    const Explanation explanation_ = explain(machine_, plan_, timeline_);
    Micros time_;       ///< per iteration
    Micros best_order_; ///< the shortest time that another order has, or might have where none was tried
    bool was_searched_ = false;
    std::vector<Remedy> remedies_; ///< those that gain alone, the most work for the user first
};

} // namespace

Verdict advise_on_plan(const Workload& workload, const Machine& machine, const ScheduleOptions& options,
                       const Schedule& current, const AdviceScope& scope) {
    return Adviser(workload, machine, options, current, scope).verdict();
}

} // namespace dovetail::advice

dovetail::Verdict dovetail::advise(const Workload& workload, const Machine& machine, const ScheduleOptions& options,
                                   const Schedule& current, bool is_saved) {
    return advice::advise_on_plan(workload, machine, options, current, {.is_saved = is_saved});
}
