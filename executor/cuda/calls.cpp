#include <dovetail/executor/cuda/calls.hpp>
#include <dovetail/executor/cuda/copy.hpp>
#include <dovetail/executor/cuda/late_upload.hpp>
#include <dovetail/executor/cuda/migrate.hpp>
#include <dovetail/model/costs.hpp>

#include <algorithm>
#include <cmath>

namespace dovetail {

namespace {

void order(cudaStream_t earlier, cudaStream_t later, const CudaEvent& event) {
    check_cuda(cudaEventRecord(event.get(), earlier), "recording an event");
    check_cuda(cudaStreamWaitEvent(later, event.get()), "waiting for an event");
}

} // namespace

Calls::Calls(const Job& job, const Addresses& addresses, Gpu& gpu) : gpu_(gpu) {
    std::map<StreamId, CudaStream*> by_id;
    for (const StepId id : job.plan.steps.ids()) {
        const StreamId wanted = job.plan.steps[id].stream;
        CudaStream*& stream = by_id[wanted];
        if (stream == nullptr)
            stream = &streams_.emplace_back(gpu.stream(streams_.size()), addresses.workspace(wanted));
        add_call(job, addresses, id, *stream);
    }
    if (streams_.empty()) streams_.emplace_back(gpu.stream(0), std::span<std::byte>());
    find_loose_ends(job.plan);
    const std::vector<synthetic::Ledger> ledgers(ledger_count_);
    device_ledgers_ = upload_table(std::as_bytes(std::span(ledgers)));
    device_targets_ = upload_table(std::as_bytes(std::span(targets_)));
    device_pieces_ = upload_table(std::as_bytes(std::span(pieces_)));
}

void Calls::add_call(const Job& job, const Addresses& addresses, StepId id, CudaStream& stream) {
    const Step& step = job.plan.steps[id];
    Call call{.stream = &stream, .on_host_thread = runs_on_host_thread(step.kind)};
    for (const StepId awaited : step.waits) {
        Call& earlier = calls_[awaited];
        if (earlier.on_host_thread) continue;
        if (!earlier.done) earlier.done = make_event();
        call.waits.push_back(earlier.done.get());
    }
    cudaStream_t handle = stream.handle();
    if (step.device == host_device) {
        call.host_task = &host_tasks_.emplace_back(HostTask{host_work(job, addresses, id), &clock_});
        call.enqueue = [handle, task = call.host_task, kind = step.kind] {
            if (kind != OpKind::sync)
                check_cuda(cudaLaunchHostFunc(handle, HostTask::perform, task), "enqueueing work for the host");
        };
    } else if (step.kind == OpKind::kernel) {
        call.enqueue = kernel_call(job, addresses, id, stream);
        call.is_named_kernel = !job.workload.ops[step.op].kernel.empty();
    } else if (step.kind == OpKind::memset) {
        const auto value = static_cast<int>(job.workload.ops[step.op].argument("value", 0));
        call.enqueue = [handle, value, to = addresses.transfers(id).front().to] { enqueue_memset(to, value, handle); };
    } else if (migrates(job.workload, step)) {
        if (job.plan.launch == Launch::graph)
            throw InputError("a graph cannot prefetch managed memory; use the cuda back end");
        call.enqueue = [this, handle, migrations = migrations_of(step, addresses.transfers(id))]() mutable {
            for (Migration& migration : migrations) enqueue_migration(migration, gpu_.ordinal, handle);
        };
    } else if (uploads_rewritten_pageable(step)) {
        SharedMemory& slots = slots_.try_emplace(handle, allocate_pinned).first->second;
        call.enqueue = late_upload(addresses.transfers(id), job.plan.launch, slots, handle);
    } else {
        call.enqueue = copy_call(step, addresses.transfers(id), handle);
    }
    for (const Operand& operand : step.operands)
        if (operand.block == no_id<BlockId> && writes(operand.access.mode)) rewritten_.insert(operand.access.buffer);
    calls_.add(std::move(call));
}

bool Calls::uploads_rewritten_pageable(const Step& step) const {
    return step.kind == OpKind::h2d && step.memory == HostMemory::pageable && step.route == Route::direct &&
           std::ranges::any_of(step.operands,
                               [&](const Operand& piece) { return rewritten_.contains(piece.access.buffer); });
}

std::function<void()> Calls::kernel_call(const Job& job, const Addresses& addresses, StepId id, CudaStream& stream) {
    const Step& step = job.plan.steps[id];
    const Op& op = job.workload.ops[step.op];
    if (!op.kernel.empty()) {
        const Kernel& kernel = job.kernel_of(op);
        if (!kernel.launch) job.workload.reject(op, "has no code for a GPU, so it needs the cpu back end");
        return [&kernel, &op, &stream, views = addresses.views(id)] { kernel.launch(op, views, stream); };
    }

    const Cost cost = op_cost(job.workload, op, job.machine, step.device);
    synthetic::Occupation work{.hash = synthetic::first_hash(step.op),
                               .blocks = std::max(1U, static_cast<unsigned>(cost.share * block_slots_ + 0.01)),
                               .time = cost.time};
    const std::size_t first_target = targets_.size();
    for (const synthetic::Target& target : synthetic::targets_of(op, addresses.views(id))) {
        targets_.push_back(target);
        ++work.target_count;
        if (!target.is_read) work.filled += target.view.size * target.view.rows;
    }
    return [this, work, first_target, ledger = ledger_count_++, handle = stream.handle()]() mutable {
        work.ledger = reinterpret_cast<synthetic::Ledger*>(device_ledgers_.get()) + ledger;
        work.targets = reinterpret_cast<const synthetic::Target*>(device_targets_.get()) + first_target;
        synthetic::launch(work, handle);
    };
}

std::function<void()> Calls::copy_call(const Step& step, std::vector<Transfer> transfers, cudaStream_t stream) {
    if (step.route == Route::staged) {
        if (!gpu_.stager) gpu_.stager = std::make_unique<Stager>(gpu_.ordinal);
        return [this, stream, kind = step.kind, pieces = gpu_.stager->pieces_of(transfers)] {
            gpu_.stager->copy(pieces, kind, stream);
        };
    }
    if (step.route == Route::batched) {
        const std::size_t first = pieces_.size();
        for (const Transfer& transfer : transfers)
            for (const auto& [from, to] : cut(transfer, std::min(transfer.to.size, BatchPiece::largest)))
                pieces_.push_back({from.data, to.data, to.size});
        return [this, stream, first, count = pieces_.size() - first] {
            launch_batch({reinterpret_cast<const BatchPiece*>(device_pieces_.get()) + first, count}, stream);
        };
    }
    return [stream, transfers = std::move(transfers)] {
        for (const Transfer& transfer : transfers) enqueue_copy(transfer, stream);
    };
}

void Calls::find_loose_ends(const Plan& plan) {
    std::vector<bool> seen(plan.stream_count());
    for (auto at = calls_.size(); at-- > 0;) {
        const auto id = static_cast<StepId>(at);
        if (seen[index(plan.steps[id].stream)]) continue;
        seen[index(plan.steps[id].stream)] = true;
        if (!calls_[id].done && !calls_[id].on_host_thread) loose_ends_.push_back(calls_[id].stream->handle());
    }
    std::ranges::reverse(loose_ends_);
}

void Calls::HostTask::perform(void* task) {
    HostTask& self = *static_cast<HostTask*>(task);
    self.span.start = self.clock->elapsed();
    try {
        self.work();
    } catch (...) {
        self.failure = std::current_exception();
    }
    self.span.end = self.clock->elapsed();
}

void Calls::rethrow_failure() {
    std::exception_ptr first;
    for (HostTask& task : host_tasks_)
        if (const std::exception_ptr failure = std::exchange(task.failure, nullptr); !first) first = failure;
    if (first) std::rethrow_exception(first);
}

void Calls::enqueue(StepId id, CallObserver* observer) {
    const Call& call = calls_[id];
    cudaStream_t stream = call.stream->handle();
    for (cudaEvent_t event : call.waits) check_cuda(cudaStreamWaitEvent(stream, event), "waiting for an event");
    if (observer != nullptr) observer->before(id, stream);
    call.enqueue();
    if (observer != nullptr) observer->after(id, stream);
    if (call.done) check_cuda(cudaEventRecord(call.done.get(), stream), "recording an event");
}

void Calls::issue(CallObserver* observer) {
    for (const StepId id : calls_.ids()) {
        const Call& call = calls_[id];
        if (!call.on_host_thread) {
            enqueue(id, observer);
            continue;
        }
        for (cudaEvent_t event : call.waits) check_cuda(cudaEventSynchronize(event), "running the plan");
        check_cuda(cudaStreamSynchronize(call.stream->handle()), "running the plan");
        HostTask::perform(call.host_task);
    }
}

void Calls::wait() {
    for (cudaStream_t stream : loose_ends_) check_cuda(cudaStreamSynchronize(stream), "running the plan");
}

void Calls::drain() noexcept {
    for (const CudaStream& stream : streams_) cudaStreamSynchronize(stream.handle());
}

void Calls::warm_up() {
    for (const Call& call : calls_) {
        if (!call.is_named_kernel) continue;
        call.enqueue();
        check_cuda(cudaStreamSynchronize(call.stream->handle()), "warming up a kernel");
    }
}

/// A stream joins the capture by waiting for the latest gate: the beginning, or the last step that held the host.
void Calls::enqueue_for_capture(CallObserver* observer) {
    const CudaEvent gate = make_event();
    check_cuda(cudaEventRecord(gate.get(), origin()), "recording an event");
    std::size_t gates = 1;
    std::map<cudaStream_t, std::size_t> gates_passed;
    for (const StepId id : calls_.ids()) {
        cudaStream_t stream = calls_[id].stream->handle();
        if (std::exchange(gates_passed[stream], gates) != gates)
            check_cuda(cudaStreamWaitEvent(stream, gate.get()), "waiting for an event");
        enqueue(id, observer);
        if (!calls_[id].on_host_thread) continue;
        check_cuda(cudaEventRecord(gate.get(), stream), "recording an event");
        gates_passed[stream] = ++gates;
    }
    for (const auto& [stream, passed] : gates_passed)
        if (stream != origin()) order(stream, origin(), gate);
}

cudaGraph_t Calls::capture(CallObserver* observer) {
    cudaGraph_t graph = nullptr;
    check_cuda(cudaStreamBeginCapture(origin(), cudaStreamCaptureModeThreadLocal), "building the graph");
    try {
        enqueue_for_capture(observer);
    } catch (...) {
        if (cudaStreamEndCapture(origin(), &graph) == cudaSuccess) cudaGraphDestroy(graph);
        cudaGetLastError();
        throw;
    }
    check_cuda(cudaStreamEndCapture(origin(), &graph), "building the graph");
    return graph;
}

} // namespace dovetail
