#include "interrupt.hpp"

#include "console.hpp"

#include <csignal>
#include <cstdlib>
#include <thread>

namespace dovetail::cli {

namespace {

std::recursive_mutex interrupt_mutex;
std::function<void()> salvage;

[[noreturn]] void await_interrupt(sigset_t signals) {
    int signal = 0;
    sigwait(&signals, &signal);
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr); // a second one ends the program at once
    const auto held = hold_interrupts();
    try {
        if (salvage) salvage();
    } catch (const std::exception& error) {
        complain(error.what());
    }
    complain("interrupted");
    std::_Exit(128 + signal);
}

} // namespace

void handle_signals() {
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    std::thread(await_interrupt, signals).detach();
}

std::unique_lock<std::recursive_mutex> hold_interrupts() {
    return std::unique_lock(interrupt_mutex);
}

Salvage::Salvage(std::function<void()> save) {
    const auto held = hold_interrupts();
    salvage = std::move(save);
}

Salvage::~Salvage() {
    const auto held = hold_interrupts();
    salvage = nullptr;
}

} // namespace dovetail::cli
