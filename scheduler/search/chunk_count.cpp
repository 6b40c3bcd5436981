#include <dovetail/scheduler/flow_shop.hpp>
#include <dovetail/scheduler/list_scheduling.hpp>
#include <dovetail/scheduler/movement/divide.hpp>
#include <dovetail/scheduler/search/automatic.hpp>
#include <dovetail/scheduler/search/contest.hpp>

#include <bit>
#include <cmath>

namespace dovetail {

namespace {

Micros quick_prediction(const Problem& problem) {
    Contest contest(problem);
    contest.enter(as_in_the_file(problem));
    contest.tune(arrange_jobs(problem, johnson_order(FlowShop(problem))));
    return contest.has_leader() ? contest.leaders().front().time : std::numeric_limits<Micros>::infinity();
}

} // namespace

std::uint32_t choose_chunks(const Workload& workload, const Machine& machine, const Conditions& conditions) {
    // On a machine without overheads more chunks always win, by ever less.
    constexpr double worthwhile = 0.998;
    constexpr int most_misses = 4;
    constexpr std::uint64_t most_ops = 100'000;

    std::uint64_t most = 1, divisible = 0;
    for (const Op& op : workload.ops) {
        most = std::max(most, most_chunks(op));
        divisible += op.divisible != 0 ? 1 : 0;
    }
    if (most == 1) return 1;
    most = std::min(most, std::max<std::uint64_t>(2, most_ops / divisible));

    std::uint32_t chosen = 1;
    Micros best = quick_prediction(Problem(workload, machine, conditions));
    int misses = 0;
    // 2, 3, 4, 6, 8, 12 and so on.
    for (std::uint64_t count = 2; misses < most_misses; count += std::bit_floor(count) / 2) {
        const auto chunks = static_cast<std::uint32_t>(std::min(count, most));
        const Workload divided = divide(workload, chunks);
        const Micros time = quick_prediction(Problem(divided, machine, conditions));
        const bool nothing_fits = std::isinf(best) && std::isinf(time);
        misses = time < best * worthwhile || nothing_fits ? 0 : misses + 1;
        if (misses == 0) std::tie(chosen, best) = std::pair{chunks, time};
        if (chunks == most) break;
    }
    return chosen;
}

} // namespace dovetail
