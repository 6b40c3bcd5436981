#include "disk_use.hpp"

#include <dovetail/executor/measure/disk_probe.hpp>
#include <dovetail/model/disk.hpp>
#include <dovetail/workloads/file_places.hpp>

#include <unistd.h>

namespace dovetail {

namespace {

bool may_use_disk(const Workload& workload, const ScheduleOptions& options) {
    return has_file_backed_buffers(workload) || options.may_spill;
}

} // namespace

Bytes half_of_host_memory() {
    return static_cast<Bytes>(sysconf(_SC_PHYS_PAGES)) * static_cast<Bytes>(sysconf(_SC_PAGESIZE)) / 2 / MiB * MiB;
}

void ready_for_disk(Testbed* testbed, Workload& workload, std::span<const BufferFiles> files, PlanOptions& options) {
    ScheduleOptions& wanted = options.schedule;
    if (!options.scratch.empty()) wanted.may_spill = true;
    for (const BufferFiles& own : files) {
        Buffer& buffer = workload.buffers[own.buffer];
        if (testbed != nullptr)
            locate_in_files(buffer, own);
        else if (is_file_backed(buffer))
            buffer.output.path = own.save;
    }
    if (testbed == nullptr) return;
    if (!options.scratch.empty()) DiskFile::create_scratch(options.scratch);
    if (may_use_disk(workload, wanted) && wanted.host_memory_limit == unlimited_memory)
        wanted.host_memory_limit = half_of_host_memory();
    testbed->limit_host_memory(wanted.host_memory_limit);
}

void refresh_disk(const Workload& workload, const PlanOptions& options, bool is_own, Machine& machine) {
    const ScheduleOptions& wanted = options.schedule;
    if (may_use_disk(workload, wanted) && (is_own || !machine.disk))
        machine.disk = probe_disk(workload, options.scratch, wanted.may_spill, wanted.host_memory_limit / 2);
}

void assume_disk(const Workload& workload, const PlanOptions& options, const Observer& observer, Machine& machine) {
    if (machine.disk || !may_use_disk(workload, options.schedule)) return;
    machine.disk = {.read = 2500, .write = 2000, .latency = 100};
    observer.warn(
        "assuming a disk that reads 2.5 GB/s and writes 2 GB/s; `dovetail calibrate --disk FOLDER` measures yours");
}

std::vector<PendingOutput> take_saved_files(FileBuffers& buffers, const Workload& workload,
                                            std::span<const BufferFiles> files) {
    std::vector<PendingOutput> outputs = buffers.take_outputs();
    for (const PendingOutput& output : outputs)
        output.complete(saved_header(*std::ranges::find(files, output.buffer, &BufferFiles::buffer),
                                     workload.buffers[output.buffer].size));
    return outputs;
}

} // namespace dovetail
