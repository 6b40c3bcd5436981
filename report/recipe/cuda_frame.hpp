#pragma once

#include <string_view>

// The fixed text of a generated file. Each @NAME@ is filled in by recipe_to_cuda().

namespace dovetail::recipe {

inline constexpr std::string_view cuda_frame = R"cuda(// dovetail's plan for @TITLE@.
@WARNING@@DIFFERENCES@//
// Include this file, point each entry of Buffers at memory as host_buffers describes it, fill each slot of Kernels, and:
//
//     State state;
//     set_up(state, buffers);
//     enqueue(state, buffers, kernels);   // once for each iteration
//     wait(state);
//     tear_down(state);
//
// Each returns cudaSuccess, or else prints the line that failed and returns its error. It needs C++17.

#include <cuda_runtime.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <vector>

#define RECIPE_CHECK(...) \
    do { \
        const cudaError_t checked = (__VA_ARGS__); \
        if (checked != cudaSuccess) return failed(__LINE__, checked); \
    } while (false)

namespace @NAMESPACE@ {
inline namespace @FINGERPRINT@ { // so that two plans for one workload can be linked into one program

// ---- What you supply

enum class Memory {
    pinned,   // from cudaMallocHost, or registered with cudaHostRegister
    pageable, // any memory of the host
    mapped,   // from cudaMallocHost; kernels use it in place
    device    // from cudaMalloc; kernels use it in place
};

struct HostBuffer {
    const char* name;
    size_t bytes;
    Memory memory;
    bool changes; // needs other memory in each iteration that is in flight
};

enum BufferIndex : size_t {
@BUFFER_INDICES@};
constexpr std::array<HostBuffer, @BUFFER_COUNT@> host_buffers{{
@HOST_BUFFERS@}};
using Buffers = std::array<void*, host_buffers.size()>;

// `rows` runs of `size` bytes whose starts are `pitch` apart. A plain range has one row.
struct View {
    char* data;
    size_t size, rows, pitch;
};

struct Argument {
    const char* name;
    double value;
};

struct Call {
    const char* op;
    cudaStream_t stream;        // launch on this stream, and do not wait for it
    std::vector<View> operands; // the op's reads, then its writes, then its updates
    std::vector<Argument> arguments;
    View workspace; // scratch memory, for a kernel that the plan gave some

    double argument(const char* name, double otherwise = 0) const {
        for (const Argument& given : arguments)
            if (std::strcmp(given.name, name) == 0) return given.value;
        return otherwise;
    }
};

enum KernelIndex : size_t {
@KERNEL_INDICES@};
using Kernel = std::function<cudaError_t(const Call&)>;
using Kernels = std::array<Kernel, @KERNEL_COUNT@>;

// ---- Setting up

constexpr size_t arena_bytes = @ARENA_BYTES@;
constexpr size_t most_in_flight = @MOST_IN_FLIGHT@; // iterations
constexpr std::array<size_t, @LAST_STREAM_COUNT@> last_streams{{@LAST_STREAMS@}}; // an iteration has ended when these have

struct State {
    char* arena = nullptr;
    std::array<cudaStream_t, @STREAM_COUNT@> stream{};
    std::array<std::array<cudaEvent_t, @EVENT_COUNT@>, most_in_flight> events{};
    std::array<std::array<cudaEvent_t, last_streams.size()>, most_in_flight> ends{};
    size_t enqueued = 0, finished = 0; // iterations
    bool odd = false;                  // whether the latest one is
@MORE_STATE@
    // A wait for an iteration before the first finds an event that was never recorded, and so does nothing.
    cudaEvent_t event(size_t number, size_t iterations_back = 0) const {
        return events[(enqueued + most_in_flight - iterations_back) % most_in_flight].data()[number];
    }
};

inline cudaError_t failed(int line, cudaError_t status) {
    std::fprintf(stderr, "%s:%d: %s\n", __FILE__, line, cudaGetErrorString(status));
    return status;
}

inline cudaError_t missing(const char* what, const char* name) {
    std::fprintf(stderr, "%s: no %s was given for '%s'\n", __FILE__, what, name);
    return cudaErrorInvalidValue;
}

inline cudaError_t require_memory(const Buffers& host) {
    size_t index = 0;
    for (const HostBuffer& buffer : host_buffers)
        if (host.data()[index++] == nullptr && buffer.bytes > 0) return missing("memory", buffer.name);
    return cudaSuccess;
}

inline char* at(const Buffers& host, BufferIndex buffer) {
    return static_cast<char*>(host.data()[buffer]);
}

// Returns when all iterations but the latest `left_in_flight` have ended.
inline cudaError_t wait(State& state, size_t left_in_flight = 0) {
    for (; state.finished + left_in_flight < state.enqueued; ++state.finished)
        for (cudaEvent_t end : state.ends[state.finished % most_in_flight]) RECIPE_CHECK(cudaEventSynchronize(end));
    return cudaSuccess;
}

// Uploads what is on the device before the first step. Call it again after you change such a buffer.
inline cudaError_t upload_resident(State& state, const Buffers& host) {
    RECIPE_CHECK(require_memory(host));
    RECIPE_CHECK(wait(state));
@RESIDENT_UPLOADS@    RECIPE_CHECK(cudaStreamSynchronize(state.stream[0]));
    return cudaSuccess;
}

// Downloads the results that the plan leaves on the device.
inline cudaError_t download_resident(State& state, const Buffers& host) {
    RECIPE_CHECK(require_memory(host));
    RECIPE_CHECK(wait(state));
@RESIDENT_DOWNLOADS@    RECIPE_CHECK(cudaStreamSynchronize(state.stream[0]));
    return cudaSuccess;
}

// On the current device.
inline cudaError_t set_up(State& state, const Buffers& host) {
    RECIPE_CHECK(cudaMalloc(&state.arena, arena_bytes));
    for (cudaStream_t& stream : state.stream) RECIPE_CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    for (size_t turn = 0; turn < most_in_flight; ++turn) {
        for (cudaEvent_t& event : state.events[turn]) RECIPE_CHECK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
        for (cudaEvent_t& event : state.ends[turn]) RECIPE_CHECK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    }
@MORE_SET_UP@    return upload_resident(state, host);
}

// Waits for the streams and frees all that set_up() made, also after a failure. Gives the first error.
inline cudaError_t tear_down(State& state) {
    cudaError_t first = cudaSuccess;
    const auto note = [&](cudaError_t status) {
        if (first == cudaSuccess) first = status;
    };
    for (cudaStream_t stream : state.stream) {
        if (stream) note(cudaStreamSynchronize(stream));
        if (stream) note(cudaStreamDestroy(stream));
    }
    for (size_t turn = 0; turn < most_in_flight; ++turn) {
        for (cudaEvent_t event : state.events[turn])
            if (event) note(cudaEventDestroy(event));
        for (cudaEvent_t event : state.ends[turn])
            if (event) note(cudaEventDestroy(event));
    }
@MORE_TEAR_DOWN@    note(cudaFree(state.arena));
    state = State();
    RECIPE_CHECK(first);
    return cudaSuccess;
}

// ---- One iteration

inline cudaError_t launch(const Kernel& kernel, const char* op, cudaStream_t stream, std::initializer_list<View> operands,
                          std::initializer_list<Argument> arguments = {}, View workspace = {}) {
    return kernel ? kernel(Call{op, stream, operands, arguments, workspace}) : missing("kernel", op);
}

inline cudaError_t issue_steps([[maybe_unused]] State& state, [[maybe_unused]] const Buffers& host,
                               [[maybe_unused]] const Kernels& kernels) {
@STEPS@    return cudaSuccess;
}
@GRAPH_FUNCTIONS@
// Enqueues one iteration. First it waits until fewer than most_in_flight are in flight.
inline cudaError_t enqueue(State& state, const Buffers& host, const Kernels& kernels) {
    RECIPE_CHECK(require_memory(host));
    RECIPE_CHECK(wait(state, most_in_flight - 1));
    state.odd = state.enqueued % 2 == 1;
    RECIPE_CHECK(@ISSUE@(state, host, kernels));
    cudaEvent_t* end = state.ends[state.enqueued % most_in_flight].data();
    for (size_t last : last_streams) RECIPE_CHECK(cudaEventRecord(*end++, state.stream[last]));
    ++state.enqueued;
    return cudaSuccess;
}

} // namespace @FINGERPRINT@
} // namespace @NAMESPACE@

#undef RECIPE_CHECK
)cuda";

