#pragma once

#include <dovetail/model/units.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace dovetail::advice {

/// "'a'", "'a' and 'b'", or "'a' and 4 more". There must be a name.
std::string some_names(const std::vector<std::string>& names);

/// "the sync 'a'" or "the syncs 'a' and 4 more"
std::string some_ops(std::string_view noun, const std::vector<std::string>& names);

/// "Pinning 'x' and dropping 2 syncs would save 3 ms (20%).", from actions that start in lower case.
std::string describe_gain(const std::vector<std::string>& actions, Micros before, Micros after);

} // namespace dovetail::advice
