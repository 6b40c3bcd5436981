#include "model/plans.hpp"
#include "support/builder.hpp"
#include "support/catch.hpp"

#include <dovetail/model/simulate.hpp>
#include <dovetail/model/verify.hpp>

using namespace dovetail;
using namespace dovetail::test;

namespace {

std::vector<Finding> check(const Builder& builder) {
    const Workload workload = builder.build();
    return verify(workload, textbook_machine(), plan_as_written(workload));
}

Finding only(const std::vector<Finding>& findings, Fault fault) {
    for (const Finding& finding : findings) UNSCOPED_INFO(finding.message);
    REQUIRE(findings.size() == 1);
    CHECK(findings[0].fault == fault);
    return findings[0];
}

Builder round_trip() {
    return Builder().buffer("x", 4000).upload("up", "x").kernel("k", 5).updates("x").download("down", "x");
}

void remove_step(Plan& plan, StepId removed) {
    plan.steps.erase(plan.steps.begin() + index(removed));
    for (Step& step : plan.steps) {
        std::erase(step.waits, removed);
        for (StepId& waited : step.waits)
            if (waited > removed) waited = StepId{index(waited) - 1};
    }
}

/// Leaves the plan well-formed, and right or not.
void disturb(Plan& plan, Random& random) {
    const StepId id = StepId(random.below(plan.steps.size()));
    Step& step = plan.steps[id];
    switch (random.below(5)) {
    case 0: step.waits.clear(); break;
    case 1: step.stream = random.pick(plan.steps).stream; break;
    case 2:
        if (step.op == no_id<OpId>) remove_step(plan, id);
        break;
    case 3:
        if (!plan.blocks.empty()) random.pick(plan.blocks).extents[0].offset = 256 * random.below(3);
        break;
    default:
        if (step.op == no_id<OpId>) plan.steps.add(step); // a copy once more, too late
    }
}

/// Overwrites one field with anything.
void damage(Plan& plan, Random& random) {
    const std::array<std::uint64_t, 7> values{0, 1, 2, random.below(300), 1ULL << 31, 1ULL << 63, ~0ULL};
    const auto set = [&]<class Field>(Field& field) { field = static_cast<Field>(random.pick(values)); };
    const auto set_one = [&](auto&... fields) {
        std::uint64_t chosen = random.below(sizeof...(fields));
        ((chosen-- == 0 ? set(fields) : void()), ...);
    };
    Step& step = random.pick(plan.steps);
    const std::uint64_t part = random.below(5);
    if (part == 0 && !plan.blocks.empty()) {
        Block& block = random.pick(plan.blocks);
        set_one(block.device, block.buffer, block.region.offset, block.region.size, block.region.rows,
                block.region.pitch, block.extents[0].offset, block.extents[0].size, block.preloaded, block.kept);
    } else if (part == 1 && !step.operands.empty()) {
        Operand& operand = random.pick(step.operands);
        Region& region = operand.access.region;
        set_one(operand.block, operand.access.buffer, operand.access.mode, region.offset, region.size, region.rows,
                region.pitch);
    } else if (part == 2) {
        step.operands.resize(random.below(4));
    } else {
        set_one(step.kind, step.op, step.device, step.source, step.stream, step.bytes, step.memory, step.route,
                step.waits.emplace_back(), plan.literal, plan.memory_limit);
    }
}

} // namespace

TEST_CASE("Stream order, a wait or a sync each make a schedule right") {
    const auto upload = [] { return Builder().buffer("x", 4000, "host", "").upload("up", "x").on(0); };
    CHECK(check(upload().kernel("k", 5).reads("x").on(0)).empty());
    CHECK(check(upload().kernel("k", 5).reads("x").on(1).after("up")).empty());
    CHECK(check(upload().add({.name = "s", .kind = OpKind::sync}).on(0).kernel("k", 5).reads("x").on(1)).empty());
}

TEST_CASE("A race names both ops, the buffer, the bytes and the edge that cures it") {
    Builder builder;
    builder.buffer("x", 4000, "host", "").upload("up", "x").on(0).kernel("k", 5).reads("x", {1000, 500}).on(1);
    const Finding race = only(check(builder), Fault::race);
    CHECK(race.message ==
          "'k' may read bytes 1000..1499 of 'x' on gpu0 before 'up' has written them (read after write)");
    CHECK(race.cure == "add `after: [up]` to 'k'");
    CHECK(race.first == StepId{0});
    CHECK(race.second == StepId{1});
    CHECK(race.buffer == BufferId{0});
    CHECK(race.region == Region{1000, 500});
}

