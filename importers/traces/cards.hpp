#pragma once

#include <optional>
#include <string>

namespace dovetail::traces {

/// The shipped machine whose link to the host is of the same generation as that of the GPU with this name.
std::optional<std::string> machine_with_link_of(const std::string& gpu);

} // namespace dovetail::traces
