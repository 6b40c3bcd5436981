#pragma once

#include <dovetail/importers/import.hpp>
#include <dovetail/importers/traces/call_sites.hpp>
#include <dovetail/model/workload.hpp>

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>

/// Profilers' traces: what each reader gives, whatever its format, and the workload that is made of it.
namespace dovetail::traces {

/// Joins a call to what it caused. A correlation id is unique only within its process.
using Correlation = std::uint64_t;
inline constexpr Correlation no_correlation = 0;

/// Of a correlation or a stream.
constexpr std::uint64_t process_of(std::uint64_t id) {
    return id >> 32;
}

/// A longer pause between two ops of a stream has a cause of its own.
inline constexpr Micros back_to_back = 8;

struct Interval {
    Micros start = 0;
    Micros end = 0;
    Micros length() const { return end - start; }
};

/// One op on a GPU.
struct Activity {
    OpKind kind = OpKind::kernel;
    std::string name; ///< of a kernel
    Interval time;
    std::uint32_t device = 0;
    std::uint64_t stream = 0; ///< unique among all processes
    Correlation correlation = no_correlation;
    std::optional<Bytes> bytes;
    bool pageable = false;
    double blocks = 0;        ///< of a kernel's grid; 0 if not known
    bool on_demand = false;   ///< a copy of managed memory that no call asked for
    std::uint32_t thread = 0; ///< see number_threads()

    bool is_copy() const { return kind == OpKind::h2d || kind == OpKind::d2h; }
};

enum class CallKind : std::uint8_t { other, sync, wait };

struct Call {
    CallKind kind = CallKind::other;
    Interval time;
    std::uint64_t thread = 0;
    std::optional<Bytes> bytes; ///< ROCm gives a copy's size only here
};

/// A stream's wait for an event, where the trace says whose event it is.
struct EventWait {
    std::uint32_t device = 0;
    std::uint64_t stream = 0;
    std::uint64_t awaited_stream = 0;
    Correlation record = no_correlation;
};

struct NamedRange {
    std::string name;
    Interval time; ///< on the host
};

struct Trace {
    std::vector<Activity> activities;
    std::unordered_map<Correlation, Call> calls;
    std::unordered_map<Correlation, EventWait> waits; ///< by the call that waits
    std::vector<NamedRange> ranges;
    CallSites sites;
    std::map<std::uint32_t, std::string> gpus; ///< their names, by device
    double multiprocessors = 0;                ///< 0 if not known
    std::size_t untimed = 0;                   ///< the ops that are left out because they have no time
    std::uint32_t threads = 1;                 ///< that issue ops side by side
    std::vector<std::string> notes;            ///< each starts with "the"

    /// A profiler that lost an op's times writes zeros.
    void add(Activity activity);
    void sort_by_start();
    /// From the first start to the last end, once there are activities in order.
    Interval span() const;
    const Call* call_of(const Activity& activity) const;

    /// By its launch geometry. Where the trace does not say, a small card is the cautious guess: fewer kernels seem to
    /// fit side by side.
    double share_of(const Activity& activity) const {
        return activity.blocks > 0 ? std::min(1.0, activity.blocks / (multiprocessors > 0 ? multiprocessors : 80)) : 1;
    }
};

/// By the name of a CUDA or HIP function.
CallKind kind_of_call(std::string_view name);
/// By a name such as "Memcpy HtoD (Pageable -> Device)" or "[CUDA memcpy Device-to-Host]".
OpKind kind_of_copy(std::string_view name);
/// Without the return type, namespaces, template arguments and parameters.
std::string short_kernel_name(std::string_view name);

Trace read_torch(const std::string& path);
Trace read_nsys_sqlite(const std::string& path);
Trace read_nsys_csv(std::string_view text, const std::string& file);

Imported to_workload(Trace trace, const std::string& file, const ImportOptions& options);

} // namespace dovetail::traces
