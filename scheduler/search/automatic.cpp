#include <dovetail/model/resolution.hpp>
#include <dovetail/scheduler/bounds/lower_bound.hpp>
#include <dovetail/scheduler/list_scheduling.hpp>
#include <dovetail/scheduler/movement/capacity.hpp>
#include <dovetail/scheduler/search/anneal.hpp>
#include <dovetail/scheduler/search/arrangement_search.hpp>
#include <dovetail/scheduler/search/automatic.hpp>
#include <dovetail/scheduler/search/candidate_set.hpp>
#include <dovetail/scheduler/search/job_search.hpp>
#include <dovetail/scheduler/search/reuse_search.hpp>
#include <dovetail/scheduler/search/simplify.hpp>
#include <dovetail/scheduler/search/task_search.hpp>
#include <dovetail/scheduler/search/tolerance.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace dovetail {

namespace {

constexpr std::size_t most_ops_for_quadratic_policies = 20'000;
/// Larger workloads do without tuning the runners-up, and without most sizes of block once a wavefront is far ahead.
constexpr std::size_t most_ops_for_long_shots = 4000;

/// Small workloads have few orders, and large ones dear evaluations.
std::uint64_t default_evaluations(std::size_t steps) {
    constexpr std::size_t most_simulated_steps = 1'000'000; // about a fifth of a second
    constexpr std::size_t fewest = 500;
    return std::min(std::max(2 * steps * steps, fewest), most_simulated_steps / std::max<std::size_t>(steps, 1));
}

// A budget of evaluations is in runs of the simulator. A search in a simpler model gets as many of its own as take
// about the same time: an insertion fills a table of heads and tails, and a flow shop's makespan is one pass over jobs.
constexpr double insertions_per_evaluation = 4;
constexpr double makespans_per_evaluation = 50;
// A budget of seconds is split between the two stages that can use any amount.
constexpr double seconds_for_simple_model = 0.25;
constexpr double seconds_for_annealing = 0.5;

/// A timetable tries each op on every device. Small graphs get more, since there the search can reach the optimum.
double timetables_per_evaluation(const Problem& problem) {
    constexpr double tries_per_evaluation = 16, tries_per_booking = 3;
    constexpr std::size_t most_ops_of_small_graph = 99;
    constexpr double small_graph_bonus = 8;
    const auto devices = static_cast<double>(problem.machine().devices.size());
    const double count = tries_per_evaluation / (devices + tries_per_booking);
    return problem.size() <= most_ops_of_small_graph ? small_graph_bonus * count : count;
}

bool is_single_pass(const Policy& policy, const Problem& problem) {
    return policy.effort == Effort::linear ||
           (policy.effort == Effort::quadratic && problem.size() <= most_ops_for_quadratic_policies);
}

/// Whether whole searches are cheap enough to repeat, and there are buffers to place.
bool is_small(const Problem& problem) {
    constexpr std::size_t most_ops = 24;
    return problem.size() <= most_ops && !problem.workload().buffers.empty();
}

/// Whether the devices or the blocks of the ops leave a real choice as well.
/// They do where an op overwrites what another reads, since a second copy lets the two run together.
bool is_small_and_open(const Problem& problem) {
    if (!is_small(problem)) return false;
    return problem.has_choice_of_device() ||
           problem.tiling(Grain::fine).tile_of != problem.tiling(Grain::coarse).tile_of ||
           std::ranges::any_of(problem.dependencies().order(), [&](OpId op) {
               return std::ranges::count(problem.dependencies().into(op), EdgeReason::write_after_read, &Edge::reason) >
                      0;
           });
}

/// None if the workload needs no device memory.
std::optional<Bytes> least_limit(const Problem& problem) {
    Conditions conditions = problem.conditions();
    conditions.memory_limit = 1;
    const Problem starved(problem.workload(), problem.machine(), conditions);
    try {
        lower(starved, as_in_the_file(starved));
        return std::nullopt;
    } catch (const DoesNotFit& refusal) {
        return refusal.needed();
    }
}

/// Those below the problem's own: the least that fits, and where there is a choice, one with some room to use it.
std::vector<Bytes> tighter_limits(const Problem& problem) {
    const std::optional<Bytes> least = least_limit(problem);
    if (!least) return {};
    std::vector<Bytes> limits{*least};
    if (is_small_and_open(problem)) limits.push_back(*least + *least / 2);
    std::erase_if(limits, [&](Bytes limit) { return limit >= problem.conditions().memory_limit; });
    return limits;
}

class Portfolio {
public:
    Portfolio(const Problem& problem, const PolicyOptions& options, const Progress& progress, Micros rival)
        : problem_(problem), options_(options), progress_(progress),
          good_enough_(lower_bound(problem).time * (1 + rounding_error)),
          allowance_(runs_once(options) ? Allowance(good_enough_) : Allowance()), candidates_(problem, allowance_),
          budget_(options, "evaluations", default_evaluations(rough_steps())), best_rival_(rival) {}

