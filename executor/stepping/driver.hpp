#pragma once

#include <dovetail/executor/backends/addresses.hpp>

#include <algorithm>
#include <array>

namespace dovetail::stepping {

/// Blocks, and so the arena, start at multiples of this.
inline constexpr Bytes block_alignment = 256;

/// A stream, by what it carries.
enum class Lane : std::uint8_t { caller, uploads, downloads, within_device };
inline constexpr std::array all_lanes{Lane::caller, Lane::uploads, Lane::downloads, Lane::within_device};

/// The n-th event that was recorded on a lane, from 1. Mark 0 has always been reached.
using Mark = std::uint64_t;

template <class T>
struct ByLane {
    std::array<T, all_lanes.size()> values{};

    T& operator[](Lane lane) { return values[static_cast<std::size_t>(lane)]; }
    const T& operator[](Lane lane) const { return values[static_cast<std::size_t>(lane)]; }
};

/// The moment at which every lane has reached its mark.
struct Marks : ByLane<Mark> {
    void include(const Marks& other) {
        for (const Lane lane : all_lanes) (*this)[lane] = std::max((*this)[lane], other[lane]);
    }
};

/// All that stepping asks of a device. Each lane does its work in order, and only wait() orders two lanes.
class Driver {
public:
    virtual ~Driver() = default;

    virtual std::shared_ptr<std::byte> allocate(Bytes size) = 0;
    virtual std::shared_ptr<std::byte> allocate_pinned(Bytes size) = 0;

    /// Makes this the caller's lane, and gives the stream to launch on: null on the CPU, and only there.
    virtual CUstream_st* attach(CUstream_st* stream) = 0;

    /// `memory` is the kind of the end that is on the host.
    virtual void copy(Lane lane, std::span<const Transfer> transfers, HostMemory memory) = 0;
    /// Into the arena, from there or from pinned memory.
    virtual void unpack(Lane /*lane*/, std::span<const std::byte> /*packed*/, std::span<std::byte> /*plain*/) {
        throw DeviceError("this driver cannot unpack");
    }
    /// From pinned memory into codec::largest_packed_size() bytes of the arena. The host waits for the form's size.
    virtual Bytes pack(Lane /*lane*/, std::span<const std::byte> /*plain*/, FloatFormat /*format*/,
                       std::span<std::byte> /*room*/) {
        throw DeviceError("this driver cannot pack");
    }
    virtual void record(Lane lane, Mark mark) = 0;
    virtual void wait(Lane waiter, Lane lane, Mark mark) = 0;
    /// The host waits.
    virtual void synchronize(Lane lane, Mark mark) = 0;
    /// These bytes have no value from that moment until their next use. A driver may poison them.
    virtual void discard(std::span<std::byte> /*bytes*/, const Marks& /*after*/) {}

    /// Notes when the caller's lane gets here. The numbers are small, and may be used again.
    virtual void stamp(std::size_t number) = 0;
    /// The host waits for both stamps.
    virtual Micros time_between(std::size_t first, std::size_t second) = 0;
};

/// What the CPU's arena holds where it has no value: as floating point of any width, not a number.
inline constexpr std::byte poison{0xFF};

/// Copies at once, on the calling thread.
std::unique_ptr<Driver> open_cpu_driver();
/// Only in a build with CUDA.
std::unique_ptr<Driver> open_cuda_driver(int device);

} // namespace dovetail::stepping
