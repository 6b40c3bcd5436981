#pragma once

#include <dovetail/workloads/expression.hpp>
#include <dovetail/workloads/load.hpp>
#include <dovetail/workloads/yaml.hpp>

#include <functional>
#include <span>

namespace dovetail {

/// Reads values from YAML, given a file's parameters and the variables of the loops around them.
/// Everything throws InputError with the node's place.
class Scope {
public:
    Scope() = default;
    /// `settings` replace the values in the `params` of `root`.
    Scope(const yaml::Node& root, const Settings& settings);

    const Variables& variables() const { return variables_; }

    Quantity quantity(const yaml::Node& node) const;
    double number(const yaml::Node& node) const;
    /// Above 0 and at most 1. `what` names it in the message: "a share".
    double fraction(const yaml::Node& node, std::string_view what) const;
    std::uint32_t integer(const yaml::Node& node, std::size_t least, std::size_t most) const;
    Bytes size(const yaml::Node& node) const;
    Micros time(const yaml::Node& node) const;

    /// Text with its $i and $(i-1) filled in; never empty.
    std::string name(const yaml::Node& node) const;
    /// A name, or the bare name of a parameter that is a word.
    std::string word(const yaml::Node& node) const;
    /// The word's place among `choices`, in any letter case.
    std::size_t choice(const yaml::Node& node, const std::vector<std::string>& choices, std::string_view what) const;
    bool flag(const yaml::Node& node) const;
    /// Empty if the node is neither true nor false.
    std::optional<bool> maybe_flag(const yaml::Node& node) const;

    /// How many items for_each would visit, at most. Refuses a list past the limits without expanding it;
    /// `what` names its items: "ops".
    std::size_t count(const yaml::Node& list, std::string_view what);
    /// Visits the items of a list, with each `for` and `do` expanded and its variables set.
    void for_each(const yaml::Node& list, const std::function<void(const yaml::Node&)>& visit);

private:
    class Parameters;
    class Loop;
    class Census;

    Variable value_of(std::string_view text) const;

    Variables variables_;
    std::size_t loop_depth_ = 0;
};

} // namespace dovetail
