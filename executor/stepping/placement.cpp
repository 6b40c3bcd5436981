#include <dovetail/executor/stepping/placement.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace dovetail::stepping {

namespace {

/// Two ops that are held together must then see the bytes at one address.
bool conflict(const Access& one, const Access& other) {
    return one.buffer == other.buffer && (writes(one.mode) || writes(other.mode)) && overlap(one.region, other.region);
}

class Placer {
public:
    Placer(const Workload& workload, OpId op, const Visit& visit, std::span<const Hold> held, Slots& slots)
        : workload_(workload), op_(op), visit_(visit), held_(held), slots_(slots), places_(visit.places) {
        for (const Hold& hold : held)
            for (const Slot* slot : hold.slots)
                if (std::ranges::count(held_places_, slot->place.offset, &Place::offset) == 0)
                    held_places_.push_back(slot->place);
    }

    std::vector<Place> place() && {
        for (std::size_t number = 0; number < places_.size(); ++number) {
            if (const Place* shared = held_place_for(number))
                places_[number] = *shared;
            else
                unshared_.push_back(number);
        }
        std::ranges::stable_sort(unshared_, std::greater{}, [&](std::size_t number) { return places_[number].size(); });
        if (!move_those_in_the_way() && !pack_into_gaps()) refuse_for_room();
        return std::move(places_);
    }

private:
    const Place* held_place_for(std::size_t number) const {
        const Place* shared = nullptr;
        for (const Hold& hold : held_)
            for (const Use& theirs : hold.visit->uses) {
                if (!theirs.place || std::ranges::none_of(visit_.uses, [&](const Use& ours) {
                        return ours.place == number && conflict(ours.access, theirs.access);
                    }))
                    continue;
                const Place* place = &hold.slots[*theirs.place]->place;
                if ((shared != nullptr && shared != place) || !serves(*place, number)) refuse_overlap(hold, *place);
                shared = place;
            }
        if (shared != nullptr) return shared;
        const auto same = std::ranges::find_if(
            held_places_, [&](const Place& place) { return place.is_for_same_bytes(visit_.places[number]); });
        return same == held_places_.end() ? nullptr : &*same;
    }

    bool serves(const Place& place, std::size_t number) const {
        return std::ranges::all_of(
            visit_.uses, [&](const Use& use) { return use.place != number || holds(place.region, use.access.region); });
    }

    bool move_those_in_the_way() {
        std::vector<Place> taken = held_places_;
        std::vector<std::size_t> moving;
        for (const std::size_t number : unshared_) {
            if (std::ranges::any_of(held_places_, [&](const Place& held) { return held.meets(places_[number]); }))
                moving.push_back(number);
            else
                taken.push_back(places_[number]);
        }
        for (const std::size_t number : moving) {
            const std::optional<Bytes> offset = slots_.cheapest_offset(places_[number], taken);
            if (!offset) return false;
            taken.push_back(move(number, *offset));
        }
        return true;
    }

    /// The largest first, each into the narrowest gap that takes it.
    bool pack_into_gaps() {
        std::ranges::sort(held_places_, {}, &Place::offset);
        std::vector<Extent> gaps;
        Bytes start = 0;
        for (const Place& held : held_places_) {
            gaps.push_back({start, held.offset - start});
            start = held.end();
        }
        gaps.push_back({start, slots_.capacity() - start});
        for (const std::size_t number : unshared_) {
            const Bytes size = places_[number].size();
            Extent& gap = *std::ranges::min_element(gaps, {}, [&](const Extent& one) {
                return std::pair{one.size < size, one.size};
            });
            if (gap.size < size) return false;
            gap = {move(number, gap.offset).end(), gap.size - size};
        }
        return true;
    }

    const Place& move(std::size_t number, Bytes offset) {
        return places_[number] = {places_[number].buffer, places_[number].region, offset};
    }

    [[noreturn]] void refuse_overlap(const Hold& hold, const Place& place) const {
        throw InputError(fmt::format("task '{0}' cannot be acquired while '{1}' is held: they use different parts of "
                                     "'{2}' that overlap, and one writes there; release '{1}' first",
                                     workload_.ops[op_].name, workload_.ops[hold.op].name,
                                     workload_.buffers[place.buffer].name));
    }

    [[noreturn]] void refuse_for_room() const {
        Bytes needed = 0, held_bytes = 0;
        for (const std::size_t number : unshared_) needed += places_[number].size();
        for (const Place& place : held_places_) held_bytes += place.size();
        std::vector<std::string> names;
        for (const Hold& hold : held_) names.push_back("'" + workload_.ops[hold.op].name + "'");
        throw InputError(
            fmt::format("task '{}' needs {}, which does not fit around the {} held by {} in the {} "
                        "that the stepper may use; release a task first, or allow more memory (the lower of "
                        "memory_limit and the size of your arena counts)",
                        workload_.ops[op_].name, format_size(needed), format_size(held_bytes), fmt::join(names, ", "),
                        format_size(slots_.capacity())));
    }

    const Workload& workload_;
    OpId op_;
    const Visit& visit_;
    std::span<const Hold> held_;
    Slots& slots_;
    std::vector<Place> places_;
    std::vector<Place> held_places_;
    std::vector<std::size_t> unshared_; ///< in places_
};

} // namespace

std::vector<Place> place_beside(const Workload& workload, OpId op, const Visit& visit, std::span<const Hold> held,
                                Slots& slots) {
    return Placer(workload, op, visit, held, slots).place();
}

std::vector<Place> place_unplanned(std::span<const Use> uses, std::span<const Place> busy, Replicas& replicas,
                                   Slots& slots) {
    std::vector<Place> places, taken;
    std::vector<std::size_t> missing;
    for (const Use& use : uses) {
        if (const Slot* slot = replicas.slot_with(use.access.buffer)) {
            taken.push_back(places.emplace_back(slot->place));
        } else {
            missing.push_back(places.size());
            places.push_back({use.access.buffer, use.access.region});
        }
    }
    for (const std::size_t number : missing) {
        std::vector<Place> avoided = taken;
        avoided.insert(avoided.end(), busy.begin(), busy.end());
        std::optional<Bytes> offset = slots.cheapest_offset(places[number], avoided);
        if (!offset) offset = slots.cheapest_offset(places[number], taken);
        if (!offset) {
            Bytes end = 0;
            for (Place& place : places) end = (place = {place.buffer, place.region, end}).end();
            break;
        }
        places[number].offset = *offset;
        taken.push_back(places[number]);
    }
    return places;
}

} // namespace dovetail::stepping
