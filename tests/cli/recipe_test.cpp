#include "support/catch.hpp"
#include "support/shell.hpp"

#include <dovetail/report/recipe/name_series.hpp>
#include <dovetail/report/table.hpp>

#include <algorithm>

using namespace dovetail;

namespace {

std::string recipe_of(const test::Shell& shell, const std::string& arguments) {
    return shell.json("dovetail simulate --recipe " + arguments)["recipe"];
}

const std::string chain_of_layers = R"(
params: {layers: 12}
buffers:
  - {name: x, size: 1MiB, changes: true}
  - {for: {i: 1..layers}, do: [{name: w$i, size: 16MiB}]}
ops: [{for: {i: 1..layers}, do: [{name: layer$i, time: 1ms, reads: [w$i], updates: [x]}]}])";

} // namespace

TEST_CASE("a recipe says what streams through how many slots, and folds the loop") {
    const test::Shell shell;
    shell.write("chain.yaml", chain_of_layers);
    const std::string arguments = "chain.yaml -m h100 -s three-streams --memory-limit 49MiB --set layers=4000";
    const std::string recipe = recipe_of(shell, arguments);
    CHECK_THAT(recipe, test::contains("w1 … w4000 (4000 buffers): 4000 pieces through 3 slots of 16 MiB"));
    CHECK_THAT(recipe, test::contains("repeat 399"));
    CHECK(std::ranges::count(recipe, '\n') < 20);
    CHECK_THAT(shell.run("dovetail simulate --recipe " + arguments).out, test::contains(recipe));
}

TEST_CASE("a range in a recipe leaves no name out, and says if their order differs") {
    const recipe::NameSeries series({"w8", "w9", "w10", "w11", "w12", "w13"});
    CHECK(series.describe({"w9", "w9"}, 20) == "w9");
    CHECK(series.describe({"w9", "w10", "w11"}, 20) == "w9 … w11");
    CHECK(series.describe({"w10", "w9", "w11"}, 20) == "w10, w9, w11");
    CHECK(series.describe({"w10", "w9", "w8", "w13", "w12", "w11"}, 20) == "w8 … w13, reordered");
    CHECK(series.describe({"w8", "w9", "w11", "w12", "w13"}, 20) == "w8, w9 and 3 more");
    CHECK_THAT(recipe_of(test::Shell(), DOVETAIL_TEST_DATA "/advice/needless-syncs.yaml -m rtx4090"),
               test::contains("upload in10, in9, in11") && test::contains("download out1, out0, out4"));
}

TEST_CASE("a table cuts a long name in the middle, and between characters") {
    CHECK(table_to_text({{{"Name", Align::left, 15}}, {{"layered width=8 seed=10"}, {"ääääääääääääääääö"}}}) ==
          "Name\nlayered…seed=10\näääääää…ääääääö\n");
}

TEST_CASE("--cuda does not ask for a GPU for the work of a traced thread") {
    const test::Shell shell;
    shell.write("traced.yaml", "machine: {name: m, host: {concurrent_kernels: true}}\n"
                               "ops: {name: thread1.1, time: 1ms, device: host, stream: 0, recorded: [0us, 1ms]}");
    CHECK_THAT(shell.run("dovetail simulate traced.yaml --cuda plan.cu").err,
               test::contains("host threads") && !test::contains("give it a GPU"));
}

TEST_CASE("a recipe says what stays on the device between iterations") {
    const test::Shell shell;
    shell.write("chain.yaml", chain_of_layers);
    const std::string recipe = recipe_of(shell, "chain.yaml -m h100 --iterations 100");
    CHECK_THAT(recipe, test::contains("Stays"));
    CHECK_THAT(recipe, test::contains("w1 … w12 (12 buffers): 192 MiB on gpu0"));
    CHECK_THAT(recipe, test::contains("12 × launch layer1 … layer12"));
}

TEST_CASE("a recipe gives the order of jobs that the plan has changed, and names each resident of a broken series") {
    const test::Shell shell;
    CHECK_THAT(recipe_of(shell, "two-jobs"), test::contains("k1, k0"));
    const nlohmann::json layers =
        shell.json("dovetail simulate layers -m h100 --memory-limit 600MiB --iterations 100 --recipe");
    const std::string recipe = layers["recipe"];
    const std::string stays = recipe.substr(0, recipe.find("Streamed"));
    REQUIRE(layers["resident"].size() > 3);
    for (const std::string name : layers["resident"])
        CHECK_THAT(stays, test::contains(name + ",") || test::contains(name + ":"));
}

