#include "deferring_driver.hpp"
#include "support/float_data.hpp"
#include "support/schedulers.hpp"
#include "support/scratch.hpp"

#include <dovetail/api/offload/offloader.hpp>
#include <dovetail/workloads/load.hpp>

using namespace dovetail;

namespace {

using WeightUse = std::vector<BufferId>;

/// A model on a device whose work is deferred. Each of its kernels checks the bytes that it was lent.
class OffloadedModel {
public:
    OffloadedModel(std::uint64_t seed, Bytes memory, std::optional<Bytes> host_memory = {}) {
        auto driver = std::make_unique<test::DeferringDriver>(seed);
        driver_ = driver.get();
        Machine machine = load_machine("ideal"); // a link of 1,000 bytes a microsecond
        machine.devices[first_device].unpack_bandwidth = 30e3;
        const auto allocate = [this](Bytes size) { return (arena_ = allocate_pageable(size)).get(); };
        offloader.emplace(offload::Options{"cpu", 0, memory, host_memory, std::move(machine), allocate},
                          std::move(driver));
    }

    BufferId add(test::ByteVector bytes, const test::Scratch* folder = nullptr) {
        const offload::WeightSpec spec{"w" + std::to_string(values_.size()), bytes.size(), FloatFormat::bf16};
        const BufferId id =
            folder == nullptr
                ? offloader->add(spec, bytes.data())
                : offloader->add(spec, FilePlace{folder->write(spec.name, "odd" + test::as_text(bytes)), 3});
        values_.add(std::make_shared<test::ByteVector>(std::move(bytes)));
        return id;
    }

    void call(std::span<const WeightUse> uses, Micros each, std::uint64_t elements = 1) {
        offloader->enter(0, nullptr);
        for (const WeightUse& use : uses) {
            const std::vector<Bytes> offsets = offloader->acquire(use, elements, nullptr);
            for (std::size_t at = 0; at < use.size(); ++at) check(use[at], offsets[at]);
            driver_->enqueue([] {}, each);
            offloader->release();
        }
        offloader->leave(nullptr);
    }

    void change(BufferId id, test::ByteVector bytes) {
        const Bytes offset = offloader->acquire_to_change({id}, 1, nullptr).front();
        check(id, offset);
        values_[id] = std::make_shared<test::ByteVector>(std::move(bytes));
        driver_->enqueue([to = arena_.get() + offset, value = values_[id]] { std::ranges::copy(*value, to); });
        offloader->release_changed();
    }

    Bytes size_of(BufferId id) const { return values_[id]->size(); }

    bool has_been_right() {
        driver_->finish_callers_work();
        for (const BufferId id : values_.ids()) {
            test::ByteVector held(size_of(id));
            offloader->read(id, held);
            wrong_ += held == *values_[id] ? 0 : 1;
        }
        return wrong_ == 0;
    }

private:
    void check(BufferId id, Bytes offset) {
        driver_->enqueue([this, lent = arena_.get() + offset, value = values_[id]] {
            wrong_ += std::equal(value->begin(), value->end(), lent) ? 0 : 1;
        });
    }

    test::DeferringDriver* driver_ = nullptr;
    std::shared_ptr<std::byte> arena_;
    IdVector<BufferId, std::shared_ptr<test::ByteVector>> values_;
    std::size_t wrong_ = 0;

public:
    std::optional<offload::Offloader> offloader; // last, so that its copies end first
};

constexpr Bytes layer_size = 32 * KiB;

std::vector<WeightUse> twelve_layers(OffloadedModel& model) {
    std::vector<WeightUse> uses(12);
    for (std::size_t at = 0; at < uses.size(); ++at)
        uses[at] = {model.add(test::gaussian_data(layer_size, FloatFormat::bf16, at))};
    return uses;
}

offload::Status after_calls(OffloadedModel& model, std::span<const WeightUse> uses, int count, Micros each,
                            std::uint64_t elements = 1) {
    for (int call = 0; call < count; ++call) model.call(uses, each, elements);
    return model.offloader->status();
}

test::ByteVector any_weight(Bytes size, test::Random& random) {
    return random.chance(0.25) ? test::noise_data(size, random.below(1000))
                               : test::gaussian_data(size, FloatFormat::bf16, random.below(1000));
}

std::vector<WeightUse> any_uses(std::uint32_t weights, test::Random& random) {
    std::vector<WeightUse> uses(random.between(1, 20));
    for (WeightUse& use : uses) {
        const auto first = static_cast<std::uint32_t>(random.below(weights));
        use = {BufferId{first}};
        if (random.chance(0.2)) use.push_back(BufferId{(first + 1) % weights});
    }
    return uses;
}

} // namespace

