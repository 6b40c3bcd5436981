#include <dovetail/executor/backends/addresses.hpp>
#include <dovetail/executor/backends/cuda/handles.hpp>
#include <dovetail/executor/cores.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace dovetail {

std::shared_ptr<std::byte> allocate_on_gpu(Bytes size) {
    void* memory = nullptr;
    check_cuda(cudaMalloc(&memory, size), fmt::format("allocating {} of device memory", format_size(size)));
    return {static_cast<std::byte*>(memory), cudaFree};
}

std::shared_ptr<std::byte> allocate_pinned(Bytes size) {
    void* memory = nullptr;
    check_cuda(cudaHostAlloc(&memory, std::max<Bytes>(size, 1), cudaHostAllocPortable),
               fmt::format("allocating {} of pinned memory", format_size(size)));
    return {static_cast<std::byte*>(memory), cudaFreeHost};
}

std::shared_ptr<std::byte> allocate_registered(Bytes size) {
    const std::shared_ptr<std::byte> memory = allocate_huge_pages(size);
    // The driver would fault the pages in on one core.
    on_all_cores(size, 2 * MiB, [&](std::size_t first, std::size_t end) {
        for (std::size_t at = first; at < end; at += 4 * KiB) memory.get()[at] = std::byte{0};
    });
    check_cuda(cudaHostRegister(memory.get(), size, cudaHostRegisterPortable),
               fmt::format("pinning {} of host memory", format_size(size)));
    return {memory.get(), [memory](std::byte* first) { cudaHostUnregister(first); }};
}

std::shared_ptr<std::byte> allocate_managed(Bytes size) {
    void* memory = nullptr;
    check_cuda(cudaMallocManaged(&memory, std::max<Bytes>(size, 1)),
               fmt::format("allocating {} of managed memory", format_size(size)));
    return {static_cast<std::byte*>(memory), cudaFree};
}

std::shared_ptr<std::byte> upload_table(std::span<const std::byte> table) {
    if (table.empty()) return nullptr;
    std::shared_ptr<std::byte> memory = allocate_on_gpu(table.size());
    check_cuda(cudaMemcpyAsync(memory.get(), table.data(), table.size(), cudaMemcpyHostToDevice, cudaStreamPerThread),
               "uploading a table");
    check_cuda(cudaStreamSynchronize(cudaStreamPerThread), "uploading a table");
    return memory;
}

CudaEvent make_event(bool timed) {
    cudaEvent_t event = nullptr;
    check_cuda(cudaEventCreateWithFlags(&event, timed ? cudaEventDefault : cudaEventDisableTiming),
               "creating an event");
    return {event, cudaEventDestroy};
}

} // namespace dovetail
