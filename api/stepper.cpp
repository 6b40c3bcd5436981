#include "stepper.hpp"

#include "bound_memory.hpp"
#include "compression.hpp"
#include "ordered_planning.hpp"
#include "stepped_forms.hpp"
#include "testbed.hpp"

#include <dovetail/executor/stepping/walker.hpp>

#include <fmt/format.h>

namespace dovetail {

namespace {

std::string_view backend_to_step(const PlanOptions& options) {
    if (!options.plan_file.empty()) throw InputError("a Stepper makes its own plan; leave plan_file empty");
    if (const BackendKind kind = backend_kind(options.backend); kind.family == "opencl" || kind.launch == Launch::graph)
        throw InputError(fmt::format("a Stepper cannot use the {} back end; use cuda or cpu", options.backend));
    return options.backend;
}

bool share_bytes(std::span<const std::byte> one, std::span<const std::byte> other) {
    return !one.empty() && !other.empty() && std::less{}(one.data(), std::to_address(other.end())) &&
           std::less{}(other.data(), std::to_address(one.end()));
}

} // namespace

class Stepper::State {
public:
    State(const Graph& graph, const PlanOptions& options, std::span<std::byte> arena,
          std::unique_ptr<stepping::Driver> driver)
        : testbed(backend_to_step(options), options.device, {.progress = options.schedule.progress},
                  Testbed::Code::callbacks),
          lanes(driver ? std::move(driver) : driver_for(testbed.backend(), options.device)), workload_(graph.workload_),
          memory_(workload_, graph.memory_), serials_(graph.serials_), listed_at_(graph.listed_at_),
          views_(workload_.ops.size()), options_(options.schedule), callers_arena_(arena) {
        if (workload_.ops.empty()) throw InputError("a Stepper needs a graph with at least one task");
        if (!graph.on_disk_.empty() || !options.scratch.empty() || options_.may_spill)
            throw InputError("a Stepper cannot use the disk; plan the graph as a Program");
        if (arena.data() != nullptr) check_arena();
        describe_buffers();
        machine = as_stepped(options.machine ? *options.machine : testbed.profile_for_graph(workload_));
        if (options.compress) measure_constants(testbed, workload_, memory_.buffers());
        ready_for_packing(testbed, workload_, machine);
        options_.memory_limit = arena.data() != nullptr ? std::min<Bytes>(options_.memory_limit, arena.size())
                                                        : testbed.cap(options_.memory_limit, machine);
        schedule = plan_in_order(workload_, machine, options_);
        walker();
    }
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() {
        try {
            lanes.synchronize();
        } catch (...) { // only an explicit wait() can report it
        }
    }

    /// Made again here if replan() could not allocate its arena.
    stepping::Walker& walker() {
        if (walker_) return *walker_;
        std::span<std::byte> arena =
            callers_arena_.first(std::min<Bytes>(callers_arena_.size(), options_.memory_limit));
        if (const Bytes size = arena_to_step(schedule, options_.memory_limit); arena.data() == nullptr && size > 0) {
            own_arena_ = lanes.driver().allocate(size);
            arena = {own_arena_.get(), size};
        }
        forms_ = std::make_unique<SteppedForms>(testbed.backend(), workload_, schedule, memory_.buffers());
        return walker_.emplace(schedule, options_.iterations > 1, forms_->host_buffers(), arena, lanes);
    }

    void begin(CUstream_st* stream, const PassOptions& options) {
        if (!walker().is_in_pass() && forms_->is_any_outdated()) {
            lanes.attach(stream);
            forms_->pack_outdated(walker(), lanes);
        }
        stream_ = walker().begin(stream, options.timed);
    }

    Task acquire(OpId op) {
        const std::vector<View> views = walker().acquire(op);
        views_[op].resize(views.size());
        for (std::size_t at = 0; at < views.size(); ++at) views_[op][listed_at_[op][at]] = views[at];
        return {views_[op], stream_};
    }

    void rebind(const Access& handle, std::span<const std::byte> memory) {
        const BufferId id = handle.buffer;
        if (!serials_.has(id) || (handle.buffer_serial != 0 && handle.buffer_serial != serials_[id]))
            throw InputError("the buffer to rebind belongs to another graph");
        const Buffer& buffer = workload_.buffers[id];
        const std::span<std::byte> bytes = memory_.fit(id, memory);
        if (testbed.backend().kind_of(memory.data()) != buffer.memory)
            workload_.reject(buffer, "was planned for another kind of memory (pinned, pageable or device); plan again");
        refuse_overlap_with_arena(id, bytes);
        walker().rebind(id, bytes);
        memory_.rebind(id, bytes);
        forms_->outdate(id, walker());
        if (walker().is_in_pass()) forms_->pack_outdated(walker(), lanes);
    }

