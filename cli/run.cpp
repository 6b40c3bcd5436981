#include "options.hpp"
#include "planning_command.hpp"

namespace dovetail::cli {

namespace {

Status run(const Arguments& arguments) {
    Session session =
        open_session(arguments, with_free_choices(single_plan_options(arguments, "auto")), Session::Purpose::measure);
    return work_and_publish(arguments, session, [&] { session.complete(); });
}

} // namespace

Command run_command() {
    return {"run", "Plan, execute, check the data, and show predicted beside measured.", planning_and_recipe_options(),
            run};
}

} // namespace dovetail::cli
