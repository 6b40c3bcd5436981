#pragma once

#include <dovetail/executor/kernel.hpp>

namespace dovetail::bench {

/// Fills the GPU with chains of `iterations` multiply-adds, and writes floats that depend on those it reads.
/// The two may differ in size, which no built-in kernel allows.
Kernel spin_kernel();

} // namespace dovetail::bench
