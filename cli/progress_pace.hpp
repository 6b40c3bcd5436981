#pragma once

#include <chrono>

namespace dovetail::cli {

/// When a progress line is due. A terminal redraws one line, but a log keeps them all, so it gets only long work's.
class ProgressPace {
public:
    using Duration = std::chrono::milliseconds;

    explicit ProgressPace(bool terminal)
        : due_(terminal ? first_redraw : log_interval), interval_(terminal ? redraw_interval : log_interval) {}

    /// Whether to show a line at this time since the command began.
    bool take_turn(Duration elapsed) {
        if (elapsed < due_) return false;
        due_ = elapsed + interval_;
        return true;
    }

private:
    static constexpr Duration first_redraw{400};
    static constexpr Duration redraw_interval{100};
    static constexpr Duration log_interval{15'000};

    Duration due_;
    Duration interval_;
};

} // namespace dovetail::cli
