#pragma once

// Stands in for the CUDA runtime, for code that dovetail writes. It defers each stream's work until the host waits, and
// then runs it in a seeded random order that respects only streams and events.

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <random>
#include <vector>

enum cudaError_t { cudaSuccess, cudaErrorInvalidValue, cudaErrorLaunchFailure };
enum cudaMemcpyKind { cudaMemcpyDefault };
enum cudaStreamCaptureMode { cudaStreamCaptureModeRelaxed };
constexpr unsigned cudaStreamNonBlocking = 1, cudaEventDisableTiming = 2;

namespace mock {

using Work = std::function<void()>;
using Mark = std::shared_ptr<bool>; ///< true once the stream has passed one recording of an event

struct Stream {
    std::deque<std::pair<Mark, Work>> queue; ///< each waits for its mark, if it has one
    unsigned haste = 1;                      ///< so that some streams run far ahead of others
};
struct Event {
    Mark latest;
};
using Graph = std::vector<Work>;

struct Runtime {
    std::mt19937 random;
    bool ignores_waits = false;
    long calls_until_failure = -1;
    std::list<Stream> streams;
    std::map<const char*, size_t> allocations;
    long handles = 0;
    Graph* capture = nullptr;
};
inline Runtime runtime;

inline bool has_leaks() {
    return !runtime.streams.empty() || !runtime.allocations.empty() || runtime.handles != 0;
}

inline cudaError_t next_status() {
    return runtime.calls_until_failure-- == 0 ? cudaErrorLaunchFailure : cudaSuccess;
}

/// Makes the call now, or at each launch of the graph that is being captured.
inline cudaError_t issue(const Work& call) {
    if (next_status() != cudaSuccess) return cudaErrorLaunchFailure;
    runtime.capture != nullptr ? runtime.capture->push_back(call) : call();
    return cudaSuccess;
}

inline cudaError_t launch(Stream* stream, const Work& work) {
    return issue([=] { stream->queue.emplace_back(nullptr, work); });
}

inline cudaError_t run_until(const std::function<bool()>& is_done) {
    if (runtime.capture != nullptr) return cudaErrorInvalidValue;
    while (!is_done()) {
        Stream* chosen = nullptr;
        unsigned total = 0;
        for (Stream& stream : runtime.streams) {
            if (stream.queue.empty() || (stream.queue.front().first && !*stream.queue.front().first)) continue;
            total += stream.haste;
            if (runtime.random() % total < stream.haste) chosen = &stream;
        }
        if (chosen == nullptr) std::abort();
        chosen->queue.front().second();
        chosen->queue.pop_front();
    }
    return cudaSuccess;
}

/// Whether CUDA allocated the memory. Ends the program if the bytes reach past that allocation.
inline bool is_allocated(const void* data, size_t bytes) {
    const auto* begin = static_cast<const char*>(data);
    auto entry = runtime.allocations.upper_bound(begin);
    if (entry == runtime.allocations.begin()) return false;
    --entry;
    if (begin >= entry->first + entry->second) return false;
    if (begin + bytes > entry->first + entry->second) std::abort();
    return true;
}

} // namespace mock

using cudaStream_t = mock::Stream*;
using cudaEvent_t = mock::Event*;
using cudaGraph_t = mock::Graph*;
using cudaGraphExec_t = mock::Graph*;

inline const char* cudaGetErrorString(cudaError_t /*status*/) {
    return "the mock failed";
}

inline cudaError_t cudaMalloc(char** data, size_t bytes) {
    if (mock::next_status() != cudaSuccess) return cudaErrorLaunchFailure;
    *data = new char[bytes];
    std::memset(*data, 0xEE, bytes);
    mock::runtime.allocations[*data] = bytes;
    return cudaSuccess;
}
inline cudaError_t cudaFree(char* data) {
    mock::runtime.allocations.erase(data);
    delete[] data;
    return cudaSuccess;
}
inline cudaError_t cudaMallocHost(char** data, size_t bytes) {
    return cudaMalloc(data, bytes);
}
inline cudaError_t cudaFreeHost(char* data) {
    return cudaFree(data);
}