TEST_CASE("a recipe stays short when nothing in the plan repeats") {
    std::string buffers = "buffers:\n", ops = "ops:\n";
    for (char first = 'a'; first <= 'z'; ++first)
        for (char second = 'a'; second <= 'z'; ++second) {
            const std::string name{'q', first, second};
            buffers.append("  - {name: ").append(name).append(", size: 1MiB}\n");
            ops.append("  - {name: ").append(name).append(", time: 1ms, updates: [").append(name).append("]}\n");
        }
    const test::Shell shell;
    shell.write("unlike.yaml", buffers + ops);
    const std::string recipe = recipe_of(shell, "unlike.yaml -m h100 -s three-streams");
    CHECK(std::ranges::count(recipe, '\n') < 50);
    CHECK_THAT(recipe, test::contains("670 more buffers"));
    CHECK_THAT(recipe, test::contains("other steps"));
}

TEST_CASE("run takes --recipe and --cuda too, and the JSON has a recipe only if one is asked for") {
    const test::Shell shell;
    const std::string run = "dovetail run saxpy --set size=64KiB -m h100 --backend cpu --cuda saxpy.cu";
    CHECK(shell.json(run + " --recipe").contains("recipe"));
    CHECK_THAT(shell.read("saxpy.cu"), test::contains("kernel_saxpy"));
    CHECK_FALSE(shell.json("dovetail simulate saxpy -m h100").contains("recipe"));
}

TEST_CASE("--cuda replaces neither an input nor another output") {
    const test::Shell shell;
    shell.write("chain.yaml", chain_of_layers);
    CHECK(shell.run("dovetail simulate chain.yaml --cuda ./chain.yaml").status == 2);
    CHECK(shell.read("chain.yaml") == chain_of_layers);
    CHECK(shell.run("dovetail simulate chain.yaml --cuda both --dot both").status == 2);
}

TEST_CASE("--cuda names what it cannot express, writes nothing, and the result is still printed") {
    const test::Shell shell;
    shell.write("chain.yaml", chain_of_layers);
    shell.write("host.yaml", "ops: [{name: k, time: 1ms, device: host}]");
    const std::vector<std::pair<std::string, std::string>> refusals{
        {"chain.yaml -m h100 -s serial --set layers=2000", "the most is 3000"},
        {"chain.yaml -m h100 -s serial --set layers=2000", "chain.yaml: the plan cannot be written as CUDA C++"},
        {"host.yaml -m h100", "op 'k' runs on the host's cores"},
        {"heft-paper -s heft", "several devices"},
        {"saxpy -m h100 --set memory=managed", "is in managed memory"},
        {"file-filter", "is on the disk"},
        {"bf16-layers -m h100 --memory-limit 512MiB --iterations 1000", "is packed"}};
    for (const auto& [arguments, cause] : refusals) {
        const test::Outcome outcome = shell.run("dovetail simulate --cuda plan.cu --recipe " + arguments);
        CHECK(outcome.status == 2);
        CHECK_THAT(outcome.err, test::contains(cause));
        CHECK_THAT(outcome.out, test::contains("Recipe"));
        CHECK_FALSE(std::filesystem::exists(shell.path("plan.cu")));
    }
}

TEST_CASE("a schedule with a race gets no CUDA code, and its recipe says so") {
    const test::Shell shell;
    shell.write("race.yaml", "buffers: [{name: x, size: 1MiB, ends: none}]\n"
                             "ops: [{name: up, h2d: x, stream: 0}, {name: k, time: 1ms, reads: [x], stream: 1}]");
    const test::Outcome outcome =
        shell.run("dovetail simulate race.yaml -m h100 -s as-written --recipe --cuda plan.cu");
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.out, test::contains("Do not follow it"));
    CHECK_FALSE(std::filesystem::exists(shell.path("plan.cu")));
}

TEST_CASE("--cuda warns where its code is slower than the plan") {
    const test::Outcome outcome =
        test::Shell().run("dovetail simulate saxpy -m h100 --set memory=pageable --cuda plan.cu");
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.err, test::contains("leaves pageable copies to the driver"));
}
