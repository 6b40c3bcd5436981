#include "program.hpp"

#include "issue_order.hpp"
#include "threads.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <numeric>
#include <set>
#include <utility>

namespace dovetail::traces {

namespace {

/// A workload has one issuing thread. Where the program had several, that one only hands the ops over, and the work of
/// each becomes a stream of its own on the host. Such a thread waits through edges, and has no syncs.
class Reconstruction {
public:
    Reconstruction(const Trace& trace, const Overheads& overheads)
        : trace_(trace), overheads_(overheads),
          shows_waits_(
              std::ranges::any_of(trace.calls, [](const auto& call) { return call.second.kind != CallKind::other; })),
          has_threads_(trace.threads > 1),
          lead_(has_threads_ ? overheads.hand_over : overheads.kernel_call + overheads.start),
          host_gap_(has_threads_ ? overheads.kernel_gap : 0), threads_(trace.threads) {
        const Micros origin = trace.activities.front().time.start - (has_threads_ ? host_gap_ : lead_);
        for (std::uint32_t number = 0; number < trace.threads; ++number)
            threads_[number] = {.number = number, .clock = origin};
    }

    std::vector<Statement> run() && {
        for (const Issue& issue : issue_order(trace_)) {
            if (issue.activity != none)
                add_op(issue);
            else if (issue.next_issue == never)
                continue;
            else if (issue.call->kind == CallKind::sync)
                add_sync(issue);
            else
                add_wait(issue);
        }
        return std::move(program_);
    }

private:
    /// A stream's uploads form one chain and its other ops another, so that uploads may move ahead.
    struct Chain {
        std::size_t last = none;
        std::vector<std::size_t> awaited;
        std::map<std::size_t, std::size_t> followed; ///< the latest statement of each chain that this one follows
    };
    struct Stream {
        std::uint32_t number = 0;
        std::array<Chain, 2> chains;
        std::array<std::vector<std::size_t>, 2> ops; ///< by chain
        std::size_t blind_waits_seen = 0;
        Micros end = -never;
        std::set<std::uint32_t> threads; ///< that have issued to it
    };
    struct Thread {
        std::uint32_t number = 0;
        Micros clock = 0; ///< how far it has come, by the statements so far
        Chain chain;
    };

    Stream& stream_of(std::uint32_t device, std::uint64_t id) {
        const auto number = static_cast<std::uint32_t>(streams_.size()) + (has_threads_ ? trace_.threads : 0);
        return streams_.try_emplace({device, id}, Stream{number}).first->second;
    }

    std::size_t add(Statement statement, Micros issued) {
        program_.push_back(std::move(statement));
        issued_.push_back(issued);
        return program_.size() - 1;
    }

    std::size_t chain_of(std::size_t statement) const {
        const Statement& known = program_[statement];
        return runs_on_host_thread(known.kind) ? none - known.stream
                                               : 2 * std::size_t{known.stream} + (known.kind == OpKind::h2d ? 1 : 0);
    }

    /// Adds the edge unless the chain already follows that statement or a later one of its chain.
    void follow(Chain& chain, Statement& statement, std::size_t earlier) const {
        if (earlier == none) return;
        const auto [followed, is_new] = chain.followed.try_emplace(chain_of(earlier), earlier);
        if (!is_new && followed->second >= earlier) return;
        followed->second = earlier;
        statement.after.push_back(earlier);
    }

    /// Of each chain, the last op that had ended by then, on the streams that `counts(device, id, stream)` accepts.
    template <class Counts>
    std::vector<std::size_t> ended_by(Micros time, const Counts& counts) const {
        std::vector<std::size_t> found;
        for (const auto& [id, stream] : streams_)
            for (const std::vector<std::size_t>& ops : stream.ops) {
                if (!counts(id.first, id.second, stream)) continue;
                const auto later =
                    std::ranges::upper_bound(ops, time, {}, [&](std::size_t op) { return program_[op].time.end; });
                if (later != ops.begin()) found.push_back(*std::prev(later));
            }
        return found;
    }

    std::size_t latest(const std::vector<std::size_t>& ops) const {
        return ops.empty() ? none : std::ranges::max(ops, {}, [&](std::size_t op) { return program_[op].time.end; });
    }

