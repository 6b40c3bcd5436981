#pragma once

#include <dovetail/workloads/buffer_reader.hpp>

namespace dovetail {

/// Fills the workload's ops from its `ops` list.
void read_ops(const yaml::Node& list, Scope& scope, const BufferReader& buffers, Workload& workload);

} // namespace dovetail