TEST_CASE("an offloader lends the right bytes in any order of uses, however early or late the copies run") {
    std::size_t with_packing = 0;
    for (std::uint64_t seed = 0; seed < test::seeds(60); ++seed) {
        INFO("seed " << seed);
        test::Random random(seed);
        const test::Scratch folder;
        const bool has_files = seed % 4 == 0;
        const Bytes memory = random.between(2 * layer_size, 8 * layer_size);
        OffloadedModel model(seed, memory,
                             has_files ? std::optional(random.between(4, 12) * layer_size) : std::nullopt);
        constexpr std::uint32_t weights = 14;
        for (std::uint32_t at = 0; at < weights; ++at)
            model.add(any_weight(2 * random.between(1, layer_size / 2), random), has_files ? &folder : nullptr);

        const std::vector<WeightUse> usual = any_uses(weights, random);
        bool has_packed = false;
        for (int phase = 0; phase < 8; ++phase) {
            const std::vector<WeightUse> uses = random.chance(0.5) ? usual : any_uses(weights, random);
            const offload::Status status =
                after_calls(model, uses, static_cast<int>(random.between(1, 7)), random.chance(0.7) ? 1 : 100);
            CHECK(status.arena_bytes <= memory);
            has_packed |= !status.packed.empty();
            const auto changed = static_cast<BufferId>(random.below(has_files ? 3 : weights));
            if (random.chance(0.3)) model.change(changed, any_weight(model.size_of(changed), random));
        }
        REQUIRE(model.has_been_right());
        with_packing += has_packed ? 1 : 0;
    }
    CHECK(test::often_enough(with_packing, 15));
}

TEST_CASE("an offloader plans again when long inputs give way to short ones, but not for one long input") {
    OffloadedModel model(1, 8 * layer_size);
    const std::vector<WeightUse> uses = twelve_layers(model);
    const offload::Status prefill = after_calls(model, uses, 8, 100, 2048);
    CHECK(prefill.packed.empty());
    CHECK(prefill.predicted.value_or(0) == Approx(1200));
    CHECK(prefill.measured == 1200);

    const offload::Status decoding = after_calls(model, uses, 8, 1);
    CHECK(decoding.plans_made == prefill.plans_made + 1);
    CHECK(decoding.uploaded_bytes < prefill.uploaded_bytes);
    CHECK_FALSE(decoding.packed.empty());

    for (int prompt = 0; prompt < 3; ++prompt) {
        after_calls(model, uses, 1, 100, 2048);
        CHECK(after_calls(model, uses, 20, 1).plans_made == decoding.plans_made);
    }
    CHECK(model.has_been_right());
}

TEST_CASE("an offloader follows a lasting change of the times alone") {
    OffloadedModel model(2, 8 * layer_size);
    const std::vector<WeightUse> uses = twelve_layers(model);
    CHECK_FALSE(after_calls(model, uses, 8, 1).packed.empty());
    CHECK(after_calls(model, uses, 30, 100).predicted.value_or(0) == Approx(1200).epsilon(0.02));
}

TEST_CASE("times that swing to and fro do not change an offloader's plan") {
    OffloadedModel model(2, 8 * layer_size);
    const std::vector<WeightUse> uses = twelve_layers(model);
    const std::size_t plans = after_calls(model, uses, 8, 5).plans_made;
    for (const Micros each : {12, 5, 9, 5}) CHECK(after_calls(model, uses, 80, each).plans_made == plans);
}

TEST_CASE("two routines that take turns in short runs do not change the plan every time") {
    OffloadedModel model(3, 4 * layer_size);
    const std::vector<WeightUse> uses = twelve_layers(model);
    test::Random random(3);
    std::size_t plans = 0;
    for (std::size_t turn = 0; turn < 60; ++turn)
        plans = after_calls(model, std::span(uses).subspan(turn % 2 * 6, 6), static_cast<int>(random.between(2, 6)), 1)
                    .plans_made;
    CHECK(plans < 15);
}