    void add_to_host(Thread& thread, Statement statement) {
        statement.stream = thread.number;
        follow(thread.chain, statement, thread.chain.last);
        for (const std::size_t op : std::exchange(thread.chain.awaited, {})) follow(thread.chain, statement, op);
        thread.clock = statement.time.end;
        thread.chain.last = add(std::move(statement), thread.clock);
    }

    void work_until(Thread& thread, Micros time) {
        const Interval work{thread.clock + host_gap_, time};
        if (work.length() >= resolution) add_to_host(thread, {.kind = OpKind::host, .time = work});
    }

    void wait_for(Thread& thread, const std::vector<std::size_t>& ops) {
        Statement sync{.kind = OpKind::sync};
        Chain edges_so_far{.followed = thread.chain.followed};
        for (const std::size_t op : ops) follow(has_threads_ ? edges_so_far : thread.chain, sync, op);
        if (sync.after.empty()) return;
        const Micros end = program_[latest(sync.after)].time.end;
        if (has_threads_) {
            // Of each chain, the latest op stands for the earlier ones.
            std::vector<std::size_t>& awaited = thread.chain.awaited;
            for (const std::size_t op : sync.after) {
                std::erase_if(awaited,
                              [&](std::size_t other) { return other <= op && chain_of(other) == chain_of(op); });
                awaited.push_back(op);
            }
            thread.clock = std::max(thread.clock, end + overheads_.hand_over - host_gap_);
            return;
        }
        sync.time.start = sync.time.end = std::max(thread.clock, end);
        add_to_host(thread, std::move(sync));
    }

    void add_sync(const Issue& issue) {
        const Interval call = issue.call->time;
        const bool another_thread_goes_on = issue.next_issue < call.end - std::max(resolution, in_step * call.length());
        if (program_.empty() || another_thread_goes_on) return;
        const auto is_its_own = [&](auto, auto, const Stream& stream) { return stream.threads.contains(issue.thread); };
        work_until(threads_[issue.thread], issue.time);
        const Micros until = std::min({call.end, issue.next_start, issue.next_issue + resolution});
        wait_for(threads_[issue.thread], ended_by(until, is_its_own));
    }

    void add_wait(const Issue& issue) {
        if (issue.wait == nullptr) {
            ++blind_waits_;
            return;
        }
        const Micros recorded = trace_.calls.at(issue.wait->record).time.start;
        for (const auto& [id, other] : streams_) {
            if (id.second != issue.wait->awaited_stream || id.second == issue.wait->stream) continue;
            for (const std::vector<std::size_t>& ops : other.ops) {
                const auto later =
                    std::ranges::upper_bound(ops, recorded, {}, [&](std::size_t op) { return issued_[op]; });
                if (later == ops.begin()) continue;
                for (Chain& chain : stream_of(issue.wait->device, issue.wait->stream).chains)
                    chain.awaited.push_back(*std::prev(later));
            }
        }
    }

    /// For an op whose waits the trace does not name.
    void follow_all_ended(const Activity& activity, Chain& chain, Statement& statement) const {
        const auto shares_process = [&](auto, std::uint64_t id, const Stream&) {
            return process_of(id) == process_of(activity.stream);
        };
        // Another thread's op, or a copy on the same link, may end too late to have been awaited.
        const Micros in_time = activity.time.start - overheads_.hand_over;
        bool passed_over = false;
        for (const std::size_t op : ended_by(activity.time.start, shares_process)) {
            const Activity& other = trace_.activities[program_[op].activity];
            if (other.time.end > in_time &&
                (other.thread != activity.thread || (other.is_copy() && other.kind == activity.kind)))
                passed_over = true;
            else
                follow(chain, statement, op);
        }
        if (passed_over)
            for (const std::size_t op : ended_by(in_time, shares_process)) follow(chain, statement, op);
    }

