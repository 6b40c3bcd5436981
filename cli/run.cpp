#include "options.hpp"
#include "session.hpp"

namespace dovetail::cli {

namespace {

Status run(const Arguments& arguments) {
    Session session(arguments, Session::Purpose::measure);
    return session.finish([&] { session.add(session.chosen_plan("auto")); });
}

} // namespace

Command run_command() {
    return {"run", "Plan, execute, check the data, and show predicted beside measured.", planning_options(), run};
}

} // namespace dovetail::cli