TEST_CASE("One op's output overwriting another's input is a race, and so are two outputs") {
    const auto on_device = [] { return Builder().buffer("x", 100, "gpu0", ""); };
    CHECK_THAT(
        only(check(on_device().kernel("a", 1).reads("x").on(0).kernel("b", 1).writes("x", {90, 10}).on(1)), Fault::race)
            .message,
        contains("the output of 'b' may overwrite the input of 'a', bytes 90..99 of 'x'"));
    CHECK_THAT(
        only(check(on_device().kernel("a", 1).writes("x").on(0).kernel("b", 1).writes("x").on(1)), Fault::race).message,
        contains("write after write"));
    CHECK(check(on_device().kernel("a", 1).reads("x").on(0).kernel("b", 1).reads("x").on(1)).empty());
}

TEST_CASE("Tiles that interleave race only where they share bytes") {
    const auto tiles = [](Bytes second) {
        Builder builder;
        builder.temporary("m", 1000).kernel("a", 1).writes("m", {0, 50, 10, 100}).on(0);
        return check(builder.kernel("b", 1).writes("m", {second, 50, 10, 100}).on(1));
    };
    CHECK(tiles(50).empty());
    CHECK(only(tiles(49), Fault::race).region == Region{49, 1, 10, 100});
}

TEST_CASE("A kernel written before its upload is told to wait for it") {
    Builder builder;
    builder.buffer("x", 100, "host", "").kernel("k", 1).reads("x").on(0).upload("my upload", "x").on(1);
    CHECK(only(check(builder), Fault::race).cure == "add `after: [\"my upload\"]` to 'k'");
}

TEST_CASE("Bytes that were never uploaded, or never downloaded, are findings with the copy that is missing") {
    Builder half;
    half.buffer("x", 100, "host", "").upload("up", "x", {0, 60}).on(0).kernel("k", 1).reads("x").on(0);
    const Finding read = only(check(half), Fault::stale_read);
    CHECK(read.region == Region{60, 40});
    CHECK(read.cure == "add `h2d: {buffer: x, offset: 60, size: 40}` before 'k'");

    Builder left;
    left.buffer("y", 100).kernel("k", 1).writes("y").on(0);
    CHECK_THAT(only(check(left), Fault::stale_output).cure, contains("add `d2h: y` after 'k'"));

    Builder unwritten;
    unwritten.temporary("t", 8).kernel("k", 1).reads("t").on(0);
    CHECK_THAT(only(check(unwritten), Fault::stale_read).message, contains("starts without a value"));
}

TEST_CASE("An upload that overwrites a newer result is named") {
    Builder builder;
    builder.buffer("x", 100, "host", "").kernel("a", 1).writes("x").on(0).upload("up", "x").kernel("b", 1).reads("x");
    CHECK_THAT(only(check(builder), Fault::stale_read).message,
               contains("'up' overwrites the result of 'a' with the initial value"));
}

TEST_CASE("An after or a barrier that nothing enforces is a broken edge") {
    const Workload edge = Builder().kernel("a", 1).kernel("b", 1).after("a").build();
    Plan plan = plan_as_written(edge);
    plan.steps.back().stream = StreamId{1};
    CHECK(verify(edge, textbook_machine(), plan).empty());
    plan.steps.back().waits.clear();
    CHECK(only(verify(edge, textbook_machine(), plan), Fault::broken_edge).cure == "make 'b' wait for 'a'");

    const Workload barrier = Builder().kernel("a", 1).add({.name = "s", .kind = OpKind::sync}).build();
    plan = plan_as_written(barrier);
    plan.steps.back().stream = StreamId{1};
    CHECK_THAT(only(verify(barrier, textbook_machine(), plan), Fault::broken_edge).message, contains("barrier"));
}

TEST_CASE("Memory fits to the byte, workspaces included, under the device's size and the plan's limit") {
    Workload workload = round_trip().build();
    workload.ops[OpId{1}].demand.workspace = 100;
    Plan plan = plan_as_written(workload);
    Machine machine = textbook_machine();
    plan.memory_limit = machine.devices[first_device].memory = 4100;
    CHECK(verify(workload, machine, plan).empty());
    --(GENERATE(true, false) ? plan.memory_limit : machine.devices[first_device].memory);
    CHECK_THAT(only(verify(workload, machine, plan), Fault::out_of_memory).message, contains("4099"));
}

TEST_CASE("Blocks may share addresses only in turn") {
    const Workload workload =
        Builder().temporary("x", 8).temporary("y", 8).kernel("a", 1).writes("x").kernel("b", 1).writes("y").build();
    Plan plan = plan_as_written(workload);
    plan.blocks.back().extents[0].offset = 7;
    CHECK(verify(workload, textbook_machine(), plan).empty());
    plan.steps.back().stream = StreamId{1};
    CHECK_THAT(only(verify(workload, textbook_machine(), plan), Fault::race).message, contains("same addresses"));
}

