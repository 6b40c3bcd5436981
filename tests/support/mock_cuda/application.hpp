#pragma once

#include "mixing.hpp"

#include <cuda_runtime.h>

#include <cstdio>

// An application that uses a generated file, as its user would.

namespace application {

struct HostBuffer {
    std::string name;
    size_t bytes;
    bool is_pageable;
    bool changes;
};

/// The functions of one generated file, without its types.
struct Recipe {
    std::vector<HostBuffer> buffers;
    /// Takes each iteration's buffers.
    std::function<cudaError_t(const std::vector<std::vector<char*>>&)> run;
};

inline cudaError_t mix(const char* op, cudaStream_t stream, const std::vector<mixing::Rows>& operands, double reads,
                       double writes) {
    const auto work = [=] { mixing::kernel(op, operands, static_cast<size_t>(reads), static_cast<size_t>(writes)); };
    if (stream != nullptr) return mock::launch(stream, work);
    work();
    return cudaSuccess;
}

template <class State, class Buffers, class Kernels, class Table>
Recipe recipe(const Table& table) {
    Recipe result;
    for (const auto& buffer : table)
        result.buffers.push_back(
            {buffer.name, buffer.bytes, buffer.memory == decltype(buffer.memory)::pageable, buffer.changes});
    result.run = [](const std::vector<std::vector<char*>>& iterations) {
        Kernels kernels;
        for (auto& kernel : kernels)
            kernel = [](const auto& call) {
                std::vector<mixing::Rows> operands;
                for (const auto& view : call.operands)
                    operands.push_back({view.data, view.size, view.rows, view.pitch});
                return mix(call.op, call.stream, operands, call.argument("reads"), call.argument("writes"));
            };
        State state;
        Buffers buffers{};
        cudaError_t status = cudaSuccess;
        for (size_t at = 0; at < iterations.size() && status == cudaSuccess; ++at) {
            for (size_t index = 0; index < iterations[at].size(); ++index)
                buffers.data()[index] = iterations[at][index];
            if (at == 0) status = set_up(state, buffers);
            if (status == cudaSuccess) status = enqueue(state, buffers, kernels);
        }
        if (status == cudaSuccess) status = download_resident(state, buffers);
        // Work that is left now was not waited for, so the results must not get it.
        for (mock::Stream& stream : mock::runtime.streams) stream.queue.clear();
        const cudaError_t last = tear_down(state);
        return status == cudaSuccess ? last : status;
    };
    return result;
}

/// Prints one line: "failed", "leaked", or each buffer's name and last value. `how` is "faithful", "deaf" to waits,
/// or "failing" at the call whose number is the seed.
inline void run(const Recipe& recipe, size_t iterations, unsigned seed, std::string_view how) {
    std::vector<std::vector<char*>> memory(iterations);
    std::list<std::string> pageable;
    std::vector<char*> pinned;
    mock::runtime = {};
    for (size_t at = 0; at < iterations; ++at)
        for (const HostBuffer& buffer : recipe.buffers) {
            if (at > 0 && !buffer.changes) {
                memory[at].push_back(memory[0][memory[at].size()]);
                continue;
            }
            char* data = pageable.emplace_back(mixing::input(buffer.name, buffer.bytes, at)).data();
            if (!buffer.is_pageable) {
                cudaMallocHost(&data, buffer.bytes);
                pageable.back().copy(pinned.emplace_back(data), buffer.bytes);
            }
            memory[at].push_back(data);
        }
    mock::runtime.random.seed(seed);
    mock::runtime.ignores_waits = how == "deaf";
    mock::runtime.calls_until_failure = how == "failing" ? static_cast<long>(seed) : -1;

    std::string line = recipe.run(memory) == cudaSuccess ? "" : "failed";
    for (size_t index = 0; line != "failed" && index < recipe.buffers.size(); ++index)
        line += mixing::hex(recipe.buffers[index].name) + ' ' +
                mixing::hex({memory.back()[index], recipe.buffers[index].bytes}) + ' ';
    for (char* data : pinned) cudaFreeHost(data);
    std::puts(mock::has_leaks() ? "leaked" : line.c_str());
}

} // namespace application
