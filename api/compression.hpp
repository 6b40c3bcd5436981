#pragma once

#include "testbed.hpp"

#include <dovetail/workloads/buffer_files.hpp>

// Before planning for a real run: how far the data shrinks that the run will have.

namespace dovetail {

/// A little less than their ratio, so that the room takes other data of the same kind.
double ratio_with_room_to_spare(Bytes plain, Bytes packed);

/// Replaces each stated `compression` by that of the buffer's file, or of its random data from the seed, and tells
/// where they differ.
void measure_stated_ratios(Testbed& testbed, Workload& workload, const KernelLibrary& kernels,
                           std::span<const BufferFiles> files, std::uint64_t seed, const Observer& observer);

/// Gives each constant of a Graph the format in which it shrinks most, and that ratio.
void measure_constants(const Testbed& testbed, Workload& workload, const HostBuffers& memory);

/// If a plan may pack any buffer: gives the machine the codec's rates, and blocks that the unpacker can address.
void ready_for_packing(Testbed& testbed, const Workload& workload, Machine& machine);

} // namespace dovetail
