#pragma once

#include <dovetail/model/plan.hpp>

#include <string>

namespace dovetail {

/// `workload` is the user's, before any op is divided. The file carries its fingerprint.
std::string plan_to_json(const Workload& workload, const Plan& plan);

/// Throws InputError if the file is damaged, newer than this program, or was made for another workload.
/// The plan still has to be verified.
Plan load_plan(const std::string& path, const Workload& workload);

} // namespace dovetail
