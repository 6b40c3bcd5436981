#include <dovetail/importers/traces/call_sites.hpp>
#include <dovetail/importers/traces/issue_order.hpp>

#include <algorithm>
#include <tuple>

namespace dovetail::traces {

namespace {

/// "model.py(12): forward", without the folders of the recording host. Empty for what is PyTorch's own or has no file.
std::string user_function(const std::string& frame) {
    const std::size_t file_end = frame.find(".py(");
    if (file_end == std::string::npos || frame.starts_with("torch/") ||
        frame.find("-packages/torch/") != std::string::npos)
        return {};
    const std::size_t folder_end = frame.find_last_of("/\\", file_end);
    return folder_end == std::string::npos ? frame : frame.substr(folder_end + 1);
}

/// A name is written into workload files, which must be valid UTF-8 whatever bytes a trace has.
std::string as_ascii(std::string text) {
    constexpr std::size_t longest = 120;
    text.resize(std::min(text.size(), longest));
    std::ranges::replace_if(
        text, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
    return text;
}

} // namespace

std::uint32_t CallSites::number_of(const std::string& text) {
    const auto [entry, is_new] = numbers_.try_emplace(text, static_cast<std::uint32_t>(texts_.size()));
    if (is_new) texts_.push_back(as_ascii(text));
    return entry->second;
}

void CallSites::add(std::string_view category, const std::string& name, Thread thread, Micros start, Micros end,
                    std::uint64_t correlation) {
    const auto keep = [&](Role role, const std::string& text) {
        if (!text.empty()) scopes_[thread].push_back({start, end, correlation, number_of(text), role});
    };
    // Older traces give a user's own ranges the category of operators, whose names alone have a namespace.
    if ((category == "cpu_op" || category == "operator") && name.find("::") != std::string::npos)
        keep(Role::torch_operator, name);
    else if (category == "python_function")
        keep(Role::function, user_function(name));
    else if (category == "cuda_runtime" || category == "cuda_driver" || category == "runtime")
        keep(kind_of_call(name) == CallKind::sync ? Role::sync : Role::call, name);
}

void CallSites::resolve() {
    for (auto& [thread, scopes] : scopes_)
        if (std::ranges::any_of(scopes, [](const Scope& scope) { return scope.role < Role::call; }))
            resolve_thread(scopes);
    scopes_.clear();
}

/// The user wrote the outermost operator, in the innermost function.
void CallSites::resolve_thread(std::vector<Scope>& scopes) {
    std::ranges::sort(scopes, {}, [](const Scope& scope) { return std::tuple(scope.start, -scope.end, scope.role); });
    std::vector<const Scope*> functions;
    const Scope* outermost = nullptr;
    for (const Scope& scope : scopes) {
        while (!functions.empty() && functions.back()->end <= scope.start) functions.pop_back();
        if (outermost != nullptr && outermost->end <= scope.start) outermost = nullptr;
        if (scope.role == Role::function) functions.push_back(&scope);
        if (scope.role == Role::torch_operator && outermost == nullptr) outermost = &scope;
        if (scope.role < Role::call) continue;
        if (outermost == nullptr && functions.empty() && scope.role == Role::call) continue;
        std::string site = texts_[outermost != nullptr ? outermost->name : scope.name];
        if (!functions.empty()) site += " in " + texts_[functions.back()->name];
        if (scope.role == Role::sync)
            syncs_[scope.start] = {scope.end, number_of(site)};
        else if (scope.correlation != no_correlation)
            site_of_call_.try_emplace(scope.correlation, number_of(site));
    }
}

std::string CallSites::of_call(std::uint64_t correlation) const {
    const auto found = site_of_call_.find(correlation);
    return found == site_of_call_.end() ? "" : texts_[found->second];
}

std::string CallSites::of_sync(Micros time) const {
    const auto later = syncs_.upper_bound(time + resolution);
    if (later == syncs_.begin()) return {};
    const auto& [end, site] = std::prev(later)->second;
    return end + reaction >= time ? texts_[site] : "";
}

} // namespace dovetail::traces