inline cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
    if (mock::next_status() != cudaSuccess) return cudaErrorLaunchFailure;
    *stream = &mock::runtime.streams.emplace_back();
    (*stream)->haste = 1U << (mock::runtime.random() % 12);
    return cudaSuccess;
}
inline cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return mock::run_until([=] { return stream->queue.empty(); });
}
inline cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    mock::runtime.streams.remove_if([=](const mock::Stream& other) { return &other == stream; });
    return cudaSuccess;
}

inline cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
    if (mock::next_status() != cudaSuccess) return cudaErrorLaunchFailure;
    *event = new mock::Event;
    ++mock::runtime.handles;
    return cudaSuccess;
}
inline cudaError_t cudaEventDestroy(cudaEvent_t event) {
    delete event;
    --mock::runtime.handles;
    return cudaSuccess;
}
inline cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return mock::issue([=] {
        event->latest = std::make_shared<bool>(false);
        stream->queue.emplace_back(nullptr, [mark = event->latest] { *mark = true; });
    });
}
/// As in CUDA, it waits for the latest recording before this call, and for nothing if there is none.
inline cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
    return mock::issue(
        [=] { stream->queue.emplace_back(mock::runtime.ignores_waits ? nullptr : event->latest, [] {}); });
}
inline cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return mock::run_until([=] { return !event->latest || *event->latest; });
}

/// Pageable memory is read during the call, however far behind the stream is, and a copy into it holds the host.
inline cudaError_t cudaMemcpy2DAsync(char* to, size_t to_pitch, const char* from, size_t from_pitch, size_t size,
                                     size_t rows, cudaMemcpyKind /*kind*/, cudaStream_t stream) {
    if (size > to_pitch || size > from_pitch) return cudaErrorInvalidValue;
    const size_t from_bytes = (rows - 1) * from_pitch + size;
    const bool reads_early = !mock::is_allocated(from, from_bytes);
    const std::vector<char> early(from, from + (reads_early ? from_bytes : 0));
    const cudaError_t status = mock::launch(stream, [=] {
        for (size_t row = 0; row < rows && size > 0; ++row)
            std::memcpy(to + row * to_pitch, (reads_early ? early.data() : from) + row * from_pitch, size);
    });
    if (status != cudaSuccess || size == 0 || mock::is_allocated(to, (rows - 1) * to_pitch + size)) return status;
    return cudaStreamSynchronize(stream);
}
inline cudaError_t cudaMemcpyAsync(char* to, const char* from, size_t size, cudaMemcpyKind kind, cudaStream_t stream) {
    return cudaMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}
inline cudaError_t cudaMemset2DAsync(char* to, size_t pitch, int value, size_t size, size_t rows, cudaStream_t stream) {
    if (size > pitch || (size > 0 && !mock::is_allocated(to, (rows - 1) * pitch + size))) return cudaErrorInvalidValue;
    return mock::launch(stream, [=] {
        for (size_t row = 0; row < rows; ++row) std::memset(to + row * pitch, value, size);
    });
}
inline cudaError_t cudaMemsetAsync(char* to, int value, size_t size, cudaStream_t stream) {
    return cudaMemset2DAsync(to, size, value, size, 1, stream);
}

inline cudaError_t cudaStreamBeginCapture(cudaStream_t /*stream*/, cudaStreamCaptureMode /*mode*/) {
    mock::runtime.capture = new mock::Graph;
    ++mock::runtime.handles;
    return cudaSuccess;
}
inline cudaError_t cudaStreamEndCapture(cudaStream_t /*stream*/, cudaGraph_t* graph) {
    *graph = mock::runtime.capture;
    mock::runtime.capture = nullptr;
    return cudaSuccess;
}
inline cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* ready, cudaGraph_t graph, unsigned /*flags*/) {
    *ready = new mock::Graph(*graph);
    ++mock::runtime.handles;
    return cudaSuccess;
}
inline cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    delete graph;
    --mock::runtime.handles;
    return cudaSuccess;
}
inline cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graph) {
    return cudaGraphDestroy(graph);
}
inline cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t /*stream*/) {
    for (const mock::Work& call : *graph) call();
    return cudaSuccess;
}
