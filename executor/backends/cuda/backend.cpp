#include <dovetail/executor/backends/cuda/backend.hpp>
#include <dovetail/executor/backends/cuda/execution.hpp>
#include <dovetail/executor/backends/cuda/occupy.hpp>
#include <dovetail/executor/backends/cuda/packer.hpp>
#include <dovetail/executor/backends/cuda/pinning.hpp>
#include <dovetail/executor/backends/managed.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <numeric>

namespace dovetail {

namespace {

std::string driver_version() {
    int version = 0;
    check_cuda(cudaDriverGetVersion(&version), "asking for the driver's version");
    const std::string cuda = fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
    std::string module;
    std::ifstream("/sys/module/nvidia/version") >> module;
    return module.empty() ? cuda : fmt::format("{} ({})", module, cuda);
}

int hardware_queues() {
    const char* setting = std::getenv("CUDA_DEVICE_MAX_CONNECTIONS");
    constexpr int cuda_default = 8;
    return setting == nullptr ? cuda_default : std::atoi(setting);
}

/// Where the cards cannot reach each other, the driver routes their copies through the host.
void connect(int one, int other) {
    for (const auto& [from, to] : {std::pair{one, other}, std::pair{other, one}}) {
        const OnDevice current(from);
        if (from != to && cudaDeviceEnablePeerAccess(to, 0) != cudaSuccess) cudaGetLastError();
    }
}

/// Every kernel is built for the same architectures, so one speaks for all.
std::string why_no_code_for(int device) {
    constexpr std::array for_want_of_code{cudaErrorNoKernelImageForDevice, cudaErrorInvalidDeviceFunction,
                                          cudaErrorUnsupportedPtxVersion,  cudaErrorInvalidPtx,
                                          cudaErrorJitCompilerNotFound,    cudaErrorJitCompilationDisabled};
    const OnDevice current(device);
    const cudaError_t status = synthetic::load_kernel();
    if (std::ranges::count(for_want_of_code, status) == 0) {
        check_cuda(status, "loading a kernel");
        return {};
    }
    cudaGetLastError();
    cudaDeviceProp card{};
    check_cuda(cudaGetDeviceProperties(&card, device), "asking for the device's properties");
    return fmt::format("this build has no code that GPU {} ({}) can run: {}. Build with "
                       "-DCMAKE_CUDA_ARCHITECTURES={}{} and a toolkit that supports the card",
                       device, card.name, cudaGetErrorString(status), card.major, card.minor);
}

class CudaBackend final : public Backend {
public:
    CudaBackend(Launch launch, const std::vector<int>& devices) : launch_(launch) {
        for (const int device : devices) gpus_.emplace_back().ordinal = device;
    }
    CudaBackend(const CudaBackend&) = delete;
    CudaBackend& operator=(const CudaBackend&) = delete;
    ~CudaBackend() override { while_destroyed_.emplace(gpus_.front().ordinal, std::nothrow); }

    std::string name() const override { return launch_ == Launch::graph ? "cuda-graph" : "cuda"; }
    Capabilities capabilities() const override {
        // The depth is the driver's, found by launching until a call blocks.
        return {.family = "cuda", .has_copy_engines = true, .has_graphs = true, .launch_queue_depth = 1021};
    }
    Launch launch() const override { return launch_; }

    DeviceInfo device() const override {
        const OnDevice current(gpus_.front().ordinal);
        cudaDeviceProp properties{};
        check_cuda(cudaGetDeviceProperties(&properties, gpus_.front().ordinal), "asking for the device's properties");
        std::size_t free = 0, total = 0;
        check_cuda(cudaMemGetInfo(&free, &total), "asking for the device's free memory");
        return {properties.name, driver_version(), total, free, hardware_queues(), gpus_.size()};
    }

    std::shared_ptr<std::byte> allocate_host(Bytes size, HostMemory memory) override {
        const OnDevice current(gpus_.front().ordinal);
        if (memory == HostMemory::managed) {
            check_managed_fits(size, device().free_memory);
            return allocate_managed(size);
        }
        return memory == HostMemory::pageable ? allocate_pageable(size) : allocate_pinned(size);
    }
    std::shared_ptr<std::byte> allocate_pinned_quickly(Bytes size) override {
        const OnDevice current(gpus_.front().ordinal);
        return allocate_registered(size);
    }

    std::unique_ptr<Execution> prepare(const Workload& workload, const Machine& machine, const Plan& plan,
                                       const KernelLibrary& kernels, const HostBuffers& host) override {
        const OnDevice current(gpus_.front().ordinal);
        std::vector<AllocationCache*> cards;
        for (std::size_t card = 0; card < std::min(gpus_.size(), machine.devices.size() - 1); ++card) {
            for (std::size_t other = 0; other < card; ++other) connect(gpus_[card].ordinal, gpus_[other].ordinal);
            cards.push_back(&gpus_[card].allocations);
        }
        return prepare_on_gpu({workload, machine, plan, kernels}, Addresses(workload, machine, plan, host, cards),
                              gpus_);
    }

    std::shared_ptr<void> pin(std::span<std::byte> memory) override {
        const OnDevice current(gpus_.front().ordinal);
        return pin_in_place(memory);
    }

    Packer packer(Bytes largest) override { return packer_on_gpu(gpus_.front().ordinal, largest); }

    HostMemory kind_of(const void* memory) const override {
        const OnDevice current(gpus_.front().ordinal);
        cudaPointerAttributes attributes{};
        check_cuda(cudaPointerGetAttributes(&attributes, memory), "asking where a buffer lies");
        if (attributes.type == cudaMemoryTypeDevice && attributes.device != gpus_.front().ordinal)
            throw InputError(fmt::format("a buffer lies on GPU {}, not on the chosen one", attributes.device));
        if (attributes.type == cudaMemoryTypeUnregistered || is_pinned_in_place(memory)) return HostMemory::pageable;
        return attributes.type == cudaMemoryTypeHost ? HostMemory::pinned : HostMemory::mapped;
    }

private:
    std::optional<OnDevice> while_destroyed_; ///< first, so that it outlives the streams and the memory
    Launch launch_;
    std::deque<Gpu> gpus_;
};

} // namespace

std::string why_no_gpu(int device) {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaSuccess && count > 0) return device >= 0 && device < count ? why_no_code_for(device) : "";
    cudaGetLastError();
    if (status == cudaSuccess || status == cudaErrorNoDevice) return "this computer has no NVIDIA GPU";
    if (status != cudaErrorInsufficientDriver) return fmt::format("CUDA cannot start: {}", cudaGetErrorString(status));
    int version = 0;
    cudaDriverGetVersion(&version);
    if (version == 0) return "no NVIDIA driver is installed";
    return fmt::format("the NVIDIA driver is too old for CUDA {}", CUDART_VERSION / 1000);
}

std::unique_ptr<Backend> open_cuda_backend(Launch launch, int device) {
    int count = 0;
    check_cuda(cudaGetDeviceCount(&count), "counting the devices");
    if (device < 0 || device >= count)
        throw InputError(fmt::format("there is no GPU {}; this computer has {}, numbered from 0", device, count));
    std::vector<int> devices(count - device);
    std::iota(devices.begin(), devices.end(), device);
    return open_cuda_backend(launch, devices);
}

std::unique_ptr<Backend> open_cuda_backend(Launch launch, const std::vector<int>& devices) {
    return std::make_unique<CudaBackend>(launch, devices);
}

} // namespace dovetail
