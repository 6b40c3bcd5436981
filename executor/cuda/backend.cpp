#include <dovetail/executor/cuda/backend.hpp>
#include <dovetail/executor/cuda/execution.hpp>
#include <dovetail/executor/managed.hpp>

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>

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
    return setting == nullptr ? 8 : std::atoi(setting);
}

class CudaBackend final : public Backend {
public:
    CudaBackend(Launch launch, int device) : launch_(launch), gpu_{.ordinal = device} {}

    std::string name() const override { return launch_ == Launch::graph ? "cuda-graph" : "cuda"; }
    Launch launch() const override { return launch_; }

    DeviceInfo device() const override {
        const OnDevice current(gpu_.ordinal);
        cudaDeviceProp properties{};
        check_cuda(cudaGetDeviceProperties(&properties, gpu_.ordinal), "asking for the device's properties");
        std::size_t free = 0, total = 0;
        check_cuda(cudaMemGetInfo(&free, &total), "asking for the device's free memory");
        return {properties.name, driver_version(), total, free, hardware_queues()};
    }

    std::shared_ptr<std::byte> allocate_host(Bytes size, HostMemory memory) override {
        const OnDevice current(gpu_.ordinal);
        if (memory == HostMemory::managed) {
            check_managed_fits(size, device().free_memory);
            return allocate_managed(size);
        }
        return memory == HostMemory::pageable ? allocate_pageable(size) : allocate_pinned(size);
    }

    std::unique_ptr<Execution> prepare(const Workload& workload, const Machine& machine, const Plan& plan,
                                       const KernelLibrary& kernels, const HostBuffers& host) override {
        const OnDevice current(gpu_.ordinal);
        return prepare_on_gpu({workload, machine, plan, kernels},
                              Addresses(workload, machine, plan, host, gpu_.memories), gpu_);
    }

private:
    Launch launch_;
    Gpu gpu_;
};

} // namespace

std::string why_no_gpu() {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaSuccess && count > 0) return {};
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
    return std::make_unique<CudaBackend>(launch, device);
}

} // namespace dovetail
