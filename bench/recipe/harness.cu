// Fills the kernel slot of the code that dovetail wrote for churn.yaml, checks its result, and prints its times in us.
// Usage: harness PIECES PASSES WORK

#include "churn.cu"
#include "plan.cu"

#include <chrono>
#include <cstdlib>
#include <string>

namespace {

using namespace recipe_churn;

void require(cudaError_t status) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(status));
    std::exit(3);
}

cudaError_t launch_churn(const char* piece, char* lane, size_t bytes, int rounds, cudaStream_t stream) {
    const int count = static_cast<int>(bytes / sizeof(unsigned));
    churn<<<(count + 255) / 256, 256, 0, stream>>>(reinterpret_cast<const unsigned*>(piece),
                                                   reinterpret_cast<unsigned*>(lane), count, rounds);
    return cudaGetLastError();
}

Buffers filled_buffers() {
    Buffers buffers{};
    unsigned next = 1;
    for (size_t index = 0; index < buffers.size(); ++index) {
        char* memory = nullptr;
        require(cudaMallocHost(&memory, host_buffers[index].bytes));
        auto* words = reinterpret_cast<unsigned*>(memory);
        for (size_t word = 0; word < host_buffers[index].bytes / sizeof(unsigned); ++word)
            words[word] = next = next * 1664525U + 1013904223U;
        buffers[index] = memory;
    }
    return buffers;
}

/// The workload's loop as written, on one stream and with everything on the device.
std::vector<char> sequential_lanes(const Buffers& buffers, size_t pieces, size_t passes, int work) {
    const size_t table_bytes = host_buffers[buffer_table].bytes, size = table_bytes / pieces;
    std::vector<char> result(host_buffers[buffer_lane].bytes);
    char *table = nullptr, *lanes = nullptr;
    require(cudaMalloc(&table, table_bytes));
    require(cudaMalloc(&lanes, result.size()));
    require(cudaMemcpy(table, buffers[buffer_table], table_bytes, cudaMemcpyDefault));
    require(cudaMemcpy(lanes, buffers[buffer_lane], result.size(), cudaMemcpyDefault));
    for (size_t pass = 0; pass < passes; ++pass)
        for (size_t offset = 0; offset < table_bytes; offset += size)
            require(launch_churn(table + offset, lanes + offset % result.size(), size, work, nullptr));
    require(cudaMemcpy(result.data(), lanes, result.size(), cudaMemcpyDefault));
    require(cudaFree(table));
    require(cudaFree(lanes));
    return result;
}

/// As `dovetail run` times it: one iteration alone, or the period of overlapping ones while the pipeline stays full.
double time_iteration(State& state, const Buffers& buffers, const Kernels& kernels) {
    const auto start = std::chrono::steady_clock::now();
    for (size_t iteration = 0; iteration < most_in_flight; ++iteration) {
        require(enqueue(state, buffers, kernels));
        require(wait(state, most_in_flight - 1));
    }
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / most_in_flight;
}

} // namespace

int main(int count, char** words) {
    if (count != 4) {
        std::fputs("usage: harness PIECES PASSES WORK\n", stderr);
        return 2;
    }
    constexpr size_t checked_iterations = most_in_flight + 1;
    const Buffers buffers = filled_buffers();
    const std::vector<char> expected =
        sequential_lanes(buffers, std::stoul(words[1]), checked_iterations * std::stoul(words[2]), std::stoi(words[3]));
    Kernels kernels;
    kernels[kernel_churn] = [](const Call& call) {
        return launch_churn(call.operands[0].data, call.operands[1].data, call.operands[0].size,
                            static_cast<int>(call.argument("rounds")), call.stream);
    };

    State state;
    require(set_up(state, buffers));
    for (size_t iteration = 0; iteration < checked_iterations; ++iteration) require(enqueue(state, buffers, kernels));
    require(download_resident(state, buffers));
    if (std::memcmp(expected.data(), buffers[buffer_lane], expected.size()) != 0) {
        std::fputs("the result differs from the sequential one\n", stderr);
        return 1;
    }

    constexpr int warm_ups = 2, samples = most_in_flight == 1 ? 11 : 5;
    std::vector<double> times;
    for (int sample = 0; sample < warm_ups + samples; ++sample)
        times.push_back(time_iteration(state, buffers, kernels));
    require(tear_down(state));
    for (size_t sample = warm_ups; sample < times.size(); ++sample) std::printf("%.1f\n", times[sample]);
}
