#pragma once

#include "call_history.hpp"

#include <dovetail/executor/stepping/driver.hpp>

#include <algorithm>
#include <numeric>

namespace dovetail::offload {

/// Times calls on the caller's lane: each as a whole, and on request from each use of weights to the next.
class CallTimer {
public:
    explicit CallTimer(stepping::Driver& driver) : driver_(driver) {}

    void begin(bool by_use) {
        is_by_use_ = by_use;
        uses_ = 0;
        driver_.stamp(start_of(calls_));
    }
    void before_wait() {
        if (is_by_use_) driver_.stamp(wait_of(uses_));
    }
    void after_wait() {
        if (is_by_use_) driver_.stamp(wait_of(uses_++) + 1);
    }
    /// The call ends here, unless this is called again.
    void mark_end() { driver_.stamp(start_of(calls_) + 1); }
    void close() { ++calls_; }

    bool is_by_use() const { return is_by_use_; }
    /// Of the call that was closed last, until the one after the next begins. The host waits for its end.
    Micros total() const { return between(start_of(calls_ - 1), start_of(calls_ - 1) + 1); }

    /// Of that call, before the next begins. `own_work` is what dovetail itself did in it and the model counts apart,
    /// such as unpacking. As far as that does not show in the waits, it has lengthened the stretches, and is taken out.
    std::vector<Micros> stretches(Micros own_work) const {
        constexpr double least_part = 0.02;
        const std::size_t start = start_of(calls_ - 1);
        std::vector<Micros> times;
        times.reserve(uses_);
        for (std::size_t use = 0; use < uses_; ++use)
            times.push_back(between(wait_of(use) + 1, use + 1 < uses_ ? wait_of(use + 1) : start + 1));
        times.front() += between(start, wait_of(0));
        const Micros sum = std::accumulate(times.begin(), times.end(), 0.0);
        const double part = sum > 0 ? std::clamp((total() - own_work) / sum, least_part, 1.0) : 1;
        for (Micros& time : times) time *= part;
        return times;
    }

private:
    /// Two calls have stamps at once, so that the host need not wait for one before it issues the next.
    static std::size_t start_of(std::size_t call) { return call % 2 * 2; }
    static std::size_t wait_of(std::size_t use) { return 4 + 2 * use; }
    Micros between(std::size_t first, std::size_t second) const {
        return std::max(0.0, driver_.time_between(first, second));
    }

    stepping::Driver& driver_;
    std::size_t calls_ = 0;
    std::size_t uses_ = 0;
    bool is_by_use_ = false;
};

} // namespace dovetail::offload
