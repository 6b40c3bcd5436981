#include <dovetail/model/costs.hpp>
#include <dovetail/model/simulate.hpp>

#include <algorithm>
#include <queue>
#include <utility>

namespace dovetail {

namespace {

constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();
/// Shares are rounded in files, so a device counts as full a little early.
constexpr double sliver = 1e-3;

/// All that the simulator needs to know of a step.
struct Price {
    Micros time = 0;
    Micros call = 0;
    double share = 1;
    std::uint32_t engine = 0;
    bool on_host_thread = false;
    bool holds_host = false;
};

enum class Phase : std::uint8_t { blocked, queued, running, done };

struct Progression {
    Micros ready = 0;
    Micros start = 0;
    Micros end = 0; ///< while running, at the present rate
    double rate = 0;
    std::uint32_t unmet = 0;
    std::uint32_t first_waiter = none;
    std::uint32_t cause = none;
    std::uint32_t before_in_queue = none; ///< of a copy, where streams share queues
    std::uint32_t next_in_queue = none;
    Stall stall = Stall::none;
    Phase phase = Phase::blocked;
    bool recorded = false;
};

struct Waiter {
    std::uint32_t position;
    std::uint32_t next;
};

struct Engine {
    bool copies = false;
    std::uint32_t channels = 1;
    double duplex = 1;
    std::uint32_t opposite = none;
    /// Behind a switch: the engines that share it in this direction, itself included, and its part of the switch's
    /// rate.
    std::vector<std::uint32_t> sharers;
    double load = 0;

    std::vector<std::uint32_t> running;
    std::vector<std::uint32_t> queue; ///< by the time they became ready
    std::size_t queue_head = 0;
    std::uint32_t last_done = none;
    std::vector<std::uint32_t> queue_of_stream;
    std::vector<std::uint32_t> last_in_queue;
    std::uint32_t streams_seen = 0;
    bool changed = false;
};

struct Event {
    Micros time;
    bool is_ready; ///< else it is an end; those come first, so that all that is ready at one time queues in issue order
    std::uint32_t position;

    bool operator>(const Event& other) const {
        return std::tie(time, is_ready, position) > std::tie(other.time, other.is_ready, other.position);
    }
};

} // namespace

/// A fluid model: running steps advance at rates that change whenever a step starts or ends.
class Simulator::Run {
public:
    Run(const Workload& workload, const Machine& machine, std::span<const Step> steps, Launch launch)
        : overheads_(launch == Launch::graph ? machine.graph : machine.streams),
          queue_depth_(launch == Launch::graph ? 0 : machine.queue_depth), copy_queues_(machine.copy_queues),
          sticky_(machine.sticky_engines), is_graph_(launch == Launch::graph), engines_(machine.devices.size()) {
        for (const Link& link : machine.links) {
            Engine engine{.copies = true, .channels = link.channels == 0 ? none : link.channels, .duplex = link.duplex};
            const Link* back = machine.find_link(link.to, link.from);
            if (back != nullptr && (link.duplex != 1 || back->duplex != 1))
                engine.opposite = static_cast<std::uint32_t>(machine.devices.size() + (back - machine.links.data()));
            engines_.push_back(engine);
        }
        for (const Switch& shared : machine.switches) share(machine, shared);
        prices_.reserve(steps.size());
        for (const Step& step : steps) {
            const Cost cost = step_cost(workload, machine, step);
            const bool on_host_thread = runs_on_host_thread(step.kind);
            const bool is_launch = step.kind == OpKind::kernel || step.route == Route::batched;
            const Micros call = is_launch ? overheads_.kernel_call : overheads_.copy_call;
            prices_.add({cost.time, on_host_thread ? 0 : call, cost.share, engine_of(machine, step), on_host_thread,
                         on_host_thread || holds_host(machine, step)});
        }
    }

