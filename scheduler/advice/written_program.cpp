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

} // namespace

WrittenProgram::WrittenProgram(const Workload& given)
    : given_ids(written_order(given)), workload(reordered(given, given_ids)),
      is_trace(std::ranges::any_of(given.ops, [](const Op& op) { return op.recorded.has_value(); })),
      declares_data(
          std::ranges::none_of(given.ops, [](const Op& op) { return is_on_device(op) && op.accesses.empty(); })) {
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