    ChosenPlan run(std::span<const Policy> policies) {
        if (allowance_.is_limited()) try_best_guesses();
        try_policies(policies);
        // Periods are dear to predict, so their search does not go on for a gain that the model cannot vouch for.
        if (problem_.conditions().overlap) good_enough_ *= 1 + resolution(problem_.machine());
        if (!is_done() && problem_.data().size() > 1) search_for_reuse();
        if (!is_done() && problem_.jobs().size() > 2) search_job_orders();
        if (!is_done() && problem_.has_choice_of_device()) search_tasks();
        tune_leaders();
        if (is_small_and_open(problem_)) search_small_workload();
        Finalist chosen = choose(anneal_leaders());
        return {make_plan(problem_, std::move(chosen.lowered)),
                fmt::format("{}, in {} evaluations", chosen.arrangement.basis,
                            candidates_.evaluations() + annealing_steps_),
                std::nullopt, chosen.time};
    }

private:
    void tune_leaders() {
        std::vector<Candidate> leaders = candidates_.leaders();
        // Where iterations overlap, the runners-up get their turn in the search for one iteration alone.
        if (problem_.size() > most_ops_for_long_shots || (problem_.conditions().overlap && !is_small(problem_)))
            leaders.resize(1);
        for (const Candidate& leader : leaders) {
            progress_("tuning", 0, 1);
            if (!is_done()) candidates_.tune(leader.arrangement);
        }
    }

    void search_small_workload() {
        constexpr double lowerings_per_evaluation = 0.25;
        for (const auto& [grain, start] : std::map(candidates_.best_by_grain())) {
            Budget budget = budget_for_simple_model(lowerings_per_evaluation / simulations_per_evaluation());
            if (!is_done()) search_arrangements(problem_, candidates_, start, good_enough_, budget, options_.seed());
        }
    }

    /// If a plan on fewer streams is as good as the best and can still overlap its steps, that one is annealed.
    Finalist anneal_leaders() {
        const Candidate* start = &candidates_.leaders().front();
        for (const Candidate& other : candidates_.contenders())
            if (other.arrangement.streams.streams == Streams::per_engine &&
                other.plainness.streams < start->plainness.streams)
                start = &other;
        Finalist best = anneal_from(*start);
        if (!is_small_and_open(problem_)) return best;
        // Fine tiles are copies, which lets a write overtake a read. Only annealing makes use of that.
        for (const auto& [grain, other] : candidates_.best_by_grain()) {
            if (grain == start->arrangement.movement.grain || best.time <= good_enough_) continue;
            if (Finalist annealed = anneal_from(other); is_shorter(annealed.time, best.time))
                best = std::move(annealed);
        }
        return best;
    }

    Finalist anneal_from(const Candidate& start) {
        Finalist result{start, lower(problem_, start.arrangement)};
        const auto starts = static_cast<double>(is_small_and_open(problem_) ? candidates_.best_by_grain().size() : 1);
        Budget budget = budget_.part(options_.has("seconds") ? seconds_for_annealing / starts
                                                             : afford() / simulations_per_evaluation());
        if (budget.count() == 0) return result;
        progress_("searching", 0, 1);
        result.time =
            anneal(problem_, start.arrangement.streams, result.lowered, good_enough_, budget, options_.seed());
        progress_("searching", 1, 1);
        annealing_steps_ += budget.spent();
        result.plainness = plainness_of(result.lowered);
        result.plainness.annealed = is_shorter(result.time, start.time);
        return result;
    }

