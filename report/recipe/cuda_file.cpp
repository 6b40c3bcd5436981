#include <dovetail/model/lost_order.hpp>
#include <dovetail/report/recipe/cuda_frame.hpp>
#include <dovetail/report/recipe/cuda_limits.hpp>
#include <dovetail/report/recipe/cuda_statements.hpp>
#include <dovetail/report/recipe/recipe.hpp>
#include <dovetail/report/text.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace dovetail {

namespace recipe {
namespace {

/// As many as `dovetail run` keeps. It must exceed the distance of every carried wait.
constexpr int overlapped_iterations = 4;

using FrameFields = std::map<std::string_view, std::string>;

/// In one pass, so that a user's name that looks like a field is left alone.
std::string fill_frame(FrameFields& fields) {
    std::string text;
    std::string_view rest = cuda_frame;
    for (std::size_t open = rest.find('@'); open != std::string_view::npos; open = rest.find('@')) {
        const std::size_t close = rest.find('@', open + 1);
        text.append(rest.substr(0, open)).append(fields[rest.substr(open + 1, close - open - 1)]);
        rest.remove_prefix(close + 1);
    }
    return text.append(rest);
}

/// FNV-1a, which is the same with every standard library.
std::uint32_t fingerprint(std::string_view text) {
    std::uint32_t hash = 2166136261U;
    for (const char character : text) hash = (hash ^ static_cast<unsigned char>(character)) * 16777619U;
    return hash;
}

bool can_be_captured(const Plan& plan) {
    return std::ranges::none_of(plan.steps, [](const Step& step) {
        return runs_on_host_thread(step.kind) ||
               ((step.kind == OpKind::h2d || step.kind == OpKind::d2h) && step.memory == HostMemory::pageable);
    });
}

std::vector<std::string> differences_from_back_end(const Machine& machine, const Plan& plan, DeviceId device) {
    const auto takes = [&](Route route) {
        return std::ranges::any_of(plan.steps, [&](const Step& step) { return step.route == route; });
    };
    std::vector<std::string> found;
    if (takes(Route::staged))
        found.emplace_back(
            "leaves pageable copies to the driver, which is slower than the plan's staging; pin that memory");
    if (takes(Route::batched))
        found.emplace_back("makes a call for each small copy, which is slower than the plan's batches");
    if (plan.launch == Launch::graph && !can_be_captured(plan))
        found.emplace_back(
            "uses streams in place of the plan's graph, since it has pageable copies or steps of the host");
    if (!plan.blocks.empty() && machine.devices[device].alignment == 0 && plan.memory_limit != unlimited_memory)
        found.emplace_back("reuses no memory and so may exceed the limit, since the machine has no 'alignment'");
    return found;
}

void add_buffer_fields(FrameFields& fields, const Workload& workload, const CudaMemory& memory) {
    for (const auto& [id, identifier] : memory.host_buffers()) {
        const Buffer& buffer = workload.buffers[id];
        fields["BUFFER_INDICES"] += fmt::format("    {},\n", identifier);
        fields["HOST_BUFFERS"] +=
            fmt::format("    {{{}, {}, Memory::{}, {}}},\n", string_literal(buffer.name), buffer.size,
                        buffer.in_device_memory ? "device" : name_of(buffer.memory), buffer.changes);
    }
    fields["BUFFER_COUNT"] = std::to_string(memory.host_buffers().size());
    fields["ARENA_BYTES"] = std::to_string(memory.arena_bytes());
}

void add_scratch_fields(FrameFields& fields, const Plan& plan, const CudaMemory& memory) {
    const auto is_bare_copy = [](const Step& step) { return step.moves_value() && step.operands.empty(); };
    if (std::ranges::none_of(plan.steps, is_bare_copy)) return;
    fields["MORE_STATE"] += "    char* pinned_scratch = nullptr; // for copies that name a size and no buffer\n"
                            "    std::vector<char> pageable_scratch;\n";
    fields["MORE_SET_UP"] +=
        fmt::format("    RECIPE_CHECK(cudaMallocHost(&state.pinned_scratch, {}));\n"
                    "    state.pageable_scratch.assign({}, '\\1');\n",
                    std::max<Bytes>(1, memory.pinned_scratch_bytes()), memory.pageable_scratch_bytes());
    fields["MORE_TEAR_DOWN"] += "    note(cudaFreeHost(state.pinned_scratch));\n";
}

void add_graph_fields(FrameFields& fields) {
    fields["GRAPH_FUNCTIONS"] = cuda_graph_functions;
    fields["MORE_STATE"] += "    cudaGraphExec_t graph = nullptr;\n"
                            "    Buffers captured{};\n"
                            "    cudaEvent_t junction = nullptr;\n";
    fields["MORE_SET_UP"] += "    RECIPE_CHECK(cudaEventCreateWithFlags(&state.junction, cudaEventDisableTiming));\n";
    fields["MORE_TEAR_DOWN"] += "    if (state.graph) note(cudaGraphExecDestroy(state.graph));\n"
                                "    if (state.junction) note(cudaEventDestroy(state.junction));\n";
}

void add_step_fields(FrameFields& fields, const CudaStatements& statements, bool as_graph) {
    for (const KernelSlot& slot : statements.slots())
        fields["KERNEL_INDICES"] += fmt::format("    {}, // {}\n", slot.identifier, slot.comment);
    const std::set<std::size_t> last_streams = as_graph ? std::set<std::size_t>{0} : statements.last_streams();
    fields["KERNEL_COUNT"] = std::to_string(statements.slots().size());
    fields["STREAM_COUNT"] = std::to_string(std::max<std::size_t>(1, statements.stream_count()));
    fields["EVENT_COUNT"] = std::to_string(statements.event_count());
    fields["LAST_STREAM_COUNT"] = std::to_string(last_streams.size());
    fields["LAST_STREAMS"] = fmt::format("{}", fmt::join(last_streams, ", "));
    fields["RESIDENT_UPLOADS"] = statements.resident_uploads();
    fields["RESIDENT_DOWNLOADS"] = statements.resident_downloads();
    fields["STEPS"] = statements.iteration();
    fields["ISSUE"] = as_graph ? "launch_graph" : "issue_steps";
}

CudaRecipe write_cuda_file(const Machine& machine, const Schedule& schedule) {
    const Plan& plan = schedule.plan;
    const Workload& workload = *schedule.workload;
    const DeviceId device = require_plain_cuda(machine, schedule);
    const bool as_graph = plan.launch == Launch::graph && can_be_captured(plan);
    const bool overlaps = plan.overlaps && plan.launch == Launch::streams;
    const CudaMemory memory(machine, schedule, device, overlaps);

    CudaRecipe result{.differences = differences_from_back_end(machine, plan, device)};
    FrameFields fields{
        {"TITLE", fmt::format("{} on {}, where an iteration is predicted to take {}", in_comment(workload.name),
                              in_comment(machine.name), format_time(schedule.time()))},
        {"NAMESPACE", Identifiers().make("recipe", workload.name)},
        {"MOST_IN_FLIGHT", std::to_string(overlaps ? overlapped_iterations : 1)}};
    if (const std::optional<std::string> lost = describe_lost_order(schedule))
        fields["WARNING"] = fmt::format(
            "// WARNING: This code may run ops at once that were written in order, since\n// {}.\n", printable(*lost));
    for (const std::string& difference : result.differences)
        fields["DIFFERENCES"] += fmt::format("// This code {}.\n", difference);
    add_buffer_fields(fields, workload, memory);
    add_scratch_fields(fields, plan, memory);
    if (as_graph) add_graph_fields(fields);
    add_step_fields(fields, CudaStatements(schedule, memory, overlaps), as_graph);
    fields["FINGERPRINT"] = fmt::format("plan_{:08x}", fingerprint(fill_frame(fields)));
    result.code = fill_frame(fields);
    return result;
}

} // namespace
} // namespace recipe

CudaRecipe recipe_to_cuda(const Machine& machine, const Schedule& schedule) {
    return recipe::write_cuda_file(machine, schedule);
}

} // namespace dovetail
