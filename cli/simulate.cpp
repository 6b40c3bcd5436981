#include "options.hpp"
#include "planning_command.hpp"

namespace dovetail::cli {

namespace {

Status simulate(const Arguments& arguments) {
    Session session =
        open_session(arguments, with_free_choices(single_plan_options(arguments, "auto")), Session::Purpose::predict);
    return work_and_publish(arguments, session, [&] { session.complete(); });
}

} // namespace

Command simulate_command() {
    return {"simulate", "Plan a workload and predict its time. Needs no GPU.", planning_and_recipe_options(), simulate};
}

} // namespace dovetail::cli
