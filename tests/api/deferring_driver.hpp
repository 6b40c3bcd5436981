#pragma once

#include "support/catch.hpp"
#include "support/random_workload.hpp"

#include <dovetail/executor/codec/codec.hpp>
#include <dovetail/executor/stepping/driver.hpp>

#include <deque>
#include <map>

namespace dovetail::test {

/// A device on the CPU that does nothing until the host waits, and then runs its lanes in the most awkward order that
/// the marks allow: always the first lane of a ranking that can go on, or else one at random. Freed bytes are poisoned
/// as soon as their last use is over. Its clock advances only by what kernels say they take.
class DeferringDriver final : public stepping::Driver {
public:
    using Lane = stepping::Lane;
    using Mark = stepping::Mark;

    /// The seed picks one of the 24 rankings, or chance.
    explicit DeferringDriver(std::uint64_t seed) : random_(seed), is_random_(seed % 30 >= 24) {
        for (std::uint64_t count = seed % 30; count > 0; --count) std::ranges::next_permutation(ranking_);
    }

    std::shared_ptr<std::byte> allocate(Bytes size) override { return allocate_pinned(size); }
    std::shared_ptr<std::byte> allocate_pinned(Bytes size) override {
        std::shared_ptr<std::byte> memory = allocate_pageable(size);
        std::fill_n(memory.get(), size, stepping::poison);
        return memory;
    }
    CUstream_st* attach(CUstream_st* /*stream*/) override { return nullptr; }

    void copy(Lane lane, std::span<const Transfer> transfers, HostMemory /*memory*/) override {
        for (const Transfer& transfer : transfers) queues_[lane].push_back({[transfer] { copy_on_host(transfer); }});
    }
    void unpack(Lane lane, std::span<const std::byte> packed, std::span<std::byte> plain) override {
        queues_[lane].push_back({[packed, plain] { codec::unpack(packed, plain); }});
    }
    Bytes pack(Lane lane, std::span<const std::byte> plain, FloatFormat format, std::span<std::byte> room) override {
        run_until([&] { return queues_[lane].empty(); });
        return codec::pack(plain, format, room);
    }
    void record(Lane lane, Mark mark) override {
        queues_[lane].push_back({[this, lane, mark] { reached_[lane] = mark; }});
    }
    void wait(Lane waiter, Lane lane, Mark mark) override {
        queues_[waiter].push_back({[] {}});
        queues_[waiter].back().after[lane] = mark;
    }
    void synchronize(Lane lane, Mark mark) override {
        run_until([&] { return reached_[lane] >= mark; });
    }
    void discard(std::span<std::byte> bytes, const stepping::Marks& after) override {
        freed_.emplace_back(bytes, after);
        poison_freed();
    }

    void stamp(std::size_t number) override {
        stamps_.resize(std::max(stamps_.size(), number + 1));
        ++pending_stamps_[number];
        enqueue([this, number] {
            stamps_[number] = clock_;
            --pending_stamps_[number];
        });
    }
    Micros time_between(std::size_t first, std::size_t second) override {
        run_until([&] { return pending_stamps_[first] + pending_stamps_[second] == 0; });
        return stamps_[second] - stamps_[first];
    }

    /// On the caller's lane.
    void enqueue(std::function<void()> work, Micros time = 0) {
        queues_[Lane::caller].push_back({[this, work = std::move(work), time] {
            work();
            clock_ += time;
        }});
    }
    void finish_callers_work() {
        run_until([&] { return queues_[Lane::caller].empty(); });
    }

    std::size_t host_waits = 0;

private:
    struct Job {
        std::function<void()> work;
        stepping::Marks after;
    };

    bool has_reached(const stepping::Marks& marks) const {
        return std::ranges::all_of(stepping::all_lanes, [&](Lane lane) { return reached_[lane] >= marks[lane]; });
    }

    void poison_freed() {
        std::erase_if(freed_, [&](const auto& freed) {
            if (has_reached(freed.second)) std::ranges::fill(freed.first, stepping::poison);
            return has_reached(freed.second);
        });
    }

    void run_until(const std::function<bool()>& is_done) {
        ++host_waits;
        while (!is_done()) {
            if (is_random_) std::swap(ranking_.front(), random_.pick(ranking_));
            const auto lane = std::ranges::find_if(
                ranking_, [&](Lane one) { return !queues_[one].empty() && has_reached(queues_[one].front().after); });
            if (lane == ranking_.end()) FAIL("every lane waits for another");
            queues_[*lane].front().work();
            queues_[*lane].pop_front();
            poison_freed();
        }
    }

    Random random_;
    bool is_random_;
    std::array<Lane, stepping::all_lanes.size()> ranking_ = stepping::all_lanes;
    stepping::ByLane<std::deque<Job>> queues_;
    stepping::Marks reached_;
    std::vector<std::pair<std::span<std::byte>, stepping::Marks>> freed_;
    Micros clock_ = 0;
    std::vector<Micros> stamps_;
    std::map<std::size_t, int> pending_stamps_;
};

} // namespace dovetail::test
