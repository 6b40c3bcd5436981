#include <dovetail/workloads/kernel_reader.hpp>
#include <dovetail/workloads/load.hpp>
#include <dovetail/workloads/machine_reader.hpp>
#include <dovetail/workloads/machine_settings.hpp>
#include <dovetail/workloads/op_reader.hpp>
#include <dovetail/workloads/text.hpp>
#include <dovetail/workloads/workload_reader.hpp>
#include <dovetail/workloads/workload_writer.hpp>

#include <fmt/format.h>

#include <filesystem>

namespace dovetail {

WorkloadFile parse_workload(std::string_view text, const std::string& file, const Settings& settings) {
    for (const auto& [opening, format] : {std::pair{"<?xml", "dax"}, {"<adag", "dax"}, {"digraph ", "dot"}})
        if (text.starts_with(opening))
            throw InputError(file, {},
                             fmt::format("this is not a workload's YAML; convert it with 'dovetail import {0}', or "
                                         "give it 'format: {0}' in a study",
                                         format));
    return read_workload(yaml::Document(text, file), settings);
}

WorkloadFile read_workload(const yaml::Document& document, const Settings& settings) {
    const yaml::Node& root = document.root();
    const std::string& file = root.file();
    if (!root.is_map())
        root.reject("a workload is a map with a list of 'ops'; 'dovetail import' converts other formats");
    root.check_version(workload_format_version);
    root.allow_keys({"version", "name", "description", "assumes", "params", "machine", "kernels", "buffers", "ops"},
                    "a workload");
    Scope scope(root, settings);

    WorkloadFile result{{.name = std::filesystem::path(file).stem().string(), .file = file}};
    if (const yaml::Node* name = root.find("name")) result.workload.name = scope.name(*name);
    if (const yaml::Node* description = root.find("description")) result.description = trimmed(description->text());
    if (const yaml::Node* assumes = root.find("assumes"))
        for (const yaml::Node& item : assumes->items()) result.assumptions.emplace_back(item.text());
    if (const yaml::Node* machine = root.find("machine")) result.machine = read_machine(*machine, scope);

    if (const yaml::Node* list = root.find("kernels")) result.kernels = read_kernels(*list, scope);
    BufferReader buffers(result.workload, scope);
    if (const yaml::Node* list = root.find("buffers")) buffers.read(*list);
    read_ops(root.require("ops", "a workload"), scope, buffers, result.workload);
    result.buffer_files = buffers.files();
    result.machine_settings = find_machine_settings(root, settings);
    return result;
}

} // namespace dovetail