    Micros run(const Ordering& ordering) {
        reset(ordering);
        issue();
        while (!events_.empty()) {
            now_ = events_.top().time;
            while (!events_.empty() && events_.top().time == now_) {
                const Event event = events_.top();
                events_.pop();
                const Progression& step = steps_[event.position];
                if (event.is_ready)
                    become_ready(event.position);
                else if (step.phase == Phase::running && step.end == now_) // else its rate has changed since
                    finish(event.position);
            }
            update_engines();
        }
        return std::max(host_time_, last_seen_);
    }

    Timeline timeline(const Ordering& ordering) {
        Timeline result{.makespan = run(ordering)};
        result.spans.reserve(steps_.size());
        for (const Progression& step : steps_) result.spans.add({step.start, step.end, step.stall, StepId{step.cause}});
        return result;
    }

private:
    const Price& price(std::uint32_t position) const { return prices_[ordering_->steps[position]]; }
    std::uint32_t stream(std::uint32_t position) const { return index(ordering_->streams[position]); }

    void share(const Machine& machine, const Switch& shared) {
        for (const bool up : {true, false}) {
            std::vector<std::uint32_t> sharers;
            for (const DeviceId device : shared.devices) {
                const Link* link = up ? machine.find_link(host_device, device) : machine.find_link(device, host_device);
                sharers.push_back(static_cast<std::uint32_t>(machine.devices.size() + (link - machine.links.data())));
                engines_[sharers.back()].load = link->bandwidth / shared.bandwidth;
            }
            for (const std::uint32_t engine : sharers) engines_[engine].sharers = sharers;
        }
    }

    void reset(const Ordering& ordering) {
        ordering_ = &ordering;
        steps_.assign(ordering.steps.size(), {});
        for (const std::uint32_t awaited : ordering.waits) steps_[awaited].recorded = true;
        const auto highest = std::max_element(ordering.streams.begin(), ordering.streams.end());
        const std::size_t stream_count = highest == ordering.streams.end() ? 0 : index(*highest) + 1;
        last_issued_.assign(stream_count, none);
        last_queued_.assign(stream_count, none);
        waiters_.clear();
        for (Engine& engine : engines_) {
            engine.queue.clear();
            engine.queue_head = 0;
            engine.last_done = none;
            if (!engine.copies || copy_queues_ == 0) continue;
            engine.queue_of_stream.assign(stream_count, none);
            engine.last_in_queue.clear();
            engine.streams_seen = 0;
        }
        now_ = host_time_ = last_seen_ = 0;
        issued_ = finished_ = 0;
        holding_host_ = released_host_ = none;
    }

    /// The host runs ahead of the devices until something blocks it.
    bool is_kernel(std::uint32_t position) const {
        return price(position).engine != index(host_device) && !engines_[price(position).engine].copies;
    }

    void issue() {
        while (issued_ < steps_.size() && holding_host_ == none && !queue_is_full()) {
            const std::uint32_t position = issued_++;
            const std::uint32_t first = ordering_->first_wait[position], last = ordering_->first_wait[position + 1];
            const Price& cost = price(position);
            Progression& step = steps_[position];

            // A graph launches a straight run of kernels for the price of one.
            const std::uint32_t before = last_issued_[stream(position)];
            const bool continues_run =
                is_graph_ && first == last && before != none && is_kernel(position) && is_kernel(before);
            host_time_ += (continues_run ? 0 : cost.call) + overheads_.event_call * (last - first);
            step.ready = host_time_ + (cost.on_host_thread ? 0 : overheads_.start);
            step.stall = step.ready > 0 ? Stall::host : Stall::none;
            step.cause = released_host_;
            if (step.recorded) host_time_ += overheads_.event_call;
            if (cost.holds_host) holding_host_ = position;

            if (copy_queues_ > 0 && engines_[cost.engine].copies) join_queue(position, engines_[cost.engine]);
            await(position, std::exchange(last_issued_[stream(position)], position));
            for (std::uint32_t wait = first; wait < last; ++wait) await(position, ordering_->waits[wait]);
            if (step.unmet == 0) events_.push({std::max(step.ready, now_), true, position});
        }
    }

    bool queue_is_full() const { return queue_depth_ != 0 && issued_ - finished_ >= queue_depth_; }

