#include "offloader.hpp"

#include "../disk_use.hpp"
#include "../ordered_planning.hpp"

#include <fmt/format.h>

#include <utility>

namespace dovetail::offload {

namespace {

/// Changing the plan uploads the resident weights again.
constexpr double gain_worth_a_new_plan = 0.03;
/// The rest is for activations that grow, as a language model's cache does.
constexpr double part_of_free_memory = 0.85;
/// Bounds what is kept of a call that never ends.
constexpr std::size_t most_uses_in_call = 1 << 15;
constexpr std::uint64_t first_origin_outside_models = std::uint64_t{1} << 32;

/// With the link's present rate. The probes need device memory, so this comes before the arena.
Machine machine_for(Testbed& testbed, const Options& options) {
    if (options.machine) return as_stepped(*options.machine);
    constexpr Bytes most_probed = 256 * MiB;
    const Bytes size = std::clamp(options.memory.value_or(most_probed), KiB, most_probed);
    const Workload probe{.buffers = {{.size = size}}, .ops = {{.accesses = {{BufferId{}, {0, size}}}}}};
    testbed.limit_host_memory(options.host_memory.value_or(unlimited_memory));
    Machine machine = testbed.profile_for_graph(probe);
    testbed.refresh(probe, machine);
    machine.devices[host_device].memory = unlimited_memory; // the store keeps to its own limit
    return as_stepped(std::move(machine));
}

} // namespace

Offloader::Offloader(Options options) : Offloader(std::move(options), nullptr) {}

Offloader::Offloader(Options options, std::unique_ptr<stepping::Driver> driver)
    : options_(std::move(options)), testbed_(options_.backend, options_.device, {}, Testbed::Code::callbacks),
      lanes_(driver ? std::move(driver) : driver_for(testbed_.backend(), options_.device)),
      store_(lanes_, options_.host_memory.value_or(unlimited_memory),
             options_.host_memory.value_or(half_of_host_memory())),
      planner_(machine_for(testbed_, options_), store_, uses_), timer_(lanes_.driver()) {}

Offloader::~Offloader() {
    try {
        lanes_.synchronize();
    } catch (...) { // the framework's next call reports a device that has failed
    }
}

BufferId Offloader::add(WeightSpec spec, const std::byte* bytes) {
    drop_plan();
    return store_.add(std::move(spec), bytes);
}

BufferId Offloader::add(WeightSpec spec, const FilePlace& place) {
    drop_plan();
    return store_.add(std::move(spec), place);
}

void Offloader::forget(BufferId weight) {
    drop_plan();
    store_.forget(weight);
}

const std::byte* Offloader::expose(BufferId weight) {
    drop_follower();
    return store_.expose(weight);
}

void Offloader::drop_follower() {
    follower_.reset();
    lanes_.synchronize();
}

void Offloader::drop_plan() {
    drop_follower();
    planned_.reset();
    history_ = {};
    call_.reset();
    is_total_pending_ = false;
}

void Offloader::attach(CUstream_st* stream) {
    if (stream_ == stream)
        lanes_.driver().attach(stream); // which refuses a capture
    else
        lanes_.attach(stream);
    stream_ = stream;
}

void Offloader::enter(std::uint32_t model, CUstream_st* stream) {
    attach(stream);
    open_call(model);
    is_in_model_ = true;
}

void Offloader::leave(CUstream_st* stream) {
    if (!std::exchange(is_in_model_, false) || !call_) return;
    attach(stream);
    timer_.mark_end();
}

void Offloader::open_call(std::uint64_t origin) {
    close_call();
    plan_if_due(origin);
    follower_for({});
    timer_.begin(history_.wants_times());
    call_ = Call{.origin = origin};
    first_outside_.reset();
    reading_before_call_ = store_.time_spent_reading();
}

void Offloader::close_call() {
    std::optional<Call> call = std::exchange(call_, std::nullopt);
    if (!call || call->uses.empty()) return;
    if (is_in_model_) timer_.mark_end();
    collect_total();
    timer_.close();
    is_total_pending_ = !timer_.is_by_use();
    if (timer_.is_by_use()) {
        Micros own_work = store_.time_spent_reading() - reading_before_call_;
        if (planned_)
            own_work += planner_.overhead(planned_->schedule) *
                        static_cast<double>(call->uses.size() - call->unplanned) /
                        static_cast<double>(planned_->routine.uses.size());
        call->times = timer_.stretches(own_work);
        call->total = timer_.total();
    }
    unplanned_uses_ = call->unplanned;
    history_.add(std::move(*call));
}

void Offloader::collect_total() {
    if (std::exchange(is_total_pending_, false)) history_.set_latest_total(timer_.total());
}

void Offloader::plan_if_due(std::optional<std::uint64_t> next_origin) {
    std::optional<Routine> routine = history_.take_routine(next_origin);
    if (!routine) return;
    if (!options_.memory) {
        const auto free = static_cast<double>(testbed_.backend().device().free_memory);
        options_.memory = testbed_.backend().capabilities().is_host
                              ? unlimited_memory
                              : std::max<Bytes>(arena_.size(), static_cast<Bytes>(part_of_free_memory * free));
    }
    if (planned_) follower_for({}); // which mends the plan if a weight that it packs has changed
    Schedule best = planner_.plan(*routine, std::min(*options_.memory, store_.bytes_to_hold_all()));
    if (planned_ && planned_->routine.uses == routine->uses) {
        const Plan& present = planned_->schedule.plan;
        if (planner_.time_in_haste(*routine, best.plan) >
            (1 - least_gain_) * planner_.time_in_haste(*routine, present)) {
            planned_ = {*routine, planner_.assess(*routine, present)};
            least_gain_ = gain_worth_a_new_plan;
            return;
        }
        least_gain_ *= 2; // so that noisy times do not change it for ever
    } else {
        least_gain_ = gain_worth_a_new_plan;
    }
    drop_follower();
    planned_ = {std::move(*routine), std::move(best)};
    ++plans_made_;
    history_.time_again();
}

void Offloader::resize_arena(Bytes size) {
    if (size == arena_.size()) return;
    drop_follower();
    arena_ = {};
    arena_ = {options_.allocate_arena(size), size};
}

PlanFollower& Offloader::follower_for(std::span<const BufferId> weights) {
    Bytes needed = 0;
    for (const BufferId id : weights) needed += round_up(store_.spec(id).size, stepping::block_alignment);
    if (follower_ && needed <= arena_.size()) return *follower_;
    if (options_.memory && needed > *options_.memory)
        throw InputError(fmt::format("one operation reads {} of weights, '{}' first, but `memory` leaves {} for them",
                                     format_size(needed), store_.spec(weights.front()).name,
                                     format_size(*options_.memory)));
    // Until the activations have taken theirs, it is as small as will do.
    const Bytes most = options_.memory.value_or(std::max(arena_.size(), 2 * needed));
    resize_arena(std::min(most, store_.bytes_to_hold_all()));
    // The arena's memory may have had another use on the caller's stream.
    lanes_.record(stepping::Lane::caller);
    drop_follower();
    if (!planned_) {
        store_.arrange_for(planner_.nothing(), arena_);
        return follower_.emplace(planner_.nothing(), std::span<const UseId>{}, store_, arena_, lanes_);
    }
    while (!store_.arrange_for(planned_->schedule, arena_)) {
        planned_->schedule = planner_.plan(planned_->routine, arena_.size());
        ++plans_made_;
    }
    return follower_.emplace(planned_->schedule, planned_->routine.uses, store_, arena_, lanes_);
}

std::vector<Bytes> Offloader::lend(OpId task, std::span<const BufferId> weights) {
    try {
        std::vector<Bytes> offsets;
        for (const View& view : follower_for(weights).acquire(task, weights, stream_.value_or(nullptr)))
            offsets.push_back(static_cast<Bytes>(view.data - arena_.data()));
        return offsets;
    } catch (...) {
        follower_.reset(); // a failed read may have left it halfway
        call_.reset();
        throw;
    }
}

std::vector<Bytes> Offloader::acquire(const std::vector<BufferId>& weights, std::uint64_t elements,
                                      CUstream_st* stream) {
    attach(stream);
    auto known = use_ids_.find(weights);
    if (known == use_ids_.end()) known = use_ids_.emplace(weights, uses_.add(weights)).first;
    const UseId use = known->second;
    if (!call_ || (!is_in_model_ && first_outside_ == use) || call_->uses.size() == most_uses_in_call)
        open_call(first_origin_outside_models + index(use));
    if (!is_in_model_ && !first_outside_) first_outside_ = use;

    const OpId task = follower_for(weights).task_for(use);
    timer_.before_wait();
    std::vector<Bytes> offsets = lend(task, weights);
    timer_.after_wait();
    if (call_) {
        call_->uses.push_back(use);
        call_->elements += elements;
        call_->unplanned += task == no_id<OpId> ? 1 : 0;
    }
    return offsets;
}

void Offloader::release() {
    try {
        follower_for({}).release();
    } catch (...) {
        follower_.reset();
        call_.reset();
        throw;
    }
    if (!is_in_model_) timer_.mark_end();
}

std::vector<Bytes> Offloader::acquire_to_change(const std::vector<BufferId>& weights, std::size_t changed,
                                                CUstream_st* stream) {
    attach(stream);
    std::vector<Bytes> offsets = lend(no_id<OpId>, weights);
    changing_.clear();
    for (std::size_t at = 0; at < changed; ++at) changing_.emplace_back(weights[at], offsets[at]);
    return offsets;
}

void Offloader::release_changed() {
    lanes_.record(stepping::Lane::caller);
    drop_follower();
    for (const auto& [weight, offset] : changing_)
        store_.overwrite(weight, arena_.subspan(offset, store_.spec(weight).size));
}

void Offloader::settle() {
    if (is_in_model_) return;
    close_call();
    collect_total();
    if (!history_.has_routine()) plan_if_due(std::nullopt);
}

const Offloader::Planned& Offloader::require_plan() {
    settle();
    if (!planned_) throw InputError("there is no plan until the model has been called once");
    return *planned_;
}

Status Offloader::status() {
    settle();
    Status status{.arena_bytes = arena_.size(),
                  .host_bytes = store_.host_bytes(),
                  .plans_made = plans_made_,
                  .unplanned_uses = unplanned_uses_};
    if (!planned_) return status;
    const Schedule& schedule = planned_->schedule;
    status.predicted = schedule.time();
    if (const std::optional<Samples> measured = history_.measured()) status.measured = measured->median;
    for (const BufferId id : planner_.resident(schedule)) status.resident.push_back(store_.spec(id).name);
    for (const PackedBuffer& packed : schedule.plan.packed) status.packed.push_back(store_.spec(packed.buffer).name);
    status.uploaded_bytes = schedule.plan.copied(OpKind::h2d);
    return status;
}

Micros Offloader::predict(Bytes memory) {
    const Planned& planned = require_plan();
    return planner_.plan(planned.routine, memory).time();
}

Report Offloader::report() {
    const Planned& planned = require_plan();
    return planner_.report(planned.routine, planned.schedule, history_.measured(), testbed_.hardware());
}

} // namespace dovetail::offload