    /// Finds what held an op up for which the trace shows no cause: another op, or else the host.
    void explain_delay(const Issue& issue, Chain& chain, Statement& statement) {
        const Activity& activity = trace_.activities[issue.activity];
        const auto can_delay = [&](std::uint32_t device, std::uint64_t id, const Stream&) {
            return device == activity.device || process_of(id) == process_of(activity.stream);
        };
        const std::size_t last = latest(ended_by(activity.time.start + resolution, can_delay));
        if (last != none) {
            const bool shares_engine = activity.is_copy() && program_[last].kind == activity.kind;
            const bool shares_stream = program_[last].stream == statement.stream;
            // Without a call to say that the op was ready, only the shortest pauses of a stream are the device's.
            const bool may_be_late = issue.call == nullptr && shares_stream && (!shares_engine || activity.pageable);
            if (activity.time.start - program_[last].time.end < (may_be_late ? back_to_back : reaction)) {
                if (!shares_engine && !shares_stream) follow(chain, statement, last);
                return;
            }
        }
        if (issue.queued) return;
        Thread& thread = threads_[issue.thread];
        if (issue.next_start == activity.time.start && last != none && program_[last].time.end > thread.clock &&
            trace_.activities[program_[last].activity].thread == issue.thread)
            wait_for(thread, {last});
        work_until(thread, issue.next_start - lead_);
    }

    void add_op(const Issue& issue) {
        const Activity& activity = trace_.activities[issue.activity];
        Stream& stream = stream_of(activity.device, activity.stream);
        Thread& thread = threads_[issue.thread];
        const bool is_upload = activity.kind == OpKind::h2d;
        Chain& chain = stream.chains.at(is_upload ? 1 : 0);
        Statement statement{activity.kind, issue.activity, stream.number, activity.time};

        follow(chain, statement, chain.last);
        for (const std::size_t op : std::exchange(chain.awaited, {})) {
            if (program_[op].time.end <= activity.time.start + resolution)
                follow(chain, statement, op);
            else
                chain.awaited.push_back(op); // the wait belongs to a later op of the stream
        }
        if (!is_upload) {
            follow(chain, statement, stream.chains[1].last);
            if (std::exchange(stream.blind_waits_seen, blind_waits_) != blind_waits_ || !shows_waits_)
                follow_all_ended(activity, chain, statement);
        }

        if (issue.call != nullptr) work_until(thread, std::min(issue.time, issue.next_start - lead_));
        Micros ready = std::max(thread.clock + lead_, stream.end + overheads_.hand_over);
        for (const std::size_t op : statement.after)
            ready = std::max(ready, program_[op].time.end + overheads_.hand_over);
        if (activity.time.start - ready > resolution) explain_delay(issue, chain, statement);
        follow(chain, statement, thread.chain.last);
        if (has_threads_)
            for (const std::size_t op : thread.chain.awaited) follow(chain, statement, op);

        chain.last = add(std::move(statement), issue.time);
        stream.ops.at(is_upload ? 1 : 0).push_back(chain.last);
        stream.end = activity.time.end;
        stream.threads.insert(issue.thread);
        thread.clock += overheads_.kernel_call;
        if (activity.is_copy()) hold_host(issue, activity, chain.last);
    }

    void hold_host(const Issue& issue, const Activity& copy, std::size_t statement) {
        Thread& thread = threads_[issue.thread];
        const bool call_waited = issue.call != nullptr && issue.call->time.end >= copy.time.end &&
                                 issue.next_issue >= copy.time.end && issue.next_issue != never;
        if (copy.pageable && copy.bytes && !has_threads_) {
            thread.clock = std::max(thread.clock, copy.time.end);
            if (copy.kind == OpKind::d2h) thread.chain.awaited.push_back(statement);
        } else if (call_waited || (copy.pageable && has_threads_)) {
            wait_for(thread, {statement});
        }
    }

    const Trace& trace_;
    Overheads overheads_;
    bool shows_waits_;
    bool has_threads_;
    Micros lead_;     ///< from the end of a thread's work until the op that it then issues can start
    Micros host_gap_; ///< between two pieces of a thread's work
    std::vector<Thread> threads_;
    std::vector<Statement> program_;
    std::vector<Micros> issued_; ///< by statement
    std::map<std::pair<std::uint32_t, std::uint64_t>, Stream> streams_;
    std::size_t blind_waits_ = 0; ///< so far, of those whose streams the trace does not name
};

} // namespace

std::vector<Statement> reconstruct(const Trace& trace, const Overheads& overheads) {
    return Reconstruction(trace, overheads).run();
}

} // namespace dovetail::traces
