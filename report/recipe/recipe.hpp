#pragma once

#include <dovetail/model/schedule.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace dovetail {

/// A plan for people: what stays, what streams through how many slots, and the steps with their loops folded.
/// It is about a screen long, whatever the plan's size. The schedule must have a predicted timeline.
std::string recipe_to_text(const Machine& machine, const Schedule& schedule);

/// A report's JSON object with one more field, `recipe`.
std::string with_recipe_field(std::string_view json, std::string_view recipe);

struct CudaRecipe {
    std::string code;
    /// Where the code does something in a simpler way than the back end, and so takes another time or more memory.
    std::vector<std::string> differences;
};

/// A verified plan as CUDA C++ that needs nothing of dovetail. Throws InputError with what it cannot express.
CudaRecipe recipe_to_cuda(const Machine& machine, const Schedule& schedule);

} // namespace dovetail
