#include "written_program.hpp"

#include <dovetail/model/dependencies.hpp>
#include <dovetail/scheduler/lowering/literal.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace dovetail::advice {

namespace {

std::string line_at(const Workload& workload, Position position) {
    return position.line == 0 ? "" : fmt::format("{}:{}", workload.file, position.line);
}

/// An import may explain a short delay by a sync that the program never called. Where calls have sources, it has none.
void forget_seeming_syncs(IdVector<OpId, Op>& ops) {
    constexpr Micros shortest_real_wait = 15;
    if (std::ranges::all_of(ops, &std::string::empty, &Op::source)) return;
    Micros host_reached = 0;
    for (Op& op : ops) {
        if (is_on_device(op) || !op.recorded) continue;
        const Micros waited = op.recorded->second - std::exchange(host_reached, op.recorded->second);
        if (op.kind == OpKind::sync && op.source.empty() && waited < shortest_real_wait)
            op = {.name = std::move(op.name), .kind = OpKind::host, .time = std::max(waited, 0.0)};
    }
}

} // namespace

WrittenProgram::WrittenProgram(const Workload& given)
    : given_ids(written_order(given)), workload(reordered(given, given_ids)),
      is_trace(std::ranges::any_of(given.ops, [](const Op& op) { return op.recorded.has_value(); })),
      declares_data(
          std::ranges::none_of(given.ops, [](const Op& op) { return is_on_device(op) && op.accesses.empty(); })) {
    forget_seeming_syncs(workload.ops);
    // The order of issue already puts an op after the host's. A sync keeps such edges, or it would become a barrier.
    for (Op& op : workload.ops)
        if (op.kind != OpKind::sync)
            std::erase_if(op.after, [&](OpId earlier) { return !is_on_device(workload.ops[earlier]); });
}

std::vector<OpId> WrittenProgram::host_ops_after(OpId id) const {
    std::vector<OpId> found;
    for (OpId next{index(id) + 1}; workload.ops.has(next) && !is_on_device(workload.ops[next]);
         next = OpId{index(next) + 1})
        found.push_back(next);
    return found;
}

std::string WrittenProgram::source_of(OpId id) const {
    const Op& op = workload.ops[id];
    return !op.source.empty() || is_trace ? op.source : line_at(workload, op.position);
}

std::string WrittenProgram::source_of(BufferId id) const {
    return line_at(workload, workload.buffers[id].position);
}

} // namespace dovetail::advice
