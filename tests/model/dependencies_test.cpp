#include "support/builder.hpp"
#include "support/catch.hpp"
#include "support/random_workload.hpp"

#include <dovetail/model/dependencies.hpp>

#include <algorithm>

using namespace dovetail;
using namespace dovetail::test;

namespace {

using Offsets = std::vector<Bytes>;
using Names = std::vector<std::string>;

Offsets bytes_of(const Region& region) {
    Offsets bytes;
    for_each_byte(region, [&](Bytes at) { bytes.push_back(at); });
    return bytes;
}

Offsets bytes_of(const std::vector<Region>& regions) {
    Offsets bytes;
    for (const Region& region : regions) for_each_byte(region, [&](Bytes at) { bytes.push_back(at); });
    std::sort(bytes.begin(), bytes.end());
    return bytes;
}

bool share_a_byte(const Region& a, const Region& b) {
    const Offsets both = bytes_of(std::vector{a, b});
    return std::adjacent_find(both.begin(), both.end()) != both.end();
}

Region any_region(Random& random) {
    if (random.chance(0.3)) return {random.below(40), random.between(1, 30)};
    const Bytes pitch = random.chance(0.6) ? 8 * random.between(1, 2) : random.between(2, 12);
    return {random.below(40), random.between(1, pitch), random.between(2, 5), pitch};
}

Names edges_of(const Builder& builder) {
    const Workload workload = builder.build();
    const Dependencies dependencies(workload, Cells(workload));
    Names edges;
    for (const OpId op : workload.ops.ids())
        for (const Edge& edge : dependencies.into(op))
            edges.push_back(workload.ops[edge.from].name + ">" + workload.ops[op].name + " " +
                            std::string(name_of(edge.reason)));
    return edges;
}

std::string spelled(const Workload& workload, const std::vector<OpId>& order) {
    std::string names;
    for (const OpId op : order) names += workload.ops[op].name;
    return names;
}

bool must_precede(const Op& earlier, const Op& later) {
    const auto is_barrier = [](const Op& op) { return op.kind == OpKind::sync && op.after.empty(); };
    const bool uploads = earlier.kind == OpKind::h2d || later.kind == OpKind::h2d;
    for (const Access& a : earlier.accesses)
        for (const Access& b : later.accesses)
            if (a.buffer == b.buffer && (uploads || writes(a.mode) || writes(b.mode)) &&
                share_a_byte(a.region, b.region))
                return true;
    return is_barrier(earlier) || is_barrier(later);
}

} // namespace

TEST_CASE("Overlap, holding, packing and hulls of regions agree with their bytes") {
    Random random(1);
    int held = 0;
    for (int round = 0; round < 10'000; ++round) {
        const Region a = any_region(random), b = any_region(random);
        INFO(describe(a) + " and " + describe(b));
        REQUIRE(overlap(a, b) == share_a_byte(a, b));
        const Region both = hull(a, b);
        REQUIRE((holds(both, a) && holds(both, b)));
        for (const Region& outer : {a, both}) {
            if (!holds(outer, b)) continue;
            ++held;
            const Offsets packed = bytes_of(outer);
            Offsets unpacked;
            for (const Bytes at : bytes_of(packed_within(outer, b))) unpacked.push_back(packed.at(at));
            REQUIRE(unpacked == bytes_of(b));
        }
    }
    CHECK(held > 10'200);
}

TEST_CASE("Every access is exactly a union of cells, and merging any cells keeps their bytes") {
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        Builder builder;
        builder.buffer("other", 5).buffer("x", 120 + random.below(9)).kernel("k", 1).reads("x");
        for (std::uint64_t left = random.below(6); left > 0; --left) builder.reads("x", any_region(random));
        const Workload workload = builder.build();
        const Cells cells(workload);
        const auto bytes_in = [&](const std::vector<CellId>& found) {
            std::vector<Region> regions;
            regions.reserve(found.size());
            for (const CellId cell : found) regions.push_back(cells.region(BufferId{1}, cell));
            return bytes_of(regions);
        };
        std::vector<CellId> found, again;
        for (const Access& access : workload.ops[OpId{0}].accesses) {
            cells.find(access.buffer, access.region, found);
            REQUIRE(bytes_in(found) == bytes_of(access.region));
            std::erase_if(found, [&](CellId) { return random.chance(0.2); });
            const std::vector<Region> merged = cells.merge(access.buffer, found);
            REQUIRE(bytes_of(merged) == bytes_in(found));
            for (const Region& region : merged) {
                cells.find(access.buffer, region, again);
                REQUIRE(bytes_in(again) == bytes_of(region));
            }
        }
    }
}

TEST_CASE("A tile of a matrix is one cell, however many rows it has") {
    Builder builder;
    builder.buffer("m", 16 * MiB);
    for (Bytes tile = 0; tile < 16; ++tile)
        builder.kernel("k", 1).reads("m", {tile / 4 * 1024 * 4096 + tile % 4 * 1024, 1024, 1024, 4096});
    CHECK(Cells(builder.build()).count() == 16);
}

