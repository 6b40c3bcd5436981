#pragma once

#include <functional>
#include <mutex>

namespace dovetail::cli {

/// From now on Ctrl-C and SIGTERM end the program from a thread of their own, with status 128 plus the signal's number,
/// so they work whatever the other threads are stuck in. A closed pipe or a file size limit becomes a failed write.
/// Call it before any other thread starts.
void handle_signals();

/// An interrupt waits until the lock is released. Hold it to write a file, or to change what a Salvage reads.
[[nodiscard]] std::unique_lock<std::recursive_mutex> hold_interrupts();

/// While it lives, an interrupt calls `save` before the program ends. One exists at a time.
class Salvage {
public:
    explicit Salvage(std::function<void()> save);
    Salvage(const Salvage&) = delete;
    Salvage& operator=(const Salvage&) = delete;
    ~Salvage();
};

} // namespace dovetail::cli