    void join_queue(std::uint32_t position, Engine& engine) {
        std::uint32_t& queue = engine.queue_of_stream[stream(position)];
        if (queue == none) queue = engine.streams_seen++ % copy_queues_;
        if (queue == engine.last_in_queue.size()) engine.last_in_queue.push_back(none);
        const std::uint32_t before = std::exchange(engine.last_in_queue[queue], position);
        if (before == none) return;
        steps_[before].next_in_queue = position;
        if (stream(before) == stream(position)) return;
        steps_[position].before_in_queue = before;
        await(position, before);
    }

    void await(std::uint32_t position, std::uint32_t earlier) {
        if (earlier == none) return;
        if (steps_[earlier].phase == Phase::done) return follow(position, earlier);
        ++steps_[position].unmet;
        waiters_.push_back({position, steps_[earlier].first_waiter});
        steps_[earlier].first_waiter = static_cast<std::uint32_t>(waiters_.size() - 1);
    }

    void follow(std::uint32_t position, std::uint32_t earlier) {
        Progression& step = steps_[position];
        const bool shares_queue = step.before_in_queue == earlier;
        const Micros ready = steps_[earlier].end + (shares_queue ? 0 : gap(earlier, position));
        if (ready < step.ready) return;
        step.ready = ready;
        step.stall = shares_queue                          ? Stall::engine
                     : stream(earlier) == stream(position) ? Stall::stream
                                                           : Stall::dependency;
        step.cause = earlier;
    }

    Micros gap(std::uint32_t earlier, std::uint32_t later) const {
        const Price &before = price(earlier), &after = price(later);
        if (before.holds_host) return 0;
        if (after.on_host_thread) return overheads_.finish;
        if (before.engine != after.engine || stream(earlier) != stream(later)) return overheads_.hand_over;
        // A copy's latency already is the gap between copies of one stream.
        return engines_[after.engine].copies ? 0 : overheads_.kernel_gap;
    }

    void become_ready(std::uint32_t position) {
        const Price& cost = price(position);
        if (cost.on_host_thread) {
            begin(position);
            return set_rate(position, 1);
        }
        steps_[position].phase = Phase::queued;
        last_queued_[stream(position)] = position;
        engines_[cost.engine].queue.push_back(position);
        touch(cost.engine);
    }

    void begin(std::uint32_t position) {
        steps_[position].phase = Phase::running;
        steps_[position].start = now_;
    }

    void finish(std::uint32_t position) {
        const Price& cost = price(position);
        const bool was_full = queue_is_full();
        steps_[position].phase = Phase::done;
        ++finished_;
        last_seen_ = std::max(last_seen_, now_ + (cost.holds_host ? 0 : overheads_.finish));
        if (!cost.on_host_thread) {
            Engine& engine = engines_[cost.engine];
            engine.running.erase(std::find(engine.running.begin(), engine.running.end(), position));
            engine.last_done = position;
            touch(cost.engine);
        }
        for (std::uint32_t at = steps_[position].first_waiter; at != none; at = waiters_[at].next) {
            const std::uint32_t waiter = waiters_[at].position;
            follow(waiter, position);
            if (--steps_[waiter].unmet == 0) events_.push({steps_[waiter].ready, true, waiter});
        }
        if (holding_host_ == position || (was_full && holding_host_ == none)) {
            if (now_ >= host_time_) released_host_ = position;
            host_time_ = std::max(host_time_, now_);
            holding_host_ = none;
            issue();
        }
    }

    void touch(std::uint32_t engine) {
        if (!std::exchange(engines_[engine].changed, true)) changed_.push_back(engine);
    }

    void update_engines() {
        for (const std::uint32_t engine : changed_) admit(engines_[engine]);
        for (const std::uint32_t number : changed_) {
            Engine& engine = engines_[number];
            engine.changed = false;
            set_shared_rates(engine);
            if (engine.opposite != none) set_shared_rates(engines_[engine.opposite]);
        }
        changed_.clear();
    }

