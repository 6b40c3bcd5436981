#pragma once

#include <dovetail/model/units.hpp>

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace dovetail::traces {

/// Where a PyTorch program made its calls: in which operator and, if it was recorded with stacks, in which function.
class CallSites {
public:
    using Thread = std::pair<double, double>; ///< a process and a thread of it

    /// Takes each complete event of the trace, and keeps the operators, the functions and the calls.
    void add(std::string_view category, const std::string& name, Thread thread, Micros start, Micros end,
             std::uint64_t correlation);
    /// After the last event.
    void resolve();

    /// Such as "aten::to in model.py(12): forward". Empty where the trace says nothing.
    std::string of_call(std::uint64_t correlation) const;
    /// Likewise, of the synchronisation that was under way then.
    std::string of_sync(Micros time) const;

private:
    enum class Role : std::uint8_t { function, torch_operator, call, sync };
    struct Scope {
        Micros start = 0;
        Micros end = 0;
        std::uint64_t correlation = 0;
        std::uint32_t name = 0;
        Role role = Role::call;
    };

    std::uint32_t number_of(const std::string& text);
    void resolve_thread(std::vector<Scope>& scopes);

    std::vector<std::string> texts_;
    std::unordered_map<std::string, std::uint32_t> numbers_;
    std::map<Thread, std::vector<Scope>> scopes_;
    std::unordered_map<std::uint64_t, std::uint32_t> site_of_call_;
    std::map<Micros, std::pair<Micros, std::uint32_t>> syncs_; ///< by start: the end and the site
};

} // namespace dovetail::traces
