#include "options.hpp"
#include "session.hpp"

namespace dovetail::cli {

namespace {

Status simulate(const Arguments& arguments) {
    Session session(arguments, Session::Purpose::predict);
    return session.finish([&] { session.add(session.chosen_plan("auto")); });
}

} // namespace

Command simulate_command() {
    return {"simulate", "Plan a workload and predict its time. Needs no GPU.", planning_options(), simulate};
}

} // namespace dovetail::cli
