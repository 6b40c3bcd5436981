#include <dovetail/executor/clock.hpp>
#include <dovetail/executor/codec/codec.hpp>
#include <dovetail/executor/stepping/driver.hpp>

namespace dovetail::stepping {

namespace {

class CpuDriver final : public Driver {
public:
    std::shared_ptr<std::byte> allocate(Bytes size) override {
        std::shared_ptr<std::byte> memory = allocate_pageable(size);
        discard({memory.get(), size}, {});
        return memory;
    }
    std::shared_ptr<std::byte> allocate_pinned(Bytes size) override { return allocate_pageable(size); }

    CUstream_st* attach(CUstream_st* /*stream*/) override { return nullptr; }

    void copy(Lane /*lane*/, std::span<const Transfer> transfers, HostMemory /*memory*/) override {
        for (const Transfer& transfer : transfers) copy_on_host(transfer);
    }
    void unpack(Lane /*lane*/, std::span<const std::byte> packed, std::span<std::byte> plain) override {
        codec::unpack(packed, plain);
    }
    Bytes pack(Lane /*lane*/, std::span<const std::byte> plain, FloatFormat format,
               std::span<std::byte> room) override {
        return codec::pack(plain, format, room);
    }
    void record(Lane /*lane*/, Mark /*mark*/) override {}
    void wait(Lane /*waiter*/, Lane /*lane*/, Mark /*mark*/) override {}
    void synchronize(Lane /*lane*/, Mark /*mark*/) override {}
    void discard(std::span<std::byte> bytes, const Marks& /*after*/) override { std::ranges::fill(bytes, poison); }

    void stamp(std::size_t number) override {
        if (number >= stamps_.size()) stamps_.resize(number + 1);
        stamps_[number] = clock_.elapsed();
    }
    Micros time_between(std::size_t first, std::size_t second) override { return stamps_[second] - stamps_[first]; }

private:
    Stopwatch clock_;
    std::vector<Micros> stamps_;
};

} // namespace

std::unique_ptr<Driver> open_cpu_driver() {
    return std::make_unique<CpuDriver>();
}

} // namespace dovetail::stepping
