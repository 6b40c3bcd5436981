#include "variant.hpp"

#include <dovetail/scheduler/lowering/literal.hpp>

namespace dovetail::advice {

namespace {

/// No edge may name a dropped op.
Workload without_ops(const Workload& workload, const std::set<OpId>& dropped) {
    std::vector<OpId> order;
    for (const OpId id : workload.ops.ids())
        if (!dropped.contains(id)) order.push_back(id);
    const std::size_t kept = order.size();
    order.insert(order.end(), dropped.begin(), dropped.end());
    Workload result = reordered(workload, order);
    result.ops.resize(kept);
    return result;
}

} // namespace

std::optional<Schedule> Variant::plan() const {
    try {
        Schedule planned = schedule(without_ops(workload, dropped), machine, options);
        return planned.findings.empty() ? std::optional(std::move(planned)) : std::nullopt;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

} // namespace dovetail::advice
