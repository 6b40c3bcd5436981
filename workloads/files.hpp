#pragma once

#include <dovetail/model/units.hpp>

#include <filesystem>
#include <limits>
#include <string>
#include <string_view>

namespace dovetail {

/// Throws InputError with the path and the system's reason.
std::string read_file(const std::filesystem::path& path, Bytes largest = std::numeric_limits<Bytes>::max());

/// Writes all of the text or leaves what was there. Throws InputError with the path and the system's reason.
void write_file(const std::filesystem::path& path, std::string_view text);

} // namespace dovetail
