#include "support/kernel_call.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>

namespace dovetail::test {

KernelCall::KernelCall(const std::string& kernel, const std::vector<Argument>& args) {
    workload.ops.add({.name = "k", .kernel = kernel, .args = args});
}

KernelCall& KernelCall::add(AccessMode mode, std::span<const std::byte> content, Region region) {
    if (region.size == 0) region.size = content.size();
    const BufferId buffer = workload.buffers.add({.name = "b" + std::to_string(memory.size()), .size = content.size()});
    workload.ops.front().accesses.push_back({buffer, region, mode});
    memory.emplace_back(content.begin(), content.end());
    return *this;
}

KernelCall& KernelCall::divisible(Bytes size) {
    workload.ops.front().divisible = size;
    return *this;
}

KernelCall& KernelCall::bind() {
    bind_kernels(workload, builtin_kernels());
    return *this;
}

KernelCall& KernelCall::condition_input() {
    bind();
    if (kernel().condition_input) kernel().condition_input(op(), host_views());
    return *this;
}

KernelCall& KernelCall::run_on_cpu() {
    bind();
    kernel().run_on_cpu(op(), host_views());
    return *this;
}

View KernelCall::view(std::size_t access, std::byte* base) const {
    const Region& region = op().accesses[access].region;
    return {base + region.offset, region.size, region.rows, region.rows > 1 ? region.pitch : region.size};
}

std::vector<View> KernelCall::host_views() {
    std::vector<View> views(memory.size());
    for (std::size_t access = 0; access < memory.size(); ++access) views[access] = view(access, memory[access].data());
    return views;
}

template <class T>
std::vector<T> random_values(std::size_t count, unsigned seed) {
    std::mt19937 random(seed);
    std::vector<T> values(count);
    for (T& value : values) {
        if constexpr (std::is_floating_point_v<T>)
            value = static_cast<T>(random() >> 8) / (1 << 24);
        else
            value = static_cast<T>(random());
    }
    return values;
}

template <class T>
double relative_error(const std::vector<T>& actual, const std::vector<T>& expected) {
    constexpr double infinite = std::numeric_limits<double>::infinity();
    if (actual.size() != expected.size()) return infinite;
    double difference = 0;
    double magnitude = std::numeric_limits<double>::min();
    for (std::size_t i = 0; i < actual.size(); ++i) {
        if (std::isnan(actual[i] - expected[i])) return infinite;
        difference = std::max<double>(difference, std::abs(actual[i] - expected[i]));
        magnitude = std::max<double>(magnitude, std::abs(expected[i]));
    }
    return difference / magnitude;
}

template std::vector<float> random_values(std::size_t, unsigned);
template std::vector<double> random_values(std::size_t, unsigned);
template std::vector<std::uint8_t> random_values(std::size_t, unsigned);
template std::vector<std::uint32_t> random_values(std::size_t, unsigned);
template double relative_error(const std::vector<float>&, const std::vector<float>&);
template double relative_error(const std::vector<double>&, const std::vector<double>&);

} // namespace dovetail::test
