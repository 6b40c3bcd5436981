#pragma once

#include <dovetail/executor/cpu/backend.hpp>
#include <dovetail/executor/host_work.hpp>

namespace dovetail {

std::unique_ptr<Execution> prepare_on_cpu(const Job& job, Addresses addresses, Delays delays);

} // namespace dovetail
