#pragma once

#include <dovetail/executor/clock.hpp>
#include <dovetail/executor/cuda/batch.hpp>
#include <dovetail/executor/cuda/gpu.hpp>
#include <dovetail/executor/cuda/occupy.hpp>
#include <dovetail/executor/host_work.hpp>

#include <set>

namespace dovetail {

/// Told of each step just before its call, when its waits are already enqueued, and just after it.
class CallObserver {
public:
    virtual ~CallObserver() = default;
    virtual void before(StepId step, cudaStream_t stream) = 0;
    virtual void after(StepId step, cudaStream_t stream) = 0;
};

/// A plan as the CUDA calls that carry it out, with every address, table and event made beforehand.
class Calls {
public:
    Calls(const Job& job, const Addresses& addresses, Gpu& gpu);
    Calls(const Calls&) = delete;
    Calls& operator=(const Calls&) = delete;

    /// The stream on which a capture begins, and its graph is launched.
    cudaStream_t origin() const { return streams_.front().handle(); }

    /// Makes every call, doing the host's own steps on the way.
    void issue(CallObserver* observer = nullptr);
    /// Until the last step of issue() has ended.
    void wait();
    /// Until nothing runs, whatever has failed.
    void drain() noexcept;

    /// Makes the same calls into a graph, where the host's own steps are nodes. Kernels must have been warmed up.
    cudaGraph_t capture(CallObserver* observer = nullptr);
    /// Launches each named kernel once, so that it has made its handles. Device memory holds nonsense afterwards.
    void warm_up();

    /// Starts the clock of the steps that run on the host.
    void start_clock() { clock_ = {}; }
    Micros elapsed() const { return clock_.elapsed(); }
    /// When a step that runs on the host last did.
    Span host_span(StepId step) const { return calls_[step].host_task->span; }
    /// Throws what a step on the host threw since the last time.
    void rethrow_failure();

private:
    struct HostTask {
        std::function<void()> work;
        const Stopwatch* clock = nullptr;
        Span span;
        std::exception_ptr failure;
        static void perform(void* task);
    };
    struct Call {
        std::function<void()> enqueue;
        CudaStream* stream = nullptr;
        std::vector<cudaEvent_t> waits;
        CudaEvent done; ///< if a step on another stream waits for it
        HostTask* host_task = nullptr;
        bool on_host_thread = false;
        bool is_named_kernel = false;
    };

    void add_call(const Job& job, const Addresses& addresses, StepId id, CudaStream& stream);
    std::function<void()> kernel_call(const Job& job, const Addresses& addresses, StepId id, CudaStream& stream);
    std::function<void()> copy_call(const Step& step, std::vector<Transfer> transfers, cudaStream_t stream);
    bool uploads_rewritten_pageable(const Step& step) const;
    void find_loose_ends(const Plan& plan);
    void enqueue(StepId id, CallObserver* observer);
    void enqueue_for_capture(CallObserver* observer);

    Gpu& gpu_;
    unsigned block_slots_ = synthetic::block_slots();
    Stopwatch clock_;
    std::deque<HostTask> host_tasks_;

    std::set<BufferId> rewritten_; ///< in host memory, by the steps so far
    std::map<cudaStream_t, SharedMemory> slots_;
    std::size_t ledger_count_ = 0;
    std::vector<synthetic::Target> targets_;
    std::vector<BatchPiece> pieces_;
    std::shared_ptr<std::byte> device_ledgers_;
    std::shared_ptr<std::byte> device_targets_;
    std::shared_ptr<std::byte> device_pieces_;

    IdVector<StepId, Call> calls_;
    std::vector<cudaStream_t> loose_ends_; ///< streams whose last step nothing waits for
    std::deque<CudaStream> streams_;       ///< last, because destroying them waits for their work
};

} // namespace dovetail
