#include "judge.hpp"

#include "written_case.hpp"

#include <dovetail/model/lost_order.hpp>
#include <dovetail/scheduler/advice/mending.hpp>
#include <dovetail/scheduler/advice/replanning.hpp>
#include <dovetail/scheduler/spec.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace dovetail {

namespace {

/// Another scheduler, a saved plan or a steady state is a question about that plan, and not about the program.
bool is_about_the_program(const Report& report, const PlanOptions& options) {
    const std::string_view scheduler = SchedulerSpec::name_in(options.schedule.scheduler);
    return !report.comparison && options.plan_file.empty() && options.schedule.iterations == 1 &&
           (scheduler == SchedulerSpec::automatic || scheduler == SchedulerSpec::as_written);
}

/// Why a program gets no verdict of its own, from the findings that waits did not mend.
std::string_view obstacle_in(const std::vector<Finding>& findings) {
    const auto has = [&](Fault fault) { return std::ranges::count(findings, fault, &Finding::fault) > 0; };
    if (has(Fault::out_of_memory)) return "needs more memory than it may use";
    if (has(Fault::stale_read)) return "reads data that is missing or outdated";
    if (has(Fault::stale_output)) return "does not leave a result where it must end";
    return "has faults that no wait mends";
}

/// The verdict on the user's own program, or what stands in its way. Both are empty if there is none to judge.
struct OwnVerdict {
    std::optional<Verdict> verdict;
    std::string_view obstacle;
};

OwnVerdict own_verdict(const Report& report, const Workload& workload) {
    std::optional<advice::WrittenCase> written = written_case(report);
    if (!written)
        return {.obstacle = workload.has_streams() ? "cannot be simulated on this machine within these limits" : ""};
    const Schedule& best = report.results.front().schedule;
    if (!describe_lost_order(best)) written->planned = &best;
    if (written->as_written.findings.empty()) return {advice::advise_as_written(*written)};

    const Schedule mended = advice::with_races_mended(written->as_written, report.machine);
    if (!mended.findings.empty()) return {.obstacle = obstacle_in(mended.findings)};
    return {advice::advise_as_written(
        {mended, written->machine, written->recorded, written->borrowed, /*was_mended=*/true, written->planned})};
}

void note_missed_replay(const Recording& recording, Verdict& verdict) {
    constexpr double tolerated_miss = 0.03;
    const double miss = relative_change(recording.schedule.predicted.makespan, recording.timeline.makespan);
    if (recording.is_on_other_machine || std::abs(miss) <= tolerated_miss) return;
    verdict.notes.insert(verdict.notes.begin(),
                         fmt::format("The replay misses the recording by {:.1f}%: it is too {}, and every time "
                                     "predicted here may be off by as much.",
                                     100 * std::abs(miss), miss < 0 ? "short" : "long"));
}

} // namespace

Verdict verdict_on(const Report& report, const Workload& workload, const PlanOptions& options) {
    const Result& best = report.results.front();
    auto [own, obstacle] = is_about_the_program(report, options) ? own_verdict(report, workload) : OwnVerdict{};

    ScheduleOptions used = options.schedule;
    used.scheduler = options.plan_file.empty() ? best.scheduler : best.schedule.plan.scheduler;
    used.launch = best.schedule.plan.launch;
    used.memory_limit = best.memory_limit;
    const advice::AdviceScope scope{
        .is_saved = !options.plan_file.empty() && (!report.comparison || best.scheduler == options.plan_file),
        .other_schedulers = !report.comparison, // a comparison has its own answer to which is best
        .assumed_ratios = !report.hardware,     // a run has the real data, which an assumed ratio may not suit
        .proposals = !own};
    Verdict verdict = advice::advise_on_plan(workload, report.machine, used, best.schedule, scope);
    if (own) {
        if (!describe_lost_order(best.schedule)) own->advice = std::move(verdict.advice);
        verdict = std::move(*own);
        // That overlap gains nothing holds only while the program keeps its faults.
        if (!verdict.proposals.empty() || !verdict.notes.empty())
            std::erase_if(verdict.advice, [](const Advice& advice) { return advice.change == Change::serial; });
    }
    if (!obstacle.empty())
        verdict.text = fmt::format(
            "This verdict and its proposals are about dovetail's plan, since the schedule as written {}. {}", obstacle,
            verdict.text);
    if (report.recording) note_missed_replay(*report.recording, verdict);
    return verdict;
}

} // namespace dovetail
