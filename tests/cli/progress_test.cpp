#include "../../cli/progress_pace.hpp"
#include "support/catch.hpp"

namespace {

int progress_lines_within(std::chrono::seconds work, bool terminal) {
    dovetail::cli::ProgressPace pace(terminal);
    int lines = 0;
    for (std::chrono::milliseconds elapsed{0}; elapsed <= work; ++elapsed) lines += pace.take_turn(elapsed) ? 1 : 0;
    return lines;
}

} // namespace

TEST_CASE("output that is not a terminal gets progress lines only from long work, and few of them") {
    CHECK(progress_lines_within(std::chrono::seconds(14), false) == 0);
    CHECK(progress_lines_within(std::chrono::seconds(60), false) == 4);
}

TEST_CASE("a terminal shows progress within the first second") {
    CHECK(progress_lines_within(std::chrono::seconds(0), true) == 0);
    CHECK(progress_lines_within(std::chrono::seconds(1), true) > 1);
}
