#include <dovetail/workloads/files.hpp>
#include <dovetail/workloads/limits.hpp>
#include <dovetail/workloads/load.hpp>
#include <dovetail/workloads/shipped.hpp>
#include <dovetail/workloads/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace dovetail {

namespace {

struct ShippedFile {
    Config kind;
    std::string_view name;
    std::string_view bytes;
};

constexpr auto shipped_files = std::to_array<ShippedFile>({
#include "shipped_files.inc"
});

} // namespace

std::vector<std::string> shipped_names(Config kind) {
    std::vector<std::string> names;
    for (const ShippedFile& file : shipped_files)
        if (file.kind == kind) names.emplace_back(file.name);
    std::sort(names.begin(), names.end());
    return names;
}

std::vector<std::string> shipped_workloads() {
    return shipped_names(Config::workload);
}

std::vector<std::string> shipped_machines() {
    return shipped_names(Config::machine);
}

Source find_source(Config kind, const std::string& name_or_path, const std::filesystem::path& folder) {
    const std::filesystem::path path = folder / name_or_path;
    std::error_code unreadable;
    const auto status = std::filesystem::status(path, unreadable);
    const bool exists = std::filesystem::exists(status);
    if (!exists || std::filesystem::is_directory(status)) {
        const std::string name = lower_case(name_or_path);
        for (const ShippedFile& file : shipped_files)
            if (file.kind == kind && file.name == name) return {std::string(file.bytes), name + ".yaml"};
    }
    if (exists || name_or_path.find('/') != std::string::npos)
        return {read_file(path, limits::file_size), path.string()};

    constexpr std::array nouns{"machine", "workload", "study"};
    throw InputError(fmt::format("there is no file or shipped {} named {}{}", nouns.at(static_cast<std::size_t>(kind)),
                                 in_quotes(name_or_path), suggest(path.stem().string(), shipped_names(kind))));
}

} // namespace dovetail
