#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace dovetail {

/// The folders of configs/, whose files are built into the library.
enum class Config : std::uint8_t { machine, workload, study };

struct Source {
    std::string bytes;
    std::string file; ///< its path, or "NAME.yaml" if it is shipped
};

std::vector<std::string> shipped_names(Config kind);

/// The file at that path, taken from `folder` if it is relative, or else the shipped one of that name.
/// Throws InputError, with the nearest name, if there is neither.
Source find_source(Config kind, const std::string& name_or_path, const std::filesystem::path& folder = {});

} // namespace dovetail
