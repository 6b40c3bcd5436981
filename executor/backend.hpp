#pragma once

#include <dovetail/executor/kernel.hpp>
#include <dovetail/model/measurement.hpp>
#include <dovetail/model/plan.hpp>

#include <algorithm>
#include <memory>
#include <span>
#include <string>

struct CUstream_st;

namespace dovetail {

class FileBuffers;

/// Each buffer's place in host memory. Buffers that start or end on a device have one too, for loading and checking.
struct HostBuffers : IdVector<BufferId, std::span<std::byte>> {
    using IdVector::IdVector;
    HostBuffers() = default;
    HostBuffers(IdVector memory) : IdVector(std::move(memory)) {}

    /// The places of those in Plan::on_disk, which need no memory.
    std::shared_ptr<FileBuffers> files;
};

/// A plan made ready: memory allocated, threads or graph built. The executions of one back end share its
/// streams and device memory, so run one at a time, and load() again after another has run.
class Execution {
public:
    virtual ~Execution() = default;

    /// Overwrites the device's memory, so that what an earlier run left there cannot hide a missing copy.
    virtual void wipe() = 0;
    /// Copies the preloaded blocks from the host buffers. Not part of a run's time.
    virtual void load() = 0;
    /// Runs the plan once. Gives the wall time from the first call until the host has seen the last step end.
    virtual Micros run() = 0;
    /// How long the last run took to make its calls; 0 from a back end that makes none ahead of the work.
    virtual Micros issue_time() const { return 0; }
    /// Starts a run after the work that is on the caller's stream, and makes later work there wait for it.
    /// False, with nothing done, from a back end without CUDA streams.
    virtual bool start(CUstream_st* /*stream*/) { return false; }
    /// Until the run that start() began has ended.
    virtual void finish() {}
    /// Runs it once while timing each step.
    virtual Trace trace() = 0;
    /// Copies the kept blocks into the host buffers. Not part of a run's time.
    virtual void unload() = 0;

    /// Gives a buffer other host memory of the same kind, from the next run on. Runs in flight keep theirs.
    /// It frees nothing, copies nothing and waits for nothing.
    virtual void rebind(BufferId buffer, std::span<std::byte> memory);
    /// load() for the blocks of one buffer.
    virtual void reload(BufferId /*buffer*/) { load(); }

    /// A run is in flight from submit() until collect(). Meanwhile only those two and rebind() may be called.
    static constexpr std::size_t most_in_flight = 4;
    /// Starts a run. If the plan overlaps, it may run beside that many of the latest runs in flight, and it follows
    /// all others wholly. If it throws, nothing is running and this run is not in flight.
    virtual void submit(std::size_t /*beside*/) { run(); }
    /// Waits for the oldest run in flight, and throws what that threw. The later ones go on.
    virtual void collect() {}
};

struct DeviceInfo {
    std::string name;   ///< "NVIDIA H100 80GB HBM3"
    std::string driver; ///< empty for the CPU
    Bytes memory = 0;
    Bytes free_memory = 0;
    int hardware_queues = 0; ///< that streams share; 0 where there is no such limit
    std::size_t cards = 1;   ///< this one and those after it, among which a plan's devices are dealt out

    /// For each of the machine's devices.
    Bytes usable_memory(const Machine& machine) const;
};

/// What differs between back ends, for the code that measures them and plans for them.
struct Capabilities {
    std::string family;                 ///< back ends of one family drive the same device, and share its profile
    bool is_host = false;               ///< the host's own cores and memory stand in for a device
    bool has_copy_engines = false;      ///< copies cross a link, by direct memory access, staged or in batches
    bool has_graphs = false;            ///< a whole plan can be launched in one call
    bool has_matrix_product = true;     ///< the built-in `gemm` runs on the device
    std::uint32_t launch_queue_depth{}; ///< calls that may be pending before the next one blocks; 0 for no limit
    bool can_unpack = true;             ///< it runs plans with packed constants
};

/// Does what codec::pack does.
using Packer = std::function<Bytes(std::span<const std::byte> plain, FloatFormat format, std::span<std::byte> room)>;

class Backend {
public:
    virtual ~Backend() = default;

    virtual std::string name() const = 0;
    virtual Capabilities capabilities() const = 0;
    /// What to plan for.
    virtual Launch launch() const = 0;
    virtual DeviceInfo device() const = 0;

    /// Page-aligned and uninitialised.
    virtual std::shared_ptr<std::byte> allocate_host(Bytes size, HostMemory memory) = 0;
    /// Pinned likewise, for memory whose allocation a user waits for. The driver's own allocator is many times slower.
    virtual std::shared_ptr<std::byte> allocate_pinned_quickly(Bytes size) {
        return allocate_host(size, HostMemory::pinned);
    }

    /// The kind of memory that the application allocated itself. Device memory counts as mapped: it is used in place.
    virtual HostMemory kind_of(const void* /*memory*/) const { return HostMemory::pinned; }
    /// Pins pageable memory for as long as the result is held; null if it cannot. kind_of() still says pageable.
    virtual std::shared_ptr<void> pin(std::span<std::byte> /*memory*/) { return nullptr; }
    /// Packs up to `largest` bytes of pinned memory on the device, and holds twice that much of its memory meanwhile.
    /// Null from a back end that leaves packing to the host's cores.
    virtual Packer packer(Bytes /*largest*/) { return nullptr; }
    /// The arguments, and the back end, must outlive the result.
    /// It is launched as the plan says. Preparing leaves the host buffers alone, and the first run may still load code.
    virtual std::unique_ptr<Execution> prepare(const Workload& workload, const Machine& machine, const Plan& plan,
                                               const KernelLibrary& kernels, const HostBuffers& host) = 0;
};

/// "cuda", "cuda-graph", "cpu", "opencl", or "auto": CUDA where it can use that GPU, else the CPU.
/// Throws InputError for another name, and DeviceError, in plain words, if the GPU that was asked for cannot be used.
std::unique_ptr<Backend> open_backend(std::string_view name, int device = 0);

/// The names that open_backend() takes.
std::vector<std::string> backend_names();

/// Leaves the choice to open_backend(), which takes a GPU where there is one.
inline constexpr std::string_view automatic_backend = "auto";

/// What a prediction needs to know of a back end that it does not open, and that this build may not even have.
struct BackendKind {
    std::string family; ///< as in Capabilities
    Launch launch = Launch::streams;
};

/// Throws InputError unless it is one of backend_names(). The automatic choice is taken to be a GPU.
BackendKind backend_kind(std::string_view name);

/// Why CUDA, or this build on that GPU, cannot be used, in plain words; empty if it can.
/// A number that no GPU has is left for open_backend() to refuse.
std::string why_no_gpu(int device);

} // namespace dovetail
