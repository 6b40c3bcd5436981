#pragma once

#include <dovetail/model/verdict.hpp>
#include <dovetail/report/table.hpp>

namespace dovetail {

/// The advice that no proposal repeats.
std::vector<Fact> advice_facts(const Verdict& verdict);

/// Each proposal with its time, up to `most_edits` of each cure, and what it assumes. What an earlier proposal has
/// shown is not shown again.
std::vector<Fact> proposal_facts(const Verdict& verdict, std::size_t most_edits);

} // namespace dovetail
