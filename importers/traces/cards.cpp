#include <dovetail/importers/traces/cards.hpp>
#include <dovetail/workloads/text.hpp>

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <cctype>
#include <vector>

namespace dovetail::traces {

std::optional<std::string> machine_with_link_of(const std::string& gpu) {
    struct Family {
        const char* machine;
        std::vector<const char*> names; ///< how a word of the card's name starts
    };
    // The first match counts: a Quadro RTX 4000 is older than an RTX 4000 Ada, and that than an RTX 5090.
    static const std::vector<Family> families{
        {"gh200", {"gh200", "gb200", "gb300"}},
        {"h200", {"h200"}},
        {"gtx480", {"gtx 4", "gtx 5", "k20", "c20", "m20"}}, // PCIe 2
        {"t4", {"tesla", "quadro", "titan", "gtx", "rtx 20", "t4", "t5", "t6", "t1", "v100", "p100", "p4", "k80"}},
        {"a100", {"ada", "rtx 30", "rtx 40", "rtx a", "a1", "a2", "a3", "a4", "a800", "l2", "l4"}}, // PCIe 4
        {"h100", {"h100", "h800", "h20", "b100", "b200", "b300", "rtx 50", "rtx pro"}},             // PCIe 5
        {"mi300x", {"mi3"}},
        {"a100", {"mi1", "mi2", "radeon"}}};

    std::string words = " " + lower_case(gpu);
    std::ranges::replace_if(
        words, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
    for (const auto& [machine, names] : families)
        for (const char* name : names)
            if (boost::contains(words, std::string(" ") + name)) return machine;
    return std::nullopt;
}

} // namespace dovetail::traces
