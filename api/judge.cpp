#include "judge.hpp"

#include "written_case.hpp"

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

/// The plan may also reorder the ops, which no proposal does.
void note_faster_plan(const Result& best, Micros as_written, Verdict& verdict) {
    constexpr double clear_gain = 0.05;
    const Micros to_beat = verdict.proposals.empty() ? as_written : verdict.proposals.front().predicted;
    if (best.schedule.time() < (1 - clear_gain) * to_beat)
        verdict.notes.push_back(
            fmt::format("The plan above takes {}, since it may also issue the ops in another order.",
                        format_time(best.schedule.time())));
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
    const std::optional<advice::WrittenCase> written =
        is_about_the_program(report, options) ? written_case(report) : std::nullopt;
    std::optional<Verdict> own = written ? advice::advise_as_written(*written) : std::nullopt;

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
        own->advice = std::move(verdict.advice);
        verdict = std::move(*own);
        note_faster_plan(best, written->as_written.time(), verdict);
        // That overlap gains nothing holds only while the program keeps its faults.
        if (!verdict.proposals.empty() || !verdict.notes.empty())
            std::erase_if(verdict.advice, [](const Advice& advice) { return advice.change == Change::serial; });
    }
    if (report.recording) note_missed_replay(*report.recording, verdict);
    return verdict;
}

} // namespace dovetail