inline constexpr std::string_view cuda_graph_functions = R"cuda(
// The other streams join the capture by waiting for the first, and leave it when the first has waited for them.
inline cudaError_t issue_for_capture(State& state, const Buffers& host, const Kernels& kernels) {
    RECIPE_CHECK(cudaEventRecord(state.junction, state.stream[0]));
    for (cudaStream_t stream : state.stream)
        if (stream != state.stream[0]) RECIPE_CHECK(cudaStreamWaitEvent(stream, state.junction, 0));
    RECIPE_CHECK(issue_steps(state, host, kernels));
    for (cudaStream_t stream : state.stream) {
        if (stream == state.stream[0]) continue;
        RECIPE_CHECK(cudaEventRecord(state.junction, stream));
        RECIPE_CHECK(cudaStreamWaitEvent(state.stream[0], state.junction, 0));
    }
    return cudaSuccess;
}

// The slots are called only while the graph is captured: the first time, and whenever a buffer has moved.
inline cudaError_t launch_graph(State& state, const Buffers& host, const Kernels& kernels) {
    if (!state.graph || state.captured != host) {
        if (state.graph) RECIPE_CHECK(cudaGraphExecDestroy(state.graph));
        state.graph = nullptr;
        RECIPE_CHECK(cudaStreamBeginCapture(state.stream[0], cudaStreamCaptureModeRelaxed));
        cudaError_t status = issue_for_capture(state, host, kernels);
        cudaGraph_t graph = nullptr;
        const cudaError_t ended = cudaStreamEndCapture(state.stream[0], &graph);
        if (status == cudaSuccess) status = ended;
        if (status == cudaSuccess) status = cudaGraphInstantiateWithFlags(&state.graph, graph, 0);
        if (graph) RECIPE_CHECK(cudaGraphDestroy(graph));
        RECIPE_CHECK(status);
        state.captured = host;
    }
    return cudaGraphLaunch(state.graph, state.stream[0]);
}
)cuda";

} // namespace dovetail::recipe
