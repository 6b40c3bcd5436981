#include <dovetail/model/dependencies.hpp>
#include <dovetail/model/lost_order.hpp>

#include <fmt/format.h>

#include <map>
#include <utility>

namespace dovetail {

std::optional<std::string> describe_lost_order(const Workload& workload) {
    std::map<StreamId, OpId> last_on_stream;
    for (const OpId id : workload.ops.ids()) {
        const Op& op = workload.ops[id];
        if (is_barrier(op)) last_on_stream.clear(); // every plan keeps it
        if (!op.stream) continue;
        const auto [last, is_first] = last_on_stream.try_emplace(*op.stream, id);
        const OpId earlier = std::exchange(last->second, id);
        // An importer has already given a recorded op all the edges that it needs.
        if (!is_first && op.accesses.empty() && op.after.empty() && !op.recorded)
            return fmt::format("this scheduler ignores `stream`, so '{}', which declares neither accesses nor `after`, "
                               "no longer follows '{}'; add `after`, or use as-written",
                               op.name, workload.ops[earlier].name);
    }
    return std::nullopt;
}

std::optional<std::string> describe_lost_order(const Schedule& schedule) {
    return schedule.plan.literal ? std::nullopt : describe_lost_order(*schedule.workload);
}

} // namespace dovetail
