#include "outputs.hpp"

#include "console.hpp"
#include "interrupt.hpp"
#include "options.hpp"

#include <dovetail/model/files.hpp>
#include <dovetail/report/formats.hpp>
#include <dovetail/report/recipe/recipe.hpp>
#include <dovetail/workloads/plan_file.hpp>

#include <fmt/format.h>

namespace dovetail::cli {

namespace {

std::string cuda_code(const Report& report) {
    CudaRecipe recipe = recipe_to_cuda(report.machine, report.results.front().schedule);
    for (const std::string& difference : recipe.differences) warn("the CUDA code " + difference);
    return std::move(recipe.code);
}

std::string standard_output(const Arguments& arguments, const Report& report, const std::string& text) {
    const bool as_json = arguments.has(json_option);
    const Result& first = report.results.front();
    if (!arguments.has(recipe_option) || !first.predicted()) return as_json ? report_to_json(report) : text;
    const std::string recipe = recipe_to_text(report.machine, first.schedule);
    return as_json ? with_recipe_field(report_to_json(report), recipe) : text + '\n' + recipe;
}

} // namespace

void claim_standard_output(FileClaims& claims) {
    claims.keep("/dev/stdout", "the standard output");
}

void claim_outputs(FileClaims& claims, const Arguments& arguments, std::span<const Option> outputs) {
    keep_cache(claims);
    for (const Option& output : outputs)
        if (arguments.has(output)) claims.write(arguments.text(output), std::string(output.long_name()));
}

void save(const std::string& path, std::string_view text) {
    const auto held = hold_interrupts();
    write_file(path, text);
}

void save_and_name(const std::string& path, std::string_view text) {
    const auto held = hold_interrupts();
    save(path, text);
    say("Wrote " + path);
}

void deliver(const std::vector<std::function<void()>>& deliveries) {
    std::exception_ptr failure;
    std::string cause;
    for (const auto& delivery : deliveries) {
        try {
            delivery();
        } catch (const Error& error) {
            if (failure) complain(cause);
            failure = std::current_exception();
            cause = error.what();
        }
    }
    if (failure) std::rethrow_exception(failure);
}

void publish(const Arguments& arguments, const Workload& workload, const Report& report, const std::string& text) {
    const Result& first = report.results.front();
    std::vector<std::function<void()>> deliveries;
    const auto add_file = [&](const Option& option, bool possible, const std::function<std::string()>& contents) {
        if (!arguments.has(option)) return;
        if (possible)
            deliveries.emplace_back([path = arguments.text(option), contents] { save_and_name(path, contents()); });
        else
            warn(fmt::format("'{}' is not written, since there is no valid plan", arguments.text(option)));
    };
    add_file(save_plan_option, first.sound(), [&] { return plan_to_json(workload, first.schedule.plan); });
    add_file(report_option, true, [&] { return report_to_html(report); });
    add_file(trace_option, first.predicted(), [&] { return report_to_trace(report); });
    add_file(dot_option, first.predicted(), [&] { return schedule_to_dot(report.machine, first.schedule); });
    add_file(cuda_option, first.ranked(), [&] { return cuda_code(report); });
    deliveries.emplace_back([&] { print(standard_output(arguments, report, text)); });
    deliver(deliveries);
}

} // namespace dovetail::cli
