#pragma once

#include <dovetail/executor/stepping/itinerary.hpp>
#include <dovetail/executor/stepping/replicas.hpp>

namespace dovetail::stepping {

/// An op that is acquired and not yet released.
struct Hold {
    OpId op{};
    const Visit* visit = nullptr;
    std::vector<Slot*> slots; ///< as Visit::places
};

/// Where an op's blocks go while other ops are held, whose addresses the plan may have given away: in the held slots
/// where they share bytes, else as planned, else where they displace least. It changes nothing, and throws InputError
/// if they cannot all be on the device at once.
std::vector<Place> place_beside(const Workload& workload, OpId op, const Visit& visit, std::span<const Hold> held,
                                Slots& slots);

/// Where whole constants go that the plan does not expect, while nothing is held: where they are already, else where
/// they displace least. It avoids `busy` if it can, so that their uploads need not wait for the op before.
/// Together they must fit the arena.
std::vector<Place> place_unplanned(std::span<const Use> uses, std::span<const Place> busy, Replicas& replicas,
                                   Slots& slots);

} // namespace dovetail::stepping
