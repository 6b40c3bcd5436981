#pragma once

#include <dovetail/scheduler/arrangement.hpp>
#include <dovetail/scheduler/draft.hpp>

namespace dovetail {

/// Gives every access memory and its value, in the arrangement's order, leaving `workspace` free on each device.
/// Throws DoesNotFit.
Draft plan_movement(const Problem& problem, const Arrangement& arrangement, const IdVector<DeviceId, Bytes>& workspace);

/// Joins small added copies that follow each other on a link into calls of at most `most_pieces`.
Draft batch_copies(const Problem& problem, Draft draft, std::uint32_t most_pieces);

/// Whether a copy is small enough to gain from being one piece of a batch.
bool gains_from_batching(const Problem& problem, const Step& step);

} // namespace dovetail
