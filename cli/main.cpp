#include "command.hpp"
#include "console.hpp"
#include "interrupt.hpp"

#include <dovetail/model/error.hpp>

#include <new>

namespace dovetail::cli {

Command simulate_command();
Command run_command();
Command compare_command();
Command calibrate_command();
Command check_command();
Command import_command();
Command study_command();
Command list_command();

namespace {

Status fail(Status status, std::string_view message) {
    complain(message);
    return status;
}

Status run_program(const std::vector<std::string>& words) {
    const std::vector<Command> commands{simulate_command(), run_command(),    compare_command(), calibrate_command(),
                                        check_command(),    import_command(), study_command(),   list_command()};
    try {
        handle_signals();
        return dispatch(commands, words);
    } catch (const ClosedPipe& error) {
        return fail(Status::closed_pipe, error.what());
    } catch (const InputError& error) {
        return fail(Status::bad_input, error.what());
    } catch (const std::bad_alloc&) {
        return fail(Status::bad_input, "this computer's memory ran out; try a smaller workload");
    } catch (const std::exception& error) {
        return fail(Status::device_failure, error.what());
    }
}

} // namespace

} // namespace dovetail::cli

int main(int argc, char** argv) {
    return static_cast<int>(dovetail::cli::run_program({argv + 1, argv + argc}));
}
