#pragma once

#include <dovetail/executor/backend.hpp>
#include <dovetail/executor/kernel.hpp>

namespace dovetail::bench {

/// Fills the GPU with chains of `iterations` multiply-adds, and writes floats that depend on those it reads.
/// The two may differ in size, which no built-in kernel allows.
Kernel spin_kernel();

/// Adds 1 to each value, with one block.
void launch_increment(float* values, unsigned count, CUstream_st* stream);
void* increment_function();

} // namespace dovetail::bench
