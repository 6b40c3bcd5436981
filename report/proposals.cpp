#include <dovetail/report/proposals.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace dovetail {

namespace {

std::optional<Cure> cure_for(Change change) {
    switch (change) {
    case Change::scheduler: return Cure::overlap;
    case Change::pin: return Cure::pin;
    case Change::memory: return Cure::memory;
    case Change::graph: return Cure::graph;
    case Change::compress: return Cure::compress;
    default: return std::nullopt;
    }
}

void add_edits(const Proposal& proposal, Cure cure, std::size_t most, std::vector<Fact>& facts) {
    std::size_t count = 0;
    for (const Edit& edit : proposal.edits)
        if (edit.kind == cure && ++count <= most) facts.push_back({"  " + std::string(name_of(cure)), "", edit.text});
    if (count > most) facts.push_back({"", "", fmt::format("and {} more, which --json lists", count - most)});
}

} // namespace

std::vector<Fact> advice_facts(const Verdict& verdict) {
    std::vector<Fact> facts;
    for (const Advice& advice : verdict.advice) {
        const auto repeats_it = [&](const Proposal& proposal) {
            return std::ranges::any_of(proposal.cures, [&](Cure cure) { return cure == cure_for(advice.change); });
        };
        if (std::ranges::none_of(verdict.proposals, repeats_it)) facts.push_back({"", "", advice.text});
    }
    return facts;
}

std::vector<Fact> proposal_facts(const Verdict& verdict, std::size_t most_edits) {
    std::vector<Fact> facts;
    std::set<std::string> shown;
    std::size_t number = 0;
    for (const Proposal& proposal : verdict.proposals) {
        facts.push_back({fmt::format("Proposal {}", ++number), format_time(proposal.predicted), proposal.text});
        std::set<Cure> new_cures;
        for (const Edit& edit : proposal.edits)
            if (shown.insert(edit.text).second) new_cures.insert(edit.kind);
        for (const Cure cure : new_cures) add_edits(proposal, cure, most_edits, facts);
        for (const std::string& assumption : proposal.assumptions)
            if (shown.insert(assumption).second) facts.push_back({"  assumes", "", assumption});
    }
    return facts;
}

} // namespace dovetail
