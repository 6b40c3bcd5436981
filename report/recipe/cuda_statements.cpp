#include <dovetail/report/recipe/cuda_statements.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <climits>

namespace dovetail::recipe {

namespace {

std::string checked(std::string_view call) {
    return fmt::format("    RECIPE_CHECK({});\n", call);
}

std::string copy_statement(const Place& from, const Place& to, std::string_view stream) {
    if (from.is_contiguous() && to.is_contiguous())
        return checked(fmt::format("cudaMemcpyAsync({}, {}, {}, cudaMemcpyDefault, {})", to.address, from.address,
                                   to.size * to.rows, stream));
    if (std::max(from.pitch, to.pitch) <= INT_MAX)
        return checked(fmt::format("cudaMemcpy2DAsync({}, {}, {}, {}, {}, {}, cudaMemcpyDefault, {})", to.address,
                                   to.pitch, from.address, from.pitch, to.size, to.rows, stream));
    return fmt::format("    for (size_t row = 0; row < {}; ++row) // past the largest pitch of a 2D copy\n    ",
                       to.rows) +
           copy_statement({fmt::format("{} + row * {}", from.address, from.pitch), to.size},
                          {fmt::format("{} + row * {}", to.address, to.pitch), to.size}, stream);
}

std::string memset_statement(const Place& to, int value, std::string_view stream) {
    return checked(to.is_contiguous()
                       ? fmt::format("cudaMemsetAsync({}, {}, {}, {})", to.address, value, to.size * to.rows, stream)
                       : fmt::format("cudaMemset2DAsync({}, {}, {}, {}, {}, {})", to.address, to.pitch, value, to.size,
                                     to.rows, stream));
}

std::string view_initializer(const Place& place) {
    return fmt::format("{{{}, {}, {}, {}}}", place.address, place.size, place.rows, place.pitch);
}

} // namespace

CudaStatements::CudaStatements(const Schedule& schedule, const CudaMemory& memory, bool overlaps)
    : workload_(*schedule.workload), plan_(schedule.plan), memory_(memory), overlaps_(overlaps) {
    Identifiers identifiers;
    std::map<std::string, std::size_t> known_slots;
    for (const StepId id : plan_.steps.ids()) {
        const Step& step = plan_.steps[id];
        if (!runs_on_host_thread(step.kind)) streams_.try_emplace(step.stream);
        for (const StepId awaited : step.waits) events_.try_emplace(awaited);
        if (step.kind == OpKind::kernel || step.kind == OpKind::host) add_slot(id, identifiers, known_slots);
        for (const auto& [access, block] : step.operands)
            if (block == no_id<BlockId> && writes(access.mode)) first_host_write_.try_emplace(access.buffer, id);
    }
    if (overlaps)
        for (const CarriedWait& wait : plan_.carried_waits) events_.try_emplace(wait.awaited);
    // What the issuing thread did itself is over before it issues the next step.
    std::erase_if(events_, [&](const auto& entry) { return runs_on_host_thread(plan_.steps[entry.first].kind); });
    for (std::size_t next = 0; auto& [stream, number] : streams_) number = next++;
    for (std::size_t next = 0; auto& [step, number] : events_) number = next++;
}

void CudaStatements::add_slot(StepId id, Identifiers& identifiers, std::map<std::string, std::size_t>& known) {
    const Op& op = workload_.ops[plan_.steps[id].op];
    const bool on_host = op.kind == OpKind::host;
    const std::string name = op.kernel.empty() ? name_pattern(op.name) : op.kernel;
    const std::string_view what = on_host ? "work on this thread" : op.kernel.empty() ? "the ops" : "the kernel";
    const auto [entry, is_new] = known.try_emplace(fmt::format("{} {}", what, name), slots_.size());
    if (is_new)
        slots_.push_back(
            {identifiers.make(on_host ? "work" : "kernel", name), fmt::format("{} {}", what, in_comment(name))});
    slot_of_[id] = entry->second;
}

std::set<std::size_t> CudaStatements::last_streams() const {
    std::set<StepId> awaited;
    std::map<StreamId, StepId> last;
    for (const StepId id : plan_.steps.ids()) {
        awaited.insert(plan_.steps[id].waits.begin(), plan_.steps[id].waits.end());
        last[plan_.steps[id].stream] = id;
    }
    std::set<std::size_t> found;
    for (const auto& [stream, id] : last)
        if (!awaited.contains(id) && !runs_on_host_thread(plan_.steps[id].kind)) found.insert(streams_.at(stream));
    return found;
}

std::string CudaStatements::stream(const Step& step) const {
    return fmt::format("state.stream[{}]", streams_.at(step.stream));
}

std::string CudaStatements::heading(const Step& step) const {
    constexpr std::array modes{"reads", "writes", "updates"};
    std::vector<std::string> uses;
    for (const Operand& operand : step.operands)
        if (!step.moves_value())
            uses.push_back(fmt::format("{} {}", modes.at(static_cast<std::size_t>(operand.access.mode)),
                                       in_comment(workload_.buffers[operand.access.buffer].name)));
    return fmt::format("    // {}{}{}\n", in_comment(step_name(workload_, step)), uses.empty() ? "" : " ",
                       fmt::join(uses, ", "));
}

/// The driver may read pageable memory during the call, before the stream has reached the copy.
bool CudaStatements::uploads_rewritten_pageable(StepId id) const {
    const Step& step = plan_.steps[id];
    return step.kind == OpKind::h2d && step.memory == HostMemory::pageable &&
           std::ranges::any_of(step.operands, [&](const Operand& piece) {
               const auto write = first_host_write_.find(piece.access.buffer);
               return write != first_host_write_.end() &&
                      (write->second < id || (overlaps_ && !workload_.buffers[write->first].changes));
           });
}

std::string CudaStatements::waits(StepId id) const {
    const Step& step = plan_.steps[id];
    std::string text;
    const auto wait_for = [&](StepId awaited, std::uint32_t iterations_back) {
        if (!events_.contains(awaited)) return;
        const std::string event = iterations_back == 0
                                      ? fmt::format("state.event({})", events_.at(awaited))
                                      : fmt::format("state.event({}, {})", events_.at(awaited), iterations_back);
        text += checked(runs_on_host_thread(step.kind)
                            ? fmt::format("cudaEventSynchronize({})", event)
                            : fmt::format("cudaStreamWaitEvent({}, {}, 0)", stream(step), event));
    };
    for (const StepId awaited : step.waits) wait_for(awaited, 0);
    for (const CarriedWait& carried : plan_.carried_waits)
        if (overlaps_ && carried.waiter == id) wait_for(carried.awaited, carried.distance);
    if ((runs_on_host_thread(step.kind) && streams_.contains(step.stream)) || uploads_rewritten_pageable(id))
        text += checked(fmt::format("cudaStreamSynchronize({})", stream(step)));
    return text;
}

std::string CudaStatements::slot_call(StepId id) const {
    const Step& step = plan_.steps[id];
    const Op& op = workload_.ops[step.op];
    std::vector<std::string> views, arguments;
    views.reserve(step.operands.size());
    arguments.reserve(op.args.size());
    for (const Operand& operand : step.operands) views.push_back(view_initializer(memory_.place(operand)));
    for (const Argument& argument : op.args)
        arguments.push_back(fmt::format("{{{}, {}}}", string_literal(argument.name), argument.value));

    std::string call =
        fmt::format("launch(kernels[{}], {}, {},\n                        {{{}}}", slots_[slot_of_.at(id)].identifier,
                    string_literal(op.name), step.kind == OpKind::host ? "nullptr" : stream(step),
                    fmt::join(views, ",\n                         "));
    const bool has_workspace = step.kind == OpKind::kernel && op.demand.workspace > 0;
    if (has_workspace || !arguments.empty()) call += fmt::format(", {{{}}}", fmt::join(arguments, ", "));
    if (has_workspace) call += ", " + view_initializer(memory_.workspace(step.stream));
    return checked(call + ')');
}

std::string CudaStatements::work(StepId id) const {
    const Step& step = plan_.steps[id];
    if (step.kind == OpKind::sync) return "";
    if (slot_of_.contains(id)) return slot_call(id);
    if (step.kind == OpKind::memset)
        return memset_statement(step.operands.empty() ? memory_.bare_places(id).second
                                                      : memory_.place(step.operands[0]),
                                static_cast<int>(workload_.ops[step.op].argument("value", 0)), stream(step));
    if (step.operands.empty()) {
        const auto [from, to] = memory_.bare_places(id);
        return copy_statement(from, to, stream(step));
    }
    std::string text;
    for (std::size_t at = 0; at + 1 < step.operands.size(); at += 2)
        text += copy_statement(memory_.place(step.operands[at]), memory_.place(step.operands[at + 1]), stream(step));
    return text;
}

std::string CudaStatements::iteration() const {
    std::string text;
    for (const StepId id : plan_.steps.ids()) {
        const Step& step = plan_.steps[id];
        text += heading(step) + waits(id) + work(id);
        if (events_.contains(id))
            text += checked(fmt::format("cudaEventRecord(state.event({}), {})", events_.at(id), stream(step)));
    }
    return text;
}

std::string CudaStatements::resident_copy(BlockId id, OpKind kind) const {
    const Block& block = plan_.blocks[id];
    const Access access{block.buffer, block.region};
    const Place on_host = memory_.place({access}), on_device = memory_.place({access, id});
    return kind == OpKind::h2d ? copy_statement(on_host, on_device, "state.stream[0]")
                               : copy_statement(on_device, on_host, "state.stream[0]");
}

std::string CudaStatements::resident_uploads() const {
    std::string even, odd;
    for (const BlockId id : plan_.blocks.ids()) {
        if (!plan_.blocks[id].preloaded) continue;
        even += resident_copy(id, OpKind::h2d);
        if (memory_.alternates(id)) odd += resident_copy(id, OpKind::h2d);
    }
    return odd.empty() ? even : fmt::format("    state.odd = true;\n{}    state.odd = false;\n{}", odd, even);
}

std::string CudaStatements::resident_downloads() const {
    std::string text;
    for (const BlockId id : plan_.blocks.ids())
        if (memory_.keeps_result(plan_.blocks[id])) text += resident_copy(id, OpKind::d2h);
    return text;
}

} // namespace dovetail::recipe
