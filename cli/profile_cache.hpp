#pragma once

#include "command.hpp"

#include <dovetail/executor/backend.hpp>
#include <dovetail/report/report.hpp>

#include <filesystem>
#include <optional>

// Profiles are machine files in $XDG_CACHE_HOME/dovetail/HOST/, named after the back end, the device and the driver.

namespace dovetail::cli {

/// Empty for a user without a home.
std::filesystem::path cache_folder();

/// Where the profile of this back end's device belongs. `cuda` and `cuda-graph` share one.
std::filesystem::path profile_path(const Backend& backend, int device);

/// The newest profile for a back end's name, found without touching a device. "auto" asks for a GPU's.
std::optional<Machine> newest_profile(std::string_view backend, int device);

/// For predictions where no machine is named: this computer's profile, else h100.
std::pair<Machine, MachineSource> usual_machine(const Arguments& arguments);

/// Empty if there is none, or, with a warning, if it is damaged.
std::optional<Machine> read_profile(const std::filesystem::path& path);

/// Only warns if it fails, since a cache is never needed.
bool write_profile(const std::filesystem::path& path, const Machine& machine);

} // namespace dovetail::cli