TEST_CASE("Tiles that would cut a buffer into billions of cells are refused") {
    const Workload workload =
        Builder().buffer("m", 64 * GiB).kernel("k", 1).reads("m", {0, 1, GiB, 7}).reads("m", {0, 1, GiB, 11}).build();
    CHECK_THROWS_WITH(Cells(workload), contains("buffer 'm' is cut into too many pieces"));
}

TEST_CASE("Each hazard makes an edge with its reason, and only on shared bytes") {
    Builder builder;
    builder.buffer("x", 100).kernel("a", 1).writes("x").kernel("b", 1).reads("x", {0, 50});
    builder.kernel("c", 1).reads("x", {0, 10}).kernel("d", 1).writes("x", {50, 50}).kernel("e", 1).writes("x", {10, 5});
    CHECK(edges_of(builder) ==
          Names{"a>b read after write", "a>c read after write", "a>d write after write", "b>e write after read"});
}

TEST_CASE("A bare sync is a barrier, and a sync with edges is not") {
    const auto around = [](Op sync) { return Builder().kernel("a", 1).kernel("b", 1).add(std::move(sync)); };
    CHECK(edges_of(around({.name = "s", .kind = OpKind::sync}).kernel("c", 1)) ==
          Names{"a>s barrier", "b>s barrier", "s>c barrier"});
    CHECK(edges_of(around({.name = "s", .kind = OpKind::sync}).after("a").kernel("c", 1)) == Names{"a>s after"});
}

TEST_CASE("The inferred edges order exactly the pairs of ops that a search over bytes orders") {
    for (std::uint64_t seed = 0; seed < 150; ++seed) {
        CAPTURE(seed);
        const Workload workload = random_workload(seed, textbook_machine());
        const Dependencies dependencies(workload, Cells(workload));
        IdVector<OpId, std::uint32_t> inferred(workload.ops.size()), wanted(workload.ops.size()); // sets of ancestors
        for (const OpId op : workload.ops.ids()) {
            const auto follow = [&](auto& sets, OpId from) { sets[op] |= sets[from] | 1U << index(from); };
            for (const Edge& edge : dependencies.into(op)) follow(inferred, edge.from);
            for (const OpId from : workload.ops[op].after) follow(wanted, from);
            for (std::uint32_t from = 0; from < index(op); ++from)
                if (must_precede(workload.ops[OpId{from}], workload.ops[op])) follow(wanted, OpId{from});
            REQUIRE(inferred[op] == wanted[op]);
        }
    }
}

TEST_CASE("Edges may point forward, and the order then holds an op back no longer than it must") {
    const Workload workload = Builder().kernel("a", 1).after("c").kernel("b", 1).kernel("c", 1).kernel("d", 1).build();
    CHECK(spelled(workload, Dependencies(workload, Cells(workload)).order()) == "bcad");

    for (std::uint64_t seed = 0; seed < 100; ++seed) {
        const Workload dag = random_dag(seed);
        const Dependencies dependencies(dag, Cells(dag));
        IdVector<OpId, bool> done(dag.ops.size());
        for (const OpId op : dependencies.order()) {
            for (const OpId predecessor : dag.ops[op].after) REQUIRE(done[predecessor]);
            for (const OpId successor : dependencies.successors(op)) REQUIRE_FALSE(done[successor]);
            done[op] = true;
        }
    }
}

TEST_CASE("In a hand-written schedule, an op that is held back holds back its stream") {
    Builder builder;
    builder.kernel("a", 1).on(0).after("d").kernel("b", 1).on(0).kernel("c", 1).on(1).kernel("d", 1).on(1);
    CHECK(spelled(builder.build(), written_order(builder.build())) == "cdab");

    const Workload one_stream = Builder().kernel("a", 1).on(0).after("b").kernel("b", 1).kernel("c", 1).build();
    CHECK(spelled(one_stream, written_order(one_stream)) == "bac");
}

TEST_CASE("A cycle is named op by op, without the ops that merely hang on it") {
    Builder builder;
    builder.buffer("x", 8).kernel("tail", 1).after("c");
    builder.kernel("a", 1).writes("x").after("c").kernel("b", 1).reads("x").kernel("c", 1).after("b");
    CHECK_THROWS_WITH(edges_of(builder), contains("'a' is after 'c'") && contains("'c' is after 'b'") &&
                                             contains("'b' follows 'a' in the file (read after write of 'x')") &&
                                             !contains("tail"));
    CHECK_THROWS_AS(edges_of(Builder().kernel("a", 1).after("a")), InputError);
    CHECK_THROWS_WITH(written_order(Builder().kernel("a", 1).after("b").on(0).kernel("b", 1).after("a").build()),
                      contains("'a' is after 'b'") && contains("'b' is after 'a'"));
}
