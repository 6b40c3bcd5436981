#pragma once

#include "needless_copies.hpp"

namespace dovetail::advice {

/// Where the host waits for a device and then reads nothing that it waited for, in the order of issue.
struct NeedlessWaits {
    std::vector<OpId> syncs;
    std::vector<OpId> after_pageable; ///< host ops of a trace that wait only because a download was pageable
};

NeedlessWaits find_needless_waits(const WrittenProgram& program, const NeedlessCopies& copies);

} // namespace dovetail::advice
