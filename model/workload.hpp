#pragma once

#include <dovetail/model/error.hpp>
#include <dovetail/model/ids.hpp>
#include <dovetail/model/region.hpp>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace dovetail {

enum class OpKind : std::uint8_t {
    kernel,
    h2d,
    d2h,
    d2d,
    memset,
    host,       ///< work on the thread that issues the calls, which issues nothing meanwhile
    sync,       ///< that thread waits
    disk_read,  ///< only as a step that planning adds: from a buffer's file into a block of the host
    disk_write, ///< likewise, the other way
};
enum class HostMemory : std::uint8_t { pinned, pageable, mapped, managed };
enum class AccessMode : std::uint8_t { read, write, update };

std::string_view name_of(OpKind kind);
std::string_view name_of(HostMemory memory);

constexpr bool reads(AccessMode mode) {
    return mode != AccessMode::write;
}
constexpr bool writes(AccessMode mode) {
    return mode != AccessMode::read;
}
/// Whether the issuing thread itself waits for this kind of op, so that everything issued later follows it.
constexpr bool runs_on_host_thread(OpKind kind) {
    return kind == OpKind::host || kind == OpKind::sync;
}

/// How the codec reads a buffer's bytes. It decides only how well they shrink.
enum class FloatFormat : std::uint8_t { bf16, fp16, fp32 };

/// Where a buffer's first byte lies in a file.
struct FilePlace {
    std::string path;
    Bytes offset = 0;
};

struct Buffer {
    std::string name;
    Bytes size = 0;
    HostMemory memory = HostMemory::pinned;
    /// The device that holds the value before the first op, and the one that must after the last. Empty for no value.
    std::string starts = "host";
    std::string ends = "host";
    Position position;
    /// The application refills it before each iteration, so it never stays on a device between two.
    bool changes = false;
    /// Of a `mapped` buffer: the application allocated it on the device, so kernels reach it without a link.
    bool in_device_memory = false;
    /// Above 1: it may be held and moved packed, at this ratio of plain bytes to packed ones.
    double compression = 1;
    FloatFormat format = FloatFormat::bf16;
    /// Of a buffer that planning added: it holds the packed form of that one, and may be longer than the form.
    BufferId packs = no_id<BufferId>;
    /// With `starts` or `ends` at the host: the value is in a file there, and the host's memory only caches it.
    bool starts_on_disk = false;
    bool ends_on_disk = false;
    /// Needed only to run. `input` is never written; `output` also takes whatever is spilled before the end.
    FilePlace input;
    FilePlace output;

    bool is_used_over_link() const { return memory == HostMemory::mapped && !in_device_memory; }
    /// Whether every memory sees the same bytes, so that a copy only decides where they are quick to reach.
    bool has_one_address() const { return memory == HostMemory::managed; }
};

struct Access {
    BufferId buffer{};
    Region region;
    AccessMode mode = AccessMode::read;
    /// From a Graph's handle: a number that no buffer of another graph has. Otherwise 0.
    std::uint32_t buffer_serial = 0;

    /// `auto [buffer, region, mode] = access` leaves the serial out.
    template <std::size_t Field>
    auto& get() {
        return std::get<Field>(std::tie(buffer, region, mode));
    }
    template <std::size_t Field>
    const auto& get() const {
        return std::get<Field>(std::tie(buffer, region, mode));
    }
};

struct Argument {
    std::string name;
    double value = 0;
};

struct DeviceTime {
    std::string device;
    Micros time = 0;
};

enum class Precision : std::uint8_t { fp32, fp64, tf32, fp16, bf16 };
/// In the order of the enumeration.
std::vector<std::string> precision_names();

/// What a kernel demands of a device. Its library fills this in, so that planning needs no kernel code.
struct Demand {
    double flops = 0;
    bool double_precision = false;
    Bytes traffic = 0;   ///< through device memory
    Bytes workspace = 0; ///< scratch memory, one piece per stream
    bool has_cpu_twin = false;
    std::size_t revision = 0; ///< of the user's own code, so that a remembered timing is not taken for other code
    /// Of a chunk: the signature of the whole op, and how much of it this is.
    std::shared_ptr<const std::string> whole;
    double part = 1;
    bool is_bound = false;  ///< whether a library has filled this in
    bool is_stated = false; ///< the op itself gives its flops, traffic and precision, and no library replaces them
    Precision precision = Precision::fp32; ///< unless `double_precision` is set
    /// Of a built-in kernel: the bytes that decide how much of a GPU it can fill, usually those of its result.
    Bytes size = 0;
    /// The part of `flops` that is arithmetic. The rest stands for latency, where no curve gives that.
    double efficiency = 1;

    Precision arithmetic() const { return double_precision ? Precision::fp64 : precision; }
};

struct Op {
    std::string name;
    OpKind kind = OpKind::kernel;
    /// Reads, then writes, then updates, each in the order written. An h2d or d2h of a buffer has one read: it moves
    /// the value without changing it. A d2d has a read and a write of equal shape, a memset one write.
    std::vector<Access> accesses;
    /// Extra edges. A sync with neither these nor a stream is a barrier between the ops before and after it.
    std::vector<OpId> after;
    std::string device; ///< empty: the scheduler chooses
    std::optional<StreamId> stream;

    std::optional<Micros> time;
    std::vector<DeviceTime> device_times; ///< if not empty, the op can run on these devices only
    double share = 1;

    Bytes bytes = 0;                        ///< of a copy or memset, with or without buffers
    HostMemory memory = HostMemory::pinned; ///< of a copy; the buffer's, if it has one

    std::string kernel;         ///< empty: a synthetic kernel
    std::vector<Argument> args; ///< sorted by name; a memset has its byte in "value"
    Demand demand;
    std::uint32_t tag = 0; ///< for whoever supplies the kernel
    /// Not 0: the op may run as several, each on the same fraction of every access, cut at multiples of this size.
    Bytes divisible = 0;
    /// Its start and end in the trace that it was imported from. Only pictures use it.
    std::optional<std::pair<Micros, Micros>> recorded;

    Position position;
    /// Planning added this kernel, which reads a packed buffer and writes the one that it `packs`.
    bool unpacks = false;
    /// Where the traced program issued it, such as "aten::to in model.py(12): forward". Only proposals use it.
    std::string source;

    double argument(std::string_view key, double otherwise) const;
    bool moves_value() const { return kind == OpKind::h2d || kind == OpKind::d2h; }
};

/// What the user means, free of any machine. Devices are named; Machine::find_device resolves the names.
struct Workload {
    std::string name;
    std::string file; ///< for messages
    IdVector<BufferId, Buffer> buffers;
    IdVector<OpId, Op> ops;

    /// Whether this is a hand-written schedule.
    bool has_streams() const;
    [[noreturn]] void reject(const Op& op, std::string_view cause) const;
    [[noreturn]] void reject(const Buffer& buffer, std::string_view cause) const;
};

/// With the host memory of its buffers and copies changed to `kind`; only that of the kind `from`, if it is given.
/// Copies of a bare size, and buffers that start or end on a device, are never mapped or managed.
Workload with_host_memory(Workload workload, HostMemory kind, std::optional<HostMemory> from = {});

} // namespace dovetail

template <>
struct std::tuple_size<dovetail::Access> : std::integral_constant<std::size_t, 3> {};
template <std::size_t Field>
struct std::tuple_element<Field, dovetail::Access>
    : std::tuple_element<Field, std::tuple<dovetail::BufferId, dovetail::Region, dovetail::AccessMode>> {};