    /// The plainest plan that the model cannot tell from the best, and that no other scheduler beats.
    Finalist choose(Finalist annealed) const {
        const Micros best = std::min(annealed.time, candidates_.leaders().front().time);
        const Micros slowest = std::clamp(best_rival_, best, best * (1 + resolution(problem_.machine())));
        const auto is_fast_enough = [&](const Candidate& candidate) { return !is_shorter(slowest, candidate.time); };
        const auto plainest = std::ranges::find_if(candidates_.contenders(), is_fast_enough);
        if (plainest == candidates_.contenders().end()) return annealed;

        Budget budget(evaluations_for_simplifying(annealed.lowered.draft.steps.size()));
        if (is_fast_enough(annealed) && annealed.plainness == plainest->plainness) {
            simplify(problem_, annealed, slowest, budget);
            return annealed;
        }
        Finalist plain{*plainest, lower(problem_, plainest->arrangement)};
        simplify(problem_, plain, slowest, budget);
        return std::move(is_fast_enough(annealed) && annealed.plainness < plain.plainness ? annealed : plain);
    }

    /// A fifth of the work so far, or a few milliseconds' worth.
    std::uint64_t evaluations_for_simplifying(std::size_t steps) const {
        constexpr std::uint64_t parts = 5, annealing_steps_per_evaluation = 5, steps_always_affordable = 10'000;
        const std::uint64_t so_far = candidates_.evaluations() + annealing_steps_ / annealing_steps_per_evaluation;
        // The search for a period often ends at once, on a plan that has doubled every block.
        const std::uint64_t fewest = problem_.conditions().overlap ? 20 : 0;
        const auto wanted =
            static_cast<double>(std::max({so_far / parts, steps_always_affordable / (steps + 1), fewest}));
        return static_cast<std::uint64_t>(std::min(wanted, effort_left() / Allowance::price_of_lowering(steps)));
    }

    /// Enters another scheduler's own plan, and the same with the settings found so far.
    void enter_rival(Arrangement arrangement, const std::string& name) {
        arrangement.basis = name;
        best_rival_ = std::min(best_rival_, candidates_.enter(arrangement));
        enter(std::move(arrangement), name);
    }

    /// A period takes several iterations to predict.
    double simulations_per_evaluation() const {
        constexpr double for_a_period = 10;
        return problem_.conditions().overlap ? for_a_period : 1;
    }

    std::size_t rough_steps() const { return problem_.size() + problem_.data().size(); }
    Micros effort_left() const { return allowance_.left(candidates_.best_time()); }
    bool is_done() const { return candidates_.best_time() <= good_enough_ || candidates_.is_closed(); }

    /// Pays for a search with at most half of what is left of the allowance, and gives the part of the budget that this
    /// buys.
    double afford() {
        if (!allowance_.is_limited()) return 1;
        const Micros price = static_cast<double>(budget_.count()) * Allowance::price_of_reordering(rough_steps());
        const Micros paid = std::min(price, effort_left() / 2);
        allowance_.charge(paid);
        return price > 0 ? paid / price : 0;
    }

    Budget budget_for_simple_model(double per_evaluation) {
        return budget_.part(options_.has("seconds") ? seconds_for_simple_model : per_evaluation * afford());
    }

    /// The allowance may last for only a few candidates, so the likeliest come first.
    void try_best_guesses() {
        movement_.stage = true;
        streams_ = {.lanes = 4, .issue_by_time = problem_.shares_copy_engine()};
        Bytes all_tiles = 0;
        for (const Tile& tile : problem_.tiling(Grain::coarse).tiles) all_tiles += tile.region.bytes();
        if (all_tiles > problem_.capacity(first_device)) {
            reuse_search().try_wavefronts();
            reuse_search().try_likely_blocks();
        }
        if (!is_done() && (has_joins(problem_) || problem_.has_choice_of_device()))
            enter(list_schedule(problem_, upward_ranks(problem_, mean_transfer_times(problem_))), "heft");
        if (!is_done() && problem_.jobs().size() > 1)
            enter(arrange_jobs(problem_, johnson_order(FlowShop(problem_))), "johnson");
        if (!is_done()) enter(as_in_the_file(problem_), "three-streams");
        reuse_search().try_one_wavefront();
        if (!is_done() && candidates_.has_leader()) candidates_.tune(candidates_.leaders().front().arrangement);
    }

    /// With the settings that suited file order, since staging or batching changes which order is best.
    void enter(Arrangement arrangement, std::string basis) {
        arrangement.basis = std::move(basis);
        if (arrangement.streams.streams == Streams::per_engine) arrangement.streams = streams_;
        arrangement.movement = movement_;
        candidates_.enter(arrangement);
    }

