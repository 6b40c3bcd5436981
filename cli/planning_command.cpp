#include "planning_command.hpp"

#include "interrupt.hpp"
#include "options.hpp"
#include "outputs.hpp"

#include <dovetail/importers/import.hpp>
#include <dovetail/report/formats.hpp>

#include <algorithm>
#include <array>

namespace dovetail::cli {

namespace {

void publish_results(const Arguments& arguments, Session& session, Report report) {
    if (report.results.empty()) return;
    report.arguments = arguments.words;
    rank(report.results);
    publish(arguments, session.workload(report.results.front().host_memory), report,
            report_to_text(report, arguments.has(ops_option)));
}

} // namespace

PlanOptions shared_plan_options(const Arguments& arguments) {
    constexpr std::uint64_t most_iterations = 1'000'000'000'000;
    PlanOptions options{.backend = backend_name(arguments),
                        .device = device_number(arguments),
                        .schedule = {.iterations = arguments.number(iterations_option, 1, 1, most_iterations),
                                     .seed = arguments.number(seed_option, 1)},
                        .plan_file = arguments.text(plan_option),
                        .scratch = arguments.text(scratch_option)};
    if (const Option& limit = host_memory_limit_option; arguments.has(limit))
        options.schedule.host_memory_limit = parse_size(arguments.text(limit), limit.long_name());
    return options;
}

PlanOptions single_plan_options(const Arguments& arguments, std::string_view default_scheduler) {
    if (arguments.has(plan_option) && arguments.has(scheduler_option))
        throw InputError("--plan takes the place of --scheduler; give one of them");
    PlanOptions options = shared_plan_options(arguments);
    options.schedule.scheduler = arguments.text(scheduler_option, default_scheduler);
    options.schedule.memory_limit = memory_limit(arguments);
    return options;
}

Session open_session(const Arguments& arguments, PlanOptions options, Session::Purpose purpose) {
    const ReadLog log;
    const std::string operand = arguments.text(workload_operand);
    WorkloadFile file = load_workload(operand, settings_from(arguments));
    if (arguments.has(machine_option)) options.machine = load_machine(arguments.text(machine_option));

    FileClaims claims;
    keep_inputs(claims, log.files());
    if (!trace_format_of(operand).empty()) keep_inputs(claims, {operand});
    claim_standard_output(claims);
    claim_workload_files(claims, file, options, purpose == Session::Purpose::measure);
    claim_outputs(claims, arguments,
                  std::array{save_plan_option, report_option, trace_option, dot_option, cuda_option});
    return {std::move(file), std::move(options), purpose, console_observer(arguments)};
}

Status work_and_publish(const Arguments& arguments, Session& session, const std::function<void()>& work) {
    const auto publish_unfinished = [&] {
        session.warn_of_unsaved_buffers("the run did not finish");
        publish_results(arguments, session, session.report());
    };
    try {
        const Salvage salvage(publish_unfinished);
        work();
    } catch (const DeviceError&) {
        publish_unfinished();
        throw;
    }
    const Status status = status_of(session.report());
    // Once a buffer's file is replaced, running again would not give the same. So the command then ends as finished.
    if (session.has_buffers_to_save()) ignore_first_interrupt();
    deliver({[&] { session.save_buffers(); }, [&] { publish_results(arguments, session, session.take_report()); }});
    return status;
}

Status status_of(const Report& report) {
    if (std::ranges::any_of(report.results, &Result::found_fault)) return Status::found_fault;
    return std::ranges::any_of(report.results, &Result::ranked) ? Status::done : Status::bad_input;
}

} // namespace dovetail::cli
