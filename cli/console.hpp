#pragma once

#include <dovetail/model/error.hpp>

#include <cstddef>
#include <string_view>

namespace dovetail::cli {

class ClosedPipe : public Error {
public:
    using Error::Error;
};

/// A result, on standard output. Throws ClosedPipe if the reader has gone, and InputError if the disk is full.
void print(std::string_view text);

// The rest go to standard error, from any thread, with control characters spelt out.

void say(std::string_view message);
void warn(std::string_view message);
void complain(std::string_view message);

/// A Progress. Quick work shows nothing; a terminal gets one line that is redrawn, and a log a line now and then.
void show_progress(std::string_view task, std::size_t done, std::size_t total);

} // namespace dovetail::cli
