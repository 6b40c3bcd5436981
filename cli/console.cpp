#include "console.hpp"

#include "progress_pace.hpp"

#include <dovetail/report/text.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <mutex>
#include <system_error>
#include <utility>

namespace dovetail::cli {

namespace {

using Clock = std::chrono::steady_clock;

struct ProgressLine {
    std::mutex mutex;
    bool terminal = isatty(STDERR_FILENO) != 0;
    bool drawn = false;
    Clock::time_point start = Clock::now();
    ProgressPace pace{terminal};

    void erase() {
        if (std::exchange(drawn, false)) std::fputs("\r\033[K", stderr);
    }
} progress_line;

std::string progress_text(std::string_view task, std::size_t done, std::size_t total, bool with_bar) {
    constexpr std::size_t task_width = 40;
    constexpr std::size_t bar_width = 20;
    std::string text = shorten(printable(task), task_width);
    if (total == 0) return done == 0 ? text : fmt::format("{}: {}", text, done);
    const std::size_t filled = bar_width * std::min(done, total) / total;
    if (with_bar) text += fmt::format(" {:━<{}}{:·<{}}", "", filled, "", bar_width - filled);
    return fmt::format("{} {}/{}", text, done, total);
}

} // namespace

void print(std::string_view text) {
    {
        const std::scoped_lock lock(progress_line.mutex);
        progress_line.erase();
    }
    if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return;
    if (errno == EPIPE) throw ClosedPipe("standard output was closed before all of the result was written");
    throw InputError("cannot write to standard output: " + std::generic_category().message(errno));
}

void say(std::string_view message) {
    std::string text;
    for (std::size_t begin = 0; begin < message.size();) {
        const std::size_t end = std::min(message.find('\n', begin), message.size());
        text += printable(message.substr(begin, end - begin)) + '\n';
        begin = end + 1;
    }
    const std::scoped_lock lock(progress_line.mutex);
    progress_line.erase();
    std::fputs(text.c_str(), stderr);
}

void warn(std::string_view message) {
    say(fmt::format("warning: {}", message));
}

void complain(std::string_view message) {
    say(fmt::format("dovetail: {}", message));
}

void show_progress(std::string_view task, std::size_t done, std::size_t total) {
    const std::scoped_lock lock(progress_line.mutex);
    const auto elapsed = std::chrono::duration_cast<ProgressPace::Duration>(Clock::now() - progress_line.start);
    if (!progress_line.pace.take_turn(elapsed)) return;
    const bool terminal = progress_line.terminal;
    const std::string text = progress_text(task, done, total, terminal);
    std::fputs((terminal ? "\r" + text + "\033[K" : text + '\n').c_str(), stderr);
    progress_line.drawn = terminal;
}

} // namespace dovetail::cli
