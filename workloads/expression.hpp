#pragma once

#include <dovetail/workloads/quantity.hpp>

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <variant>

namespace dovetail {

/// A parameter or a loop variable: a number, or a word such as "pinned".
struct Variable {
    std::variant<Quantity, std::string> value;
    /// Lets a loop tell whether its turns can differ.
    mutable bool was_read = false;

    /// As it appears in a name.
    std::string text() const;
};
using Variables = std::map<std::string, Variable, std::less<>>;

// These throw InputError without a place.

/// Arithmetic on numbers with units: + - * / // %, parentheses, min, max, floor and ceil.
Quantity evaluate(std::string_view expression, const Variables& variables = {});

/// Replaces $i and $(i-1) by their values, and $$ by a dollar sign.
std::string interpolate(std::string_view name, const Variables& variables);

/// Whether text that may be either a name or a number starts like a number.
bool is_arithmetic(std::string_view text, const Variables& variables);

/// The variable's name that `text` starts with; empty if there is none.
std::string_view leading_identifier(std::string_view text);

} // namespace dovetail
