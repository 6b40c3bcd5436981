#include "support/catch.hpp"
#include "support/shell.hpp"

using namespace dovetail::test;

namespace {

constexpr std::string_view study = R"(
workloads:
  - for: {seed: 1..3}
    do:
      - {generate: batch, jobs: 5, seed: seed}
      - {generate: layered, layers: 3, width: 3, seed: seed}
      - {generate: fork-join, stages: 2, width: 3, seed: seed}
schedulers: [heft, neh, random, "auto:evaluations=50"]
perturb: {spread: 0.2, repeats: 3}
)";

nlohmann::json cases_in(const Shell& shell, const std::string& folder) {
    nlohmann::json cases = nlohmann::json::parse(shell.read(folder + "/results.json"))["cases"];
    for (nlohmann::json& one : cases) one.erase("planning_us");
    return cases;
}

} // namespace

TEST_CASE("the shipped studies give the published makespans") {
    const auto [name, count] = GENERATE(table<std::string, int>({{"heft", 4}, {"kumar", 12}}));
    int published = 0;
    const nlohmann::json results = Shell().json("dovetail study " + name);
    for (const nlohmann::json& one : results["cases"]) {
        if (one["published_us"].is_null()) continue;
        CHECK(one["predicted_us"] == one["published_us"]);
        ++published;
    }
    CHECK(published == count);
}

TEST_CASE("threads, shards, ranks and a resumed study all give the results of one process", "[threads]") {
    const Shell shell;
    shell.write("s.yaml", study);
    REQUIRE(shell.run("dovetail study s.yaml -o one --threads 1").status == 0);
    const std::string way = GENERATE("dovetail study s.yaml -o other --threads 4",
                                     "for i in 1 2 3; do dovetail study s.yaml -o other --shard $i/3 || exit; done",
                                     "for i in 0 1 2; do dovetail study s.yaml -o other --shard $i/3 & done; wait",
                                     "mpirun --allow-run-as-root --oversubscribe -n 3 dovetail study s.yaml -o other",
                                     "mkdir other; head -c 5000 one/journal-0-of-1.jsonl >other/journal-0-of-1.jsonl; "
                                     "dovetail study s.yaml -o other");
    if (way.starts_with("mpirun") && shell.run("command -v mpirun").status != 0) {
        WARN("Skipped: there is no mpirun");
        return;
    }
    REQUIRE(shell.run(way).status == 0);
    CHECK(cases_in(shell, "other").size() == 36);
    CHECK(cases_in(shell, "other") == cases_in(shell, "one"));
    CHECK(shell.run("cat other/journal-* | grep -c 'false}$'").out == "36\n");
}

TEST_CASE("a changed workload is worked out again") {
    const Shell shell;
    shell.write("s.yaml", "{workloads: w.yaml, schedulers: serial, machines: ideal, set: {t: [1us, 2us]}}");
    for (const int factor : {1, 5}) {
        shell.write("w.yaml", "params: {t: 0us}\nops: {name: k, time: t * " + std::to_string(factor) + "}");
        CHECK(shell.json("dovetail study s.yaml")["cases"][1]["predicted_us"] == 2 * factor);
    }
}

TEST_CASE("a failing case fails alone, and a name is no formula in the CSV") {
    const Shell shell;
    shell.write("=cmd,1.wl", "ops: {name: k, time: 1us}");
    shell.write("broken.wl", "ops: {name: k, time: 1}");
    shell.write("s.yaml", "{workloads: '*.wl', schedulers: serial, machines: ideal}");
    const nlohmann::json cases = shell.json("dovetail study s.yaml")["cases"];
    CHECK(cases[0]["predicted_us"] == 1);
    CHECK_THAT(cases[1]["error"].get<std::string>(), contains("broken.wl:1:"));
    CHECK_THAT(shell.read("s-results/results.csv"), contains("\n\"'=cmd,1.wl\",ideal,"));
}

TEST_CASE("a study measures") {
    const Shell shell;
    shell.write("s.yaml", "{workloads: two-jobs, schedulers: [serial, auto], measure: true}");
    const nlohmann::json results = shell.json("dovetail study s.yaml --backend cpu");
    CHECK(results["hardware"]["backend"] == "cpu");
    for (const nlohmann::json& one : results["cases"]) CHECK(one["measured_us"] >= 2000);
}
