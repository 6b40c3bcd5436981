#pragma once

#include <dovetail/report/report.hpp>
#include <dovetail/report/table.hpp>

namespace dovetail {

/// The order in which a comparison lists the results: as ranked, or in a sweep by scheduler and rising limit.
std::vector<const Result*> listing_order(const Report& report);

/// A row for each result, in listing_order(). The row of one that is not ranked says so and ends there.
Table comparison_table(const Report& report);

/// Why a result is not ranked.
std::string describe_failure(const Result& result);

/// "auto", or in a sweep "auto in 384 MiB".
std::string result_title(const Report& report, const Result& result);

} // namespace dovetail