TEST_CASE("A malformed plan is refused with its flaw") {
    const Workload workload = round_trip().build();
    const auto flaw = [&](const auto& spoil) {
        Plan plan = plan_as_written(workload);
        spoil(plan);
        return only(verify(workload, textbook_machine(), plan), Fault::malformed).message;
    };
    CHECK(flaw([](Plan& plan) { plan.steps.pop_back(); }) == "no step issues 'down'");
    CHECK_THAT(flaw([](Plan& plan) { plan.steps.add(plan.steps[StepId{1}]); }), contains("repeats an op"));
    CHECK_THAT(flaw([](Plan& plan) { plan.steps[StepId{0}].waits = {StepId{2}}; }), contains("not issued before it"));
    CHECK_THAT(flaw([](Plan& plan) { plan.steps[StepId{1}].device = DeviceId{2}; }), contains("no device"));
    CHECK_THAT(flaw([](Plan& plan) { plan.steps[StepId{1}].operands[0].access.region.size = 1; }), contains("differs"));
    CHECK_THAT(flaw([](Plan& plan) { plan.steps[StepId{0}].route = Route::batched; }), contains("does not offer"));
    CHECK_THAT(flaw([](Plan& plan) { plan.blocks[BlockId{0}].extents[0].size = 1; }), contains("too small"));
    CHECK_THAT(flaw([](Plan& plan) { plan.literal = true; }), contains("no op has a stream"));
}

TEST_CASE("The verifier agrees with a byte-by-byte search on right plans and on disturbed ones") {
    int right = 0, wrong = 0;
    for (std::uint64_t seed = 0; seed < 150; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        const Machine machine = random_machine(seed);
        const Workload workload = random_workload(seed, machine, 10);
        const Plan original = random_plan(workload, machine, random);
        REQUIRE(verify(workload, machine, original).empty());
        for (int round = 0; round < 6; ++round) {
            Plan plan = original;
            for (int change = 0; change <= round / 2; ++change) disturb(plan, random);
            const std::vector<Finding> findings = verify(workload, machine, plan);
            INFO((findings.empty() ? "no finding" : findings[0].message));
            REQUIRE(findings.empty() == right_by_brute_force(workload, machine, plan));
            ++(findings.empty() ? right : wrong);

            const auto order = order_by_brute_force(plan);
            for (const Finding& finding : findings)
                if (finding.fault == Fault::race && finding.first != no_id<StepId>)
                    REQUIRE_FALSE(order[index(finding.second)][index(finding.first)]);
        }
    }
    CHECK(right > 200);
    CHECK(wrong > 200);
}

TEST_CASE("Removing any needed wait makes the verifier object, on hundreds of streams too") {
    for (std::uint64_t seed = 0; seed < 30; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        const Machine machine = random_machine(seed);
        const Workload workload = random_workload(seed, machine, 50);
        Plan plan = random_plan(workload, machine, random);
        REQUIRE(verify(workload, machine, plan).empty());
        for (Step& step : plan.steps) {
            if (step.waits.empty()) continue;
            const StepId removed = step.waits.back();
            step.waits.pop_back();
            REQUIRE_FALSE(verify(workload, machine, plan).empty());
            step.waits.push_back(removed);
        }
    }
}

TEST_CASE("A damaged plan is either refused or safe to simulate") {
    int refused = 0;
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        const Machine machine = random_machine(seed);
        const Workload workload = random_workload(seed, machine, 6);
        const Plan original = random_plan(workload, machine, random);
        for (int round = 0; round < 60; ++round) {
            Plan plan = original;
            damage(plan, random);
            if (verify(workload, machine, plan).empty())
                REQUIRE(simulate(workload, machine, plan).spans.size() == plan.steps.size());
            else
                ++refused;
        }
    }
    CHECK(refused > 3000);
}

TEST_CASE("A race is found across a chain of 50,000 streams") {
    constexpr std::uint32_t count = 50'000;
    Workload workload = Builder().temporary("x", 8).kernel("first", 1).writes("x").on(0).build();
    for (std::uint32_t at = 1; at <= count; ++at)
        workload.ops.add(
            {.name = "k" + std::to_string(at), .after = {OpId{at - 1}}, .stream = StreamId{at}, .time = 1});
    workload.ops.back().accesses = {{BufferId{0}, {0, 8}}};
    CHECK(verify(workload, textbook_machine(), plan_as_written(workload)).empty());
    workload.ops[OpId{count / 2}].after.clear();
    CHECK(only(verify(workload, textbook_machine(), plan_as_written(workload)), Fault::race).second == StepId{count});
}
