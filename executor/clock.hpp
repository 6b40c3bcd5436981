#pragma once

#include <dovetail/model/units.hpp>

#include <chrono>
#include <thread>

namespace dovetail {

class Stopwatch {
public:
    Micros elapsed() const { return std::chrono::duration<Micros, std::micro>(Clock::now() - start_).count(); }

    /// Sleeps for most of the time and spins for the rest, because a sleep ends late.
    void wait_until(Micros time) const {
        constexpr Micros oversleep = 200;
        if (const Micros rest = time - elapsed() - oversleep; rest > 0)
            std::this_thread::sleep_for(std::chrono::duration<Micros, std::micro>(rest));
        while (elapsed() < time) std::this_thread::yield();
    }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

} // namespace dovetail