    bool has_room(const Engine& engine) const {
        if (engine.copies) return engine.running.size() < engine.channels;
        double taken = 0;
        for (const std::uint32_t position : engine.running) taken += price(position).share;
        return taken < 1 - sliver;
    }

    std::uint32_t take_next(Engine& engine) {
        if (sticky_ && engine.copies && engine.last_done != none && steps_[engine.last_done].end == now_) {
            const std::uint32_t next =
                copy_queues_ > 0 ? steps_[engine.last_done].next_in_queue : last_queued_[stream(engine.last_done)];
            if (next != none && steps_[next].phase == Phase::queued && &engines_[price(next).engine] == &engine)
                return next;
        }
        while (engine.queue_head < engine.queue.size()) {
            const std::uint32_t next = engine.queue[engine.queue_head++];
            if (steps_[next].phase == Phase::queued) return next;
        }
        return none;
    }

    void admit(Engine& engine) {
        while (has_room(engine)) {
            const std::uint32_t position = take_next(engine);
            if (position == none) return;
            begin(position);
            engine.running.push_back(position);
            if (now_ > steps_[position].ready) {
                steps_[position].stall = Stall::engine;
                steps_[position].cause = engine.last_done;
            }
        }
    }

    void set_shared_rates(const Engine& engine) {
        double load = 0;
        for (const std::uint32_t sharer : engine.sharers)
            load += engines_[sharer].load * own_rate(engines_[sharer]) *
                    static_cast<double>(engines_[sharer].running.size());
        for (const std::uint32_t sharer : engine.sharers) set_rates(engines_[sharer], std::max(1.0, load));
        if (engine.sharers.empty()) set_rates(engine, 1);
    }

    /// Copies slow down while the opposite direction runs.
    double own_rate(const Engine& engine) const {
        return engine.opposite != none && !engines_[engine.opposite].running.empty() ? engine.duplex : 1;
    }

    /// A kernel gets what the earlier ones leave of the device.
    void set_rates(const Engine& engine, double overload) {
        if (engine.copies) {
            for (const std::uint32_t position : engine.running) set_rate(position, own_rate(engine) / overload);
            return;
        }
        double left = 1;
        for (const std::uint32_t position : engine.running) {
            const double share = price(position).share;
            set_rate(position, left >= share * (1 - sliver) ? 1 : left / share);
            left -= share;
        }
    }

    void set_rate(std::uint32_t position, double rate) {
        Progression& step = steps_[position];
        if (step.rate == rate) return;
        const Micros work_left = step.rate == 0 ? price(position).time : (step.end - now_) * step.rate;
        step.rate = rate;
        step.end = now_ + work_left / rate;
        events_.push({step.end, false, position});
    }

    Overheads overheads_;
    std::uint32_t queue_depth_;
    std::uint32_t copy_queues_;
    bool sticky_;
    bool is_graph_;
    std::vector<Engine> engines_;
    IdVector<StepId, Price> prices_;

    const Ordering* ordering_ = nullptr;
    std::vector<Progression> steps_; // by position
    std::vector<Waiter> waiters_;
    std::vector<std::uint32_t> last_issued_; // by stream
    std::vector<std::uint32_t> last_queued_;
    std::vector<std::uint32_t> changed_;
    std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
    Micros now_ = 0;
    Micros host_time_ = 0;
    Micros last_seen_ = 0;
    std::uint32_t issued_ = 0;
    std::uint32_t finished_ = 0;
    std::uint32_t holding_host_ = none;
    std::uint32_t released_host_ = none;
};

Simulator::Simulator(const Workload& workload, const Machine& machine, std::span<const Step> steps, Launch launch)
    : run_(std::make_unique<Run>(workload, machine, steps, launch)) {}

Simulator::Simulator(Simulator&&) noexcept = default;
Simulator::~Simulator() = default;

Micros Simulator::makespan(const Ordering& ordering) {
    return run_->run(ordering);
}

Timeline Simulator::timeline(const Ordering& ordering) {
    return run_->timeline(ordering);
}

} // namespace dovetail
