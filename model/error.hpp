#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace dovetail {

/// A place in a file, counted from 1. Line 0 means that it is not known.
struct Position {
    std::uint32_t line = 0;
    std::uint32_t column = 0;
};

class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Something that the user can correct: a file, an option, a workload that cannot fit.
class InputError : public Error {
public:
    using Error::Error;
    /// Reads "file:line:column: cause", without the parts that are not known.
    InputError(std::string_view file, Position position, std::string_view cause);
};

/// The device, its driver or one of its libraries failed or is missing.
class DeviceError : public Error {
public:
    using Error::Error;
};

/// The end of a message about an unknown name: "; did you mean 'x'?", else the choices if they are few, else nothing.
std::string suggest(std::string_view unknown, const std::vector<std::string>& known);

} // namespace dovetail
