#include "options.hpp"

#include <dovetail/executor/backend.hpp>
#include <dovetail/workloads/load.hpp>

namespace dovetail::cli {

std::vector<Option> planning_options() {
    return {workload_operand, machine_option,      scheduler_option,
            set_option,       memory_limit_option, host_memory_limit_option,
            scratch_option,   iterations_option,   backend_option,
            device_option,    seed_option,         plan_option,
            save_plan_option, json_option,         ops_option,
            report_option,    trace_option,        dot_option,
            timeout_option};
}

std::vector<Option> planning_and_recipe_options() {
    std::vector<Option> options = planning_options();
    options.insert(options.end(), {recipe_option, cuda_option});
    return options;
}

std::string backend_name(const Arguments& arguments) {
    std::string name = arguments.text(backend_option, automatic_backend);
    backend_kind(name); // refuses an unknown one
    return name;
}

int device_number(const Arguments& arguments) {
    constexpr std::uint64_t highest = 1023;
    return static_cast<int>(arguments.number(device_option, 0, 0, highest));
}

Bytes memory_limit(const Arguments& arguments) {
    if (!arguments.has(memory_limit_option)) return unlimited_memory;
    return parse_size(arguments.text(memory_limit_option), memory_limit_option.long_name());
}

Settings settings_from(const Arguments& arguments) {
    Settings settings;
    for (const std::string& setting : arguments.all(set_option)) {
        const std::size_t equals = setting.find('=');
        if (equals == std::string::npos || equals == 0)
            throw InputError("--set: '" + setting + "' is not of the form KEY=VALUE");
        if (!settings.emplace(setting.substr(0, equals), setting.substr(equals + 1)).second)
            throw InputError("--set: '" + setting.substr(0, equals) + "' is set twice");
    }
    return settings;
}

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> pieces(1);
    for (const char character : text) {
        if (character == separator)
            pieces.emplace_back();
        else
            pieces.back() += character;
    }
    return pieces;
}

} // namespace dovetail::cli
