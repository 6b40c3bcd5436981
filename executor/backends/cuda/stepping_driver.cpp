#include <dovetail/executor/backends/cuda/copy.hpp>
#include <dovetail/executor/backends/cuda/handles.hpp>
#include <dovetail/executor/backends/cuda/on_device.hpp>
#include <dovetail/executor/backends/cuda/staging.hpp>
#include <dovetail/executor/codec/cuda/codec.hpp>
#include <dovetail/executor/stepping/driver.hpp>

#include <deque>
#include <optional>

namespace dovetail::stepping {

namespace {

/// The events of one lane, which are recorded again in turn.
class EventRing {
public:
    void record(Mark mark, cudaStream_t stream) {
        if (events_.size() < std::min(mark, size)) events_.push_back(make_event());
        check_cuda(cudaEventRecord(events_[(mark - 1) % size].get(), stream), "recording an event");
        latest_ = mark;
    }

    /// The oldest event stands in for a mark that has lost its own: later on the same lane, and long over.
    cudaEvent_t at(Mark mark) const { return events_[(mark + size > latest_ ? mark - 1 : latest_) % size].get(); }

private:
    static constexpr Mark size = 1024;

    std::vector<CudaEvent> events_;
    Mark latest_ = 0;
};

class CudaDriver final : public Driver {
public:
    explicit CudaDriver(int device) : device_(device) {
        const OnDevice current(device_);
        for (const Lane lane : all_lanes)
            if (lane != Lane::caller) streams_[lane] = own_streams_.emplace_back().handle();
    }
    CudaDriver(const CudaDriver&) = delete;
    CudaDriver& operator=(const CudaDriver&) = delete;
    ~CudaDriver() override { while_destroyed_.emplace(device_, std::nothrow); }

    std::shared_ptr<std::byte> allocate(Bytes size) override {
        const auto current = select();
        return allocate_on_gpu(size);
    }
    std::shared_ptr<std::byte> allocate_pinned(Bytes size) override {
        const auto current = select();
        return allocate_registered(size);
    }

    CUstream_st* attach(CUstream_st* stream) override {
        const auto current = select();
        if (stream == nullptr) stream = cudaStreamLegacy;
        cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
        check_cuda(cudaStreamIsCapturing(stream, &capture), "asking about the caller's stream");
        if (capture != cudaStreamCaptureStatusNone)
            throw InputError("a pass cannot be captured in a CUDA graph, since its copies depend on the pass before");
        return streams_[Lane::caller] = stream;
    }

    void copy(Lane lane, std::span<const Transfer> transfers, HostMemory memory) override {
        const auto current = select();
        if (memory == HostMemory::pageable && lane != Lane::within_device) {
            // The driver's own copy may read pageable memory before the stream has got there.
            if (!stager_) stager_.emplace();
            stager_->copy(transfers, lane == Lane::uploads ? OpKind::h2d : OpKind::d2h, streams_[lane]);
            return;
        }
        for (const Transfer& transfer : transfers) enqueue_copy(transfer, streams_[lane]);
    }

    void unpack(Lane lane, std::span<const std::byte> packed, std::span<std::byte> plain) override {
        const auto current = select();
        codec::launch_unpack(packed.data(), plain, streams_[lane]);
    }

    Bytes pack(Lane lane, std::span<const std::byte> plain, FloatFormat format, std::span<std::byte> room) override {
        const auto current = select();
        codec::launch_pack(plain, format, room, streams_[lane]);
        return codec::fetch_packed_size(room.data(), streams_[lane]);
    }

    void record(Lane lane, Mark mark) override {
        const auto current = select();
        events_[lane].record(mark, streams_[lane]);
    }
    void wait(Lane waiter, Lane lane, Mark mark) override {
        const auto current = select();
        check_cuda(cudaStreamWaitEvent(streams_[waiter], events_[lane].at(mark)), "ordering two streams");
    }
    void synchronize(Lane lane, Mark mark) override {
        const auto current = select();
        check_cuda(cudaEventSynchronize(events_[lane].at(mark)), "waiting for a pass");
    }

    void stamp(std::size_t number) override {
        const auto current = select();
        while (number >= stamps_.size()) stamps_.push_back(make_event(true));
        check_cuda(cudaEventRecord(stamps_[number].get(), streams_[Lane::caller]), "timing a task");
    }
    Micros time_between(std::size_t first, std::size_t second) override {
        const auto current = select();
        float milliseconds = 0;
        check_cuda(cudaEventSynchronize(stamps_[second].get()), "timing a task");
        check_cuda(cudaEventElapsedTime(&milliseconds, stamps_[first].get(), stamps_[second].get()), "timing a task");
        return 1e3 * milliseconds;
    }

private:
    /// The application launches on this device, so it is nearly always current already.
    std::optional<OnDevice> select() const {
        int current = -1;
        if (cudaGetDevice(&current) == cudaSuccess && current == device_) return std::nullopt;
        return std::optional<OnDevice>(std::in_place, device_);
    }

    std::optional<OnDevice> while_destroyed_; ///< first, so that it outlives the streams and the events
    int device_;
    ByLane<cudaStream_t> streams_;
    ByLane<EventRing> events_;
    std::vector<CudaEvent> stamps_;
    std::optional<Stager> stager_;
    std::deque<CudaStream> own_streams_; ///< last, so that their work ends before the stager goes
};

} // namespace

std::unique_ptr<Driver> open_cuda_driver(int device) {
    return std::make_unique<CudaDriver>(device);
}

} // namespace dovetail::stepping
