#include <dovetail/report/json_text.hpp>
#include <dovetail/report/recipe/recipe.hpp>

namespace dovetail {

std::string with_recipe_field(std::string_view json, std::string_view recipe) {
    Json object = Json::parse(json);
    object["recipe"] = recipe;
    return json_text(object, 2) + '\n';
}

} // namespace dovetail
