#include <dovetail/executor/stepping/walker.hpp>
#include <dovetail/executor/unpacking_ops.hpp>

#include <fmt/format.h>

namespace dovetail::stepping {

Walker::Walker(const Schedule& schedule, bool repeats, HostBuffers host, std::span<std::byte> arena, Lanes& lanes,
               Supplier supplier)
    : workload_(std::make_shared<const Workload>(without_unpacking(*schedule.workload))),
      cells_(cells_of_plan(schedule)), itineraries_(make_itineraries(schedule, cells_, repeats)), lanes_(lanes),
      slots_(arena), replicas_(*workload_, cells_, std::move(host), lanes, slots_, std::move(supplier)),
      timer_(lanes.driver()) {}

CUstream_st* Walker::begin(CUstream_st* stream, bool is_timed, bool prefetches) {
    if (is_in_pass()) throw InputError("a pass has begun already; call end() before begin()");
    CUstream_st* const attached = lanes_.attach(stream);
    replicas_.begin_pass();
    timer_.begin_pass(is_timed);
    itinerary_ = &itineraries_[passes_++ % itineraries_.size()];
    counts_ = {};
    copied_before_ = replicas_.copied();
    expected_ = released_ = 0;
    catch_up();
    is_on_plan_ = prefetches;
    run_errands();
    return attached;
}

std::vector<Hold>::iterator Walker::find_hold(OpId op, std::string_view doing) {
    if (!workload_->ops.has(op))
        throw InputError(fmt::format("cannot {} task number {}: the stepper's graph has {} tasks", doing, index(op),
                                     workload_->ops.size()));
    if (!is_in_pass())
        throw InputError(
            fmt::format("cannot {} task '{}' outside a pass; call begin() first", doing, workload_->ops[op].name));
    return std::ranges::find(held_, op, &Hold::op);
}

std::vector<View> Walker::acquire(OpId op) {
    if (find_hold(op, "acquire") != held_.end())
        throw InputError(fmt::format("task '{}' is held already; release it first", workload_->ops[op].name));
    const Visit& visit = itinerary_->visits[op];
    std::vector<Place> moved;
    if (!held_.empty()) moved = place_beside(*workload_, op, visit, held_, slots_);

    timer_.stop();
    std::vector<View> views = lend({op, &visit}, held_.empty() ? visit.places : moved);

    if (index(op) != expected_) {
        ++counts_.out_of_turn;
        is_on_plan_ = false;
    } else if (!is_on_plan_) {
        catch_up();
    }
    released_ = index(op);
    expected_ = released_ + 1;
    run_errands();
    timer_.count_call(op);
    timer_.start(op);
    return views;
}

std::vector<View> Walker::acquire_unplanned(std::span<const BufferId> constants) {
    unplanned_.uses.clear();
    for (const BufferId id : constants)
        unplanned_.uses.push_back(
            {{id, {0, workload_->buffers[id].size}}, replicas_.cells_of(id), unplanned_.uses.size()});
    unplanned_.places = place_unplanned(unplanned_.uses, unplanned_.places, replicas_, slots_);
    ++counts_.out_of_turn;
    is_on_plan_ = false;
    return lend({no_id<OpId>, &unplanned_}, unplanned_.places);
}

void Walker::release_unplanned() {
    take_back(held_.back());
    held_.pop_back();
}

std::vector<View> Walker::lend(Hold hold, std::span<const Place> places) {
    const auto fetched = [&] { return replicas_.copied()[Lane::uploads] + replicas_.copied()[Lane::within_device]; };
    const Bytes fetched_before = fetched();
    hold.slots.reserve(places.size());
    for (const Place& place : places) hold.slots.push_back(&replicas_.occupy(place));
    for (const auto& [access, cells, place] : hold.visit->uses)
        if (place && reads(access.mode)) replicas_.fetch(*hold.slots[*place], cells);
    counts_.on_demand += fetched() - fetched_before;

    Marks ready;
    for (const auto& [access, cells, place] : hold.visit->uses)
        if (place) ready.include(replicas_.lend(*hold.slots[*place], cells, access.mode));
    lanes_.wait(Lane::caller, ready);

    std::vector<View> views;
    views.reserve(hold.visit->uses.size());
    for (const auto& [access, cells, place] : hold.visit->uses)
        views.push_back(place ? slots_.view(hold.slots[*place]->place, access.region)
                              : view_of(replicas_.memory_of(access.buffer), access.region));
    held_.push_back(std::move(hold));
    return views;
}

void Walker::release(OpId op) {
    const auto hold = find_hold(op, "release");
    if (hold == held_.end())
        throw InputError(fmt::format("task '{}' is not held; acquire it before releasing it", workload_->ops[op].name));
    timer_.stop();
    take_back(*hold);
    held_.erase(hold);
    if (index(op) + 1 == expected_) released_ = expected_;
    run_errands();
    if (!held_.empty()) timer_.start(held_.back().op);
}

void Walker::take_back(const Hold& hold) {
    if (hold.slots.empty()) return;
    const Marks done = lanes_.record(Lane::caller);
    for (const auto& [access, cells, place] : hold.visit->uses)
        if (place) replicas_.take_back(*hold.slots[*place], cells, access.mode, done);
}

PassCounts Walker::end() {
    if (!is_in_pass()) throw InputError("no pass has begun; call begin() before end()");
    timer_.stop();
    for (; !held_.empty(); held_.pop_back()) take_back(held_.back());
    replicas_.end_pass();
    expected_ = released_ = static_cast<std::uint32_t>(workload_->ops.size());
    if (!is_on_plan_) catch_up();
    run_errands();
    itinerary_ = nullptr;
    counts_.uploaded = replicas_.copied()[Lane::uploads] - copied_before_[Lane::uploads];
    counts_.downloaded = replicas_.copied()[Lane::downloads] - copied_before_[Lane::downloads];
    return counts_;
}

void Walker::catch_up() {
    is_on_plan_ = true;
    next_errand_ = 0;
    postponed_.clear();
}

void Walker::run_errands() {
    if (!is_on_plan_) return;
    std::erase_if(postponed_, [&](const Errand* errand) { return settle(*errand); });
    const std::vector<Errand>& errands = itinerary_->errands;
    for (; next_errand_ < errands.size() && errands[next_errand_].after <= released_; ++next_errand_)
        if (!settle(errands[next_errand_])) postponed_.push_back(&errands[next_errand_]);
}

/// Issues the errand, or drops it if its time has passed. False if a held op is in its way.
bool Walker::settle(const Errand& errand) {
    if (errand.until < expected_) return true;
    if (replicas_.is_being_written(errand.cells)) return false;
    if (!errand.target) {
        replicas_.save(errand.buffer, errand.cells);
        return true;
    }
    const auto is_blocked = [&](const Place& place) {
        return !held_.empty() && slots_.find(place) == nullptr &&
               std::ranges::any_of(slots_.in_way_of(place), [](const Slot* slot) { return slot->holders > 0; });
    };
    if (is_blocked(*errand.target) || (errand.form && is_blocked(*errand.form))) return false;
    Slot& target = replicas_.occupy(*errand.target);
    if (errand.form)
        replicas_.unpack(replicas_.occupy(*errand.form), target);
    else
        replicas_.fetch(target, errand.cells);
    return true;
}

void Walker::rebind(BufferId buffer, std::span<std::byte> memory) {
    const Buffer& described = workload_->buffers[buffer];
    if (is_in_pass() && !replicas_.is_constant(buffer))
        workload_->reject(described, "is not a constant, so it can be rebound only between passes");
    for (const Hold& hold : held_)
        if (std::ranges::any_of(hold.visit->uses, [&](const Use& use) { return use.access.buffer == buffer; }))
            workload_->reject(described, fmt::format("is held by task '{}'; release that before rebinding it",
                                                     workload_->ops[hold.op].name));
    replicas_.rebind(buffer, memory);
}

} // namespace dovetail::stepping