    void replan() {
        if (walker().is_in_pass()) throw InputError("cannot plan again within a pass; call end() first");
        const std::map<OpId, Micros> times = walker().measured_times();
        if (times.empty())
            throw InputError("no task was timed under this plan; run a pass with begin(stream, {.timed = true}) first");
        for (const auto& [op, time] : times) workload_.ops[op].time = time;
        Schedule planned = plan_in_order(workload_, machine, options_);
        lanes.synchronize();
        schedule = std::move(planned);
        walker_.reset();
        forms_.reset();
        own_arena_.reset(); // before the next is allocated, to stay within the limit
        walker();
    }

    Testbed testbed;
    stepping::Lanes lanes;
    Machine machine;
    Schedule schedule;

private:
    void check_arena() const {
        if (const auto past = reinterpret_cast<std::uintptr_t>(callers_arena_.data()) % stepping::block_alignment)
            throw InputError(fmt::format("the arena must start at a multiple of {} bytes, but starts {} past one",
                                         stepping::block_alignment, past));
        const Backend& backend = testbed.backend();
        if (!backend.capabilities().is_host && backend.kind_of(callers_arena_.data()) != HostMemory::mapped)
            throw InputError("the arena must be device memory, but lies on the host");
    }

    void describe_buffers() {
        for (const BufferId id : workload_.buffers.ids()) {
            const std::span<const std::byte> memory = memory_.buffers()[id];
            if (memory.empty()) continue;
            refuse_overlap_with_arena(id, memory);
            Buffer& buffer = workload_.buffers[id];
            buffer.memory = testbed.backend().kind_of(memory.data());
            buffer.in_device_memory = buffer.memory == HostMemory::mapped;
        }
    }

    void refuse_overlap_with_arena(BufferId id, std::span<const std::byte> memory) const {
        if (share_bytes(memory, callers_arena_)) workload_.reject(workload_.buffers[id], "overlaps the arena");
    }

    Workload workload_; ///< as declared, with the measured times
    BoundMemory memory_;
    IdVector<BufferId, std::uint32_t> serials_;
    IdVector<OpId, std::vector<std::size_t>> listed_at_;
    IdVector<OpId, std::vector<View>> views_; ///< of each task's latest acquire(), in the application's order
    ScheduleOptions options_;
    std::span<std::byte> callers_arena_;
    std::shared_ptr<std::byte> own_arena_;
    std::unique_ptr<SteppedForms> forms_;
    std::optional<stepping::Walker> walker_;
    CUstream_st* stream_ = nullptr;
};

Stepper::Stepper(const Graph& graph, const PlanOptions& options, std::span<std::byte> arena)
    : Stepper(graph, options, arena, nullptr) {}
Stepper::Stepper(const Graph& graph, const PlanOptions& options, std::span<std::byte> arena,
                 std::unique_ptr<stepping::Driver> driver)
    : state_(std::make_unique<State>(graph, options, arena, std::move(driver))) {}
Stepper::Stepper(Stepper&&) noexcept = default;
Stepper& Stepper::operator=(Stepper&&) noexcept = default;
Stepper::~Stepper() = default;

void Stepper::begin(CUstream_st* stream, const PassOptions& options) {
    state_->begin(stream, options);
}

Task Stepper::acquire(OpId task) {
    return state_->acquire(task);
}

void Stepper::release(OpId task) {
    state_->walker().release(task);
}

PassCounts Stepper::end() {
    return state_->walker().end();
}

void Stepper::wait() {
    state_->lanes.synchronize();
}

void Stepper::rebind(const Access& handle, std::span<const std::byte> memory) {
    state_->rebind(handle, memory);
}

void Stepper::replan() {
    state_->replan();
}

const Schedule& Stepper::schedule() const {
    return state_->schedule;
}

const Machine& Stepper::machine() const {
    return state_->machine;
}

std::string Stepper::backend() const {
    return state_->testbed.backend().name();
}

} // namespace dovetail
