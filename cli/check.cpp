#include "console.hpp"
#include "options.hpp"
#include "session.hpp"

namespace dovetail::cli {

namespace {

Status check(const Arguments& arguments) {
    Session session(arguments, Session::Purpose::predict);
    if (!session.workload().has_streams() && !arguments.has(plan_option) && !arguments.has(scheduler_option))
        say("No op has a 'stream', so this is not a hand-written schedule: its ops run one after another.");
    session.add(session.chosen_plan("as-written"));
    return session.finish_check();
}

} // namespace

Command check_command() {
    return {"check", "Find races in a hand-written schedule or a saved plan.", planning_options(), check};
}

} // namespace dovetail::cli
