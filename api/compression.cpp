#include "compression.hpp"

#include <dovetail/executor/codec/codec.hpp>
#include <dovetail/executor/measure/elements.hpp>
#include <dovetail/executor/measure/test_data.hpp>
#include <dovetail/model/packing.hpp>

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace dovetail {

namespace {

double ratio_to_plan_with(std::span<const std::byte> plain, FloatFormat format) {
    if (codec::estimate_ratio(plain, format) <= 1) return 1;
    return ratio_with_room_to_spare(plain.size(), codec::packed_size(plain, format));
}

/// Buffers whose real ratio is not the stated one.
class Surprises {
public:
    void add(const Buffer& stated, double real) {
        if (first_name_.empty()) first_name_ = stated.name;
        ++count_;
        plain_ += static_cast<double>(stated.size);
        stated_ += static_cast<double>(stated.size) / stated.compression;
        real_ += static_cast<double>(stated.size) / real;
    }

    void tell(const Observer& observer) const {
        if (count_ == 0) return;
        const std::string names =
            fmt::format("'{}'{}", first_name_, count_ > 1 ? fmt::format(" and {} more", count_ - 1) : "");
        observer.note(real_ >= plain_
                          ? fmt::format("The data of {} does not shrink, so it stays plain.", names)
                          : fmt::format("Planning with a ratio of {:.3g} for {}, as measured, not the stated {:.3g}.",
                                        plain_ / real_, names, plain_ / stated_));
    }

private:
    std::string first_name_;
    std::size_t count_ = 0;
    double plain_ = 0, stated_ = 0, real_ = 0;
};

/// The input that a run will have, for one buffer at a time.
class InputPreview {
public:
    InputPreview(Backend& backend, const Workload& workload, const KernelLibrary& kernels,
                 std::span<const BufferFiles> files, std::uint64_t seed)
        : backend_(backend), workload_(workload), kernels_(kernels), seed_(seed),
          is_conditioned_(conditioned_buffers(workload, kernels)) {
        for (const BufferFiles& entry : files)
            if (!entry.load.empty()) loads_[entry.buffer] = &entry;
    }

    /// Valid until the next call.
    std::span<const std::byte> of(BufferId id) {
        if (is_conditioned_[id] && !loads_.contains(id)) {
            if (!all_) all_.emplace(backend_, workload_, kernels_, seed_);
            return all_->buffers()[id];
        }
        const Buffer& buffer = workload_.buffers[id];
        scratch_.resize(buffer.size);
        if (loads_.contains(id))
            load_buffer(*loads_[id], scratch_);
        else
            fill_with_weights(scratch_, buffer.format, seed_of_buffer(seed_, id));
        return scratch_;
    }

private:
    Backend& backend_;
    const Workload& workload_;
    const KernelLibrary& kernels_;
    std::uint64_t seed_;
    IdVector<BufferId, bool> is_conditioned_;
    std::map<BufferId, const BufferFiles*> loads_;
    std::optional<TestData> all_;
    std::vector<std::byte> scratch_;
};

bool has_compression(const Workload& workload) {
    return std::ranges::any_of(workload.buffers, [](const Buffer& buffer) { return buffer.compression > 1; });
}

} // namespace

double ratio_with_room_to_spare(Bytes plain, Bytes packed) {
    constexpr double spare_part = 0.003, spare_bytes = 128;
    return std::max(1.0, static_cast<double>(plain) / (static_cast<double>(packed) * (1 + spare_part) + spare_bytes));
}

void measure_stated_ratios(Testbed& testbed, Workload& workload, const KernelLibrary& kernels,
                           std::span<const BufferFiles> files, std::uint64_t seed, const Observer& observer) {
    if (!has_compression(workload)) return;
    if (!testbed.backend().capabilities().can_unpack) {
        observer.warn(
            fmt::format("the {} back end cannot unpack, so every buffer stays plain", testbed.backend().name()));
        for (Buffer& buffer : workload.buffers) buffer.compression = 1;
        return;
    }
    constexpr double worth_telling = 0.02;
    const IdVector<BufferId, std::string_view> obstacles = obstacles_to_packing(workload);
    InputPreview input(testbed.backend(), workload, kernels, files, seed);
    Surprises plain, other;
    for (const BufferId id : workload.buffers.ids()) {
        Buffer& buffer = workload.buffers[id];
        if (buffer.compression <= 1 || !obstacles[id].empty()) continue;
        observer.progress("measuring compression", index(id), workload.buffers.size());
        const double real = ratio_to_plan_with(input.of(id), buffer.format);
        if (real <= 1)
            plain.add(buffer, real);
        else if (std::abs(real / buffer.compression - 1) > worth_telling)
            other.add(buffer, real);
        buffer.compression = real;
    }
    plain.tell(observer);
    other.tell(observer);
}

void measure_constants(const Testbed& testbed, Workload& workload, const HostBuffers& memory) {
    if (!testbed.backend().capabilities().can_unpack) return;
    const IdVector<BufferId, std::string_view> obstacles = obstacles_to_packing(workload);
    for (const BufferId id : workload.buffers.ids()) {
        if (!obstacles[id].empty()) continue;
        Buffer& buffer = workload.buffers[id];
        buffer.format = codec::best_format(memory[id]);
        buffer.compression = ratio_to_plan_with(memory[id], buffer.format);
    }
}

void ready_for_packing(Testbed& testbed, const Workload& workload, Machine& machine) {
    if (!has_compression(workload)) return;
    testbed.time_codec(machine);
    if (testbed.backend().capabilities().is_host) return;
    for (Device& device : machine.devices) device.alignment = std::lcm(device.alignment, codec::gpu_alignment);
}

} // namespace dovetail
