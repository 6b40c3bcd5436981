#include "bottleneck.hpp"

#include <dovetail/model/costs.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace dovetail::advice {

namespace {

/// An engine that is busy for this part of the time leaves little to gain anywhere else.
constexpr double saturated = 0.8;

/// In parts of the makespan.
struct EngineLoad {
    std::string name;
    double busy = 0;
    double critical = 0;      ///< without pageable copies and the host's own work, which are causes of their own
    bool is_host = false;     ///< the thread that issues the calls
    bool is_pageable = false; ///< it makes pageable copies on the critical path
};

class Diagnosis {
public:
    Diagnosis(const Machine& machine, const Plan& plan, const Timeline& timeline, const Explanation& explanation)
        : resources_(machine), plan_(plan), timeline_(timeline), explanation_(explanation),
          host_(explanation.critical_host / timeline.makespan) {
        for (const EngineUse& use : explanation.engines) loads_[use.engine] = {use.name, use.busy / timeline.makespan};
        for (const Step& step : plan.steps)
            if (step.kind == OpKind::host) loads_[resources_.engine_of(step)].is_host = true;
        for (const StepId id : explanation.critical_path) {
            const Step& step = plan.steps[id];
            if (step.kind == OpKind::sync) continue;
            EngineLoad& load = loads_[resources_.engine_of(step)];
            const bool is_pageable = is_pageable_copy(machine, step);
            load.is_pageable |= is_pageable;
            double& share = is_pageable ? pageable_ : step.kind == OpKind::host ? host_ : load.critical;
            share += (timeline.spans[id].end - timeline.spans[id].start) / timeline.makespan;
        }
    }

    std::string cause() const {
        if (std::string named = overheads(); !named.empty()) return named;
        if (loads_.empty()) return "the latency between ops";
        const auto rank = [](const auto& entry) {
            return std::pair(!entry.second.is_host || entry.second.critical > 0, entry.second.busy);
        };
        const EngineLoad& busiest = std::ranges::max_element(loads_, {}, rank)->second;
        std::string use = fmt::format("{}, busy {:.0f}% of the time", busiest.name, 100 * busiest.busy);
        if (busiest.busy >= saturated) return use;
        if (busiest.busy > 0.5) return fmt::format("{}, and for the rest by {}", use, main_wait());
        return fmt::format("{}, not by an engine (the busiest is {})", main_wait(), use);
    }

private:
    /// The most that a faster engine could gain: its part of the critical path, down to the next busiest.
    double best_engine_gain() const {
        double best = 0;
        for (const auto& [id, load] : loads_) {
            double others = host_;
            for (const auto& [other_id, other] : loads_)
                if (other_id != id) others = std::max(others, other.busy);
            best = std::max(best, std::min(load.critical, 1 - others));
        }
        return best;
    }

    /// Empty unless they would gain more than any engine. A critical path may run through the host although the GPU
    /// hardly ever waits for it, so their gain ends where the busiest engine does.
    std::string overheads() const {
        constexpr double notable = 0.25;
        std::multimap<double, std::string_view, std::greater<>> causes{
            {pageable_, "pageable copies"},
            {host_, "host time"},
            {explanation_.critical_latency / timeline_.makespan, "the latency between ops"}};
        std::erase_if(causes, [](const auto& cause) { return cause.first < notable; });
        double gain = 0;
        std::vector<std::string> named;
        for (const auto& [share, name] : causes) {
            gain += share;
            named.push_back(fmt::format("{} ({:.0f}% of the time)", name, 100 * share));
        }
        for (const auto& [id, load] : loads_)
            if (!load.is_host && !(load.is_pageable && pageable_ >= notable)) gain = std::min(gain, 1 - load.busy);
        if (gain < std::max(1 - saturated, best_engine_gain())) return {};
        return fmt::format("{}", fmt::join(named, " and "));
    }

    /// What the critical path waits for where it leaves one engine for another.
    std::string_view main_wait() const {
        double on_engines = 0, most_on_one = 0;
        for (const auto& [id, load] : loads_) {
            on_engines += load.critical;
            most_on_one = std::max(most_on_one, load.critical);
        }
        if (std::max(pageable_, host_) > on_engines - most_on_one)
            return pageable_ > host_ ? "pageable copies" : "host time";
        const auto any_waits_for = [&](Stall stall) {
            return std::ranges::any_of(explanation_.critical_path, [&](StepId id) {
                const Span& span = timeline_.spans[id];
                return span.stall == stall &&
                       resources_.engine_of(plan_.steps[id]) != resources_.engine_of(plan_.steps[span.cause]);
            });
        };
        if (any_waits_for(Stall::memory))
            return plan_.on_disk.empty() ? "waiting for device memory" : "waiting for memory";
        const auto is_inner_sync = [&](StepId id) {
            return plan_.steps[id].kind == OpKind::sync && id != explanation_.critical_path.back();
        };
        if (std::ranges::any_of(explanation_.critical_path, is_inner_sync)) return "its syncs";
        return any_waits_for(Stall::stream) ? "the order on its streams" : "a chain of dependencies";
    }

    Resources resources_;
    const Plan& plan_;
    const Timeline& timeline_;
    const Explanation& explanation_;
    std::map<ResourceId, EngineLoad> loads_;
    // Parts of the critical path.
    double host_;
    double pageable_ = 0;
};

} // namespace

std::string describe_bottleneck(const Machine& machine, const Plan& plan, const Timeline& timeline,
                                const Explanation& explanation) {
    return "Bound by " + Diagnosis(machine, plan, timeline, explanation).cause();
}

std::string describe_room(Micros time, Micros lower_bound) {
    constexpr double rounding_noise = 1e-7;
    const double percent = std::ceil(100 * (1 - lower_bound / time) - rounding_noise);
    return percent <= 0 ? "no order can be faster" : fmt::format("no order can gain more than {:.0f}%", percent);
}

} // namespace dovetail::advice
