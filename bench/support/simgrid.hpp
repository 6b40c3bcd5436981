#pragma once

#include <cstddef>

namespace dovetail::bench {

/// Builds and simulates a pipeline of uploads, kernels and downloads in SimGrid. Once in a process.
void simulate_in_simgrid(std::size_t jobs);

} // namespace dovetail::bench