    void try_policies(std::span<const Policy> policies) {
        Arrangement plain = as_in_the_file(problem_);
        plain.basis = "three-streams";
        plain = candidates_.tune(std::move(plain));
        streams_ = plain.streams;
        movement_ = plain.movement;
        for (std::size_t tried = 0; tried < policies.size() && !is_done(); ++tried) {
            const Policy& policy = policies[tried];
            if (!is_single_pass(policy, problem_)) continue;
            if (policy.effort == Effort::quadratic && allowance_.is_limited()) continue;
            progress_("trying heuristics", tried, policies.size());
            allowance_.charge(Allowance::price_of_reordering(rough_steps()));
            enter_rival(policy.arrange(problem_, PolicyOptions(options_.seed())), policy.name);
        }
        if (is_done()) best_rival_ = 0; // those that were not tried may meet the bound too
    }

    ReuseSearch reuse_search() { return {problem_, candidates_, streams_, movement_, progress_}; }

    void search_for_reuse() {
        ReuseSearch search = reuse_search();
        const Micros before = candidates_.best_time();
        if (candidates_.reuses_memory()) search.try_wavefronts();
        if (problem_.size() > most_ops_for_long_shots && candidates_.best_time() < before / 2)
            search.try_likely_blocks();
        else
            search.try_blocks();
        search.try_one_wavefront();
    }

    void search_job_orders() {
        const FlowShop shop(problem_);
        if (shop.job_count() > most_ops_for_quadratic_policies) return;
        Budget budget = budget_for_simple_model(insertions_per_evaluation);
        if (!shop.is_short_of_memory())
            return enter_rival(arrange_jobs(problem_, iterate_greedily(shop, budget, options_.seed())),
                               "iterated-greedy");

        const Arrangement& best = candidates_.leaders().front().arrangement;
        JobOrder order;
        IdVector<JobId, bool> listed(shop.job_count(), false);
        for (const OpId op : best.order) {
            if (!listed[problem_.job_of(op)]) order.push_back(problem_.job_of(op));
            listed[problem_.job_of(op)] = true;
        }
        budget = budget_for_simple_model(makespans_per_evaluation);
        enter(arrange_jobs(problem_, improve_within_memory(shop, order, budget, options_.seed())), best.basis);
    }

    void search_tasks() {
        Budget budget = budget_for_simple_model(timetables_per_evaluation(problem_));
        const Arrangement& best = candidates_.leaders().front().arrangement;
        enter(improve_tasks(problem_, best, good_enough_, budget, options_.seed()), best.basis);
    }

    const Problem& problem_;
    const PolicyOptions& options_;
    const Progress& progress_;
    Micros good_enough_;
    Allowance allowance_;
    CandidateSet candidates_;
    Budget budget_;
    Micros best_rival_; ///< the shortest time of another scheduler
    StreamStyle streams_;
    MovementStyle movement_;
    std::uint64_t annealing_steps_ = 0;
};

} // namespace

ChosenPlan plan_automatically(const Problem& problem, std::span<const Policy> policies, const PolicyOptions& options,
                              const Progress& progress, Micros rival) {
    ChosenPlan chosen = Portfolio(problem, options, progress, rival).run(policies);
    // A tight limit forces copies and placements that can happen to be faster, and that search seldom stumbles on.
    constexpr double close_to_bound = 1.03;
    if (!is_small(problem) || options.has("seconds") || runs_once(options) ||
        chosen.time <= close_to_bound * lower_bound(problem).time)
        return chosen;
    Conditions conditions = problem.conditions();
    for (const Bytes limit : tighter_limits(problem)) {
        conditions.memory_limit = limit;
        try {
            const Problem tight(problem.workload(), problem.machine(), conditions);
            ChosenPlan other = Portfolio(tight, options, progress, rival).run(policies);
            other.plan.memory_limit = problem.conditions().memory_limit;
            if (is_shorter(other.time * (1 + resolution(problem.machine())), chosen.time)) chosen = std::move(other);
        } catch (const DoesNotFit&) {
            continue; // what it would evict may not fit the host
        }
    }
    return chosen;
}

Micros best_single_pass(const Problem& problem, std::span<const Policy> policies, std::uint64_t seed) {
    Allowance unlimited;
    CandidateSet candidates(problem, unlimited);
    Micros best = std::numeric_limits<Micros>::infinity();
    for (const Policy& policy : policies)
        if (is_single_pass(policy, problem))
            best = std::min(best, candidates.enter(policy.arrange(problem, PolicyOptions(seed))));
    return best;
}

} // namespace dovetail
