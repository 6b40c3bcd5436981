#pragma once

#include "plan_options.hpp"
#include "testbed.hpp"

#include <dovetail/executor/disk/file_buffers.hpp>
#include <dovetail/workloads/buffer_files.hpp>

// What sessions and programs share where buffers live in files or the host's memory has a limit.

namespace dovetail {

/// The most that caches files, unless the user sets a limit.
Bytes half_of_host_memory();

/// Before planning. The buffers learn their files, and a scratch folder lets temporaries spill. With a testbed, the
/// files and the folder are checked, the host gets a limit if it has none, and measurements keep to that limit.
/// Throws InputError.
void ready_for_disk(Testbed* testbed, Workload& workload, std::span<const BufferFiles> files, PlanOptions& options);

/// Gives the machine the disk that the files are on, if the workload needs one and the machine has none or `is_own`.
void refresh_disk(const Workload& workload, const PlanOptions& options, bool is_own, Machine& machine);

/// For a prediction on a machine that the user did not choose: a usual disk, if the workload needs one and it has none.
void assume_disk(const Workload& workload, const PlanOptions& options, const Observer& observer, Machine& machine);

/// The `save` files of the buffers on the disk, whole but still without names.
std::vector<PendingOutput> take_saved_files(FileBuffers& buffers, const Workload& workload,
                                            std::span<const BufferFiles> files);

} // namespace dovetail
