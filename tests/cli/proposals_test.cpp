#include "support/catch.hpp"
#include "support/shell.hpp"
#include "torch_recorder.hpp"

#include <set>

namespace dovetail::test::proposals {
namespace {

using Json = nlohmann::json;
using Kinds = std::set<std::string>;

Json simulate_text(const std::string& name, const std::string& text, const std::string& options = "") {
    const Shell shell;
    shell.write(name, text);
    return shell.json("dovetail simulate " + name + " " + options);
}

Json simulate_stored(const std::string& arguments) {
    return Shell().json("dovetail simulate " DOVETAIL_TEST_DATA "/advice/" + arguments);
}

Kinds kinds_of(const Json& proposal) {
    Kinds kinds;
    for (const Json& edit : proposal.at("edits")) kinds.insert(edit.at("kind").get<std::string>());
    return kinds;
}

Kinds all_kinds(const Json& result) {
    Kinds kinds;
    for (const Json& proposal : result.at("proposals")) kinds.merge(kinds_of(proposal));
    return kinds;
}

const Json& best_of(const Json& result) {
    return result.at("proposals").at(0);
}

double promise_of(const Json& result) {
    return best_of(result).at("predicted_us");
}

std::string verdict_of(const Json& result) {
    return result.at("verdict").dump();
}

/// Twelve times: 30 MB up, a kernel of 800 us, 30 MB down.
std::string jobs_trace(const Kinds& cures, double reading = 0) {
    const int up = 7, kernels = cures.contains("overlap") ? 8 : 7, down = cures.contains("overlap") ? 9 : 7;
    TorchRecorder program;
    for (int job = 0; job < 12; ++job) {
        program.copy(true, 30e6, !cures.contains("pin"), up);
        if (kernels != up) program.wait(kernels, up);
        program.kernel(800, kernels);
        if (down != kernels) program.wait(down, kernels);
        program.copy(false, 30e6, !cures.contains("pin"), down);
        if (!cures.contains("drop-sync")) program.sync();
        program.work(reading);
    }
    return program.trace();
}

TEST_CASE("the best proposal for a trace has the cures that it lacks, and promises the cured program's time") {
    const Kinds all{"pin", "overlap", "drop-sync"};
    const Kinds lacking = GENERATE(Kinds{"pin", "overlap"}, Kinds{"overlap"}, Kinds{"drop-sync"},
                                   Kinds{"overlap", "drop-sync"}, Kinds{"pin", "overlap", "drop-sync"});
    Kinds present = all;
    for (const std::string& cure : lacking) present.erase(cure);
    const Json result = simulate_text("t.json", jobs_trace(present)), cured = simulate_text("t.json", jobs_trace(all));
    CHECK(kinds_of(best_of(result)) == lacking);
    CHECK(all_kinds(result) == lacking);
    CHECK(best_of(result).at("kind") == (lacking.size() > 1 ? "combined" : *lacking.begin()));
    CHECK(promise_of(result) == Approx(cured.at("recorded_us").get<double>()).epsilon(0.03));
    CHECK(best_of(result).at("saved_us").get<double>() ==
          Approx(result.at("recorded_us").get<double>() - promise_of(result)));
    CHECK(cured.at("proposals").empty());
}

TEST_CASE("a sync stays where the host has time to read what it waited for") {
    CHECK(!all_kinds(simulate_text("t.json", jobs_trace({"pin", "overlap"}, 3000))).contains("drop-sync"));
    TorchRecorder decoding;
    for (int token = 0; token < 20; ++token) {
        decoding.kernel(100);
        decoding.copy(false, 8);
        decoding.sync();
        decoding.work(50);
    }
    CHECK(simulate_text("t.json", decoding.trace()).at("proposals").empty());
}

TEST_CASE("an edit names the op, the stream, the event and the source, also after an import") {
    const Shell shell;
    shell.write("t.json", jobs_trace({"pin", "drop-sync"}));
    const Json result = shell.json("dovetail simulate t.json");
    const Json& edits = best_of(result).at("edits");
    CHECK(edits.at(0).at("op") == "h2d.1");
    CHECK(edits.at(0).at("ops").size() == 12);
    CHECK(edits.at(0).at("stream") == 1);
    CHECK(edits.at(0).at("source") == "aten::to in model.py(12): step");
    CHECK_THAT(edits.back().at("text").get<std::string>(),
               contains("Record an event after 'h2d.1', and make stream 0 wait for it before 'gemm.1'"));
    CHECK(edits.back().at("event") == "h2d.1");
    CHECK(shell.json("dovetail import torch t.json -o w.yaml && dovetail simulate w.yaml").at("proposals") ==
          result.at("proposals"));
    CHECK_THAT(shell.read("w.yaml"), !contains("someone"));
}

TEST_CASE("a source stays text in the page and in an imported file") {
    TorchRecorder program;
    program.copy(true, 30e6, true);
    const Shell shell;
    shell.write("t.json", program.trace("a.py(1): </script><b>$x \"\x1b"));
    const Outcome outcome =
        shell.run("dovetail import torch t.json -o w.yaml && dovetail simulate w.yaml --report r.html");
    CHECK_THAT(outcome.out, contains("Proposal 1") && contains("$x") && !contains("\x1b"));
    CHECK_THAT(shell.read("r.html"), contains("Proposal 1") && !contains("</script><b>"));
}

TEST_CASE("weights that go up in the same order pass after pass may stay, and those who lack room hear of overlap") {
    TorchRecorder program;
    for (int pass = 0; pass < 3; ++pass)
        for (const double size : {40e6, 10e6, 30e6, 20e6}) {
            program.copy(true, size);
            program.kernel(400);
        }
    const Json result = simulate_text("t.json", program.trace());
    CHECK(best_of(result).at("kind") == "keep-resident");
    CHECK(promise_of(result) == Approx(12 * 400).epsilon(0.02));
    CHECK(result.at("proposals").at(1).at("kind") == "overlap");
}

// The three recordings are of bench/advice/programs.py on an H200, and the times are those of the cured programs there.

TEST_CASE("naive offloading hears that its downloads are needless, and never that overlap is not worth it") {
    const Json result = simulate_stored("offloading.json.gz");
    CHECK(kinds_of(best_of(result)) == Kinds{"pin", "drop-download", "drop-sync", "overlap"});
    CHECK(promise_of(result) == Approx(40'850).epsilon(0.1));
    CHECK(result.at("proposals").at(1).at("kind") == "pin");
    CHECK(result.at("proposals").at(1).at("predicted_us").get<double>() == Approx(88'400).epsilon(0.1));
    CHECK_THAT(best_of(result).dump(), contains("needless downloads") && contains("aten::to in group_offloading.py"));
    CHECK_THAT(verdict_of(result), contains("Bound by pageable copies") && !contains("not worth it"));
}

TEST_CASE("a model that is bound by its launches hears of CUDA graphs") {
    const Json result = simulate_stored("launch-bound.json.gz"); // a third of the layers
    CHECK(best_of(result).at("kind") == "graph");
    CHECK(promise_of(result) == Approx(3095.0 / 3).epsilon(0.1));
    CHECK_THAT(verdict_of(result), contains("Bound by host time"));
}

TEST_CASE("results of the size of their inputs are not called needless, nor is a sync blamed that was never called") {
    const Json result = simulate_stored("pageable.json.gz");
    CHECK(all_kinds(result) == Kinds{"pin", "overlap"});
    CHECK(promise_of(result) == Approx(12'200).epsilon(0.1));
}

TEST_CASE("a busy GPU is not called bound by its host") {
    const Json result = simulate_stored("busy-gpu-called-host-bound.json");
    CHECK_THAT(verdict_of(result), contains("Bound by gpu0 kernels, busy 98%") && !contains("host time"));
    CHECK(result.at("proposals").empty());
}

TEST_CASE("a replay that misses its recording says so, unless the machine was changed") {
    const std::string trace = "machine: ideal\nops: {name: k, time: 90us, stream: 0, recorded: [0us, 100us]}";
    CHECK_THAT(verdict_of(simulate_text("w.yaml", trace)), contains("misses the recording by 10.0%"));
    CHECK_THAT(verdict_of(simulate_text("w.yaml", trace, "-m h100")), !contains("misses"));
    CHECK_THAT(verdict_of(simulate_text("t.json", jobs_trace({"pin"}), "--set link=2")), !contains("misses"));
}

TEST_CASE("a hand-written schedule hears of its needless syncs, by their line") {
    const Json result = simulate_stored("needless-syncs.yaml -m rtx4090");
    CHECK(best_of(result).at("kind") == "drop-sync");
    CHECK(promise_of(result) == Approx(46'200).epsilon(0.002));
    CHECK_THAT(best_of(result).at("edits").at(0).at("source").get<std::string>(), contains("needless-syncs.yaml:15"));
    CHECK(result.at("as_written_findings").empty());
}

TEST_CASE("simulate gives a hand-written schedule's own time and its races") {
    const std::string arguments = "three-streams-by-hand.yaml -m rtx4090";
    const Json result = simulate_stored(arguments);
    CHECK(result.at("as_written_us").get<double>() == Approx(109'900).epsilon(0.002));
    CHECK(result.at("as_written_findings").at(0).at("kind") == "race");
    CHECK(kinds_of(best_of(result)) == Kinds{"pin", "drop-sync"});
    CHECK_THAT(Shell().run("dovetail simulate " DOVETAIL_TEST_DATA "/advice/" + arguments).out,
               contains("As written") && contains("109.9 ms") && contains("add `after: [uptable]` to 'k1'"));
}

/// Four chunks of 64 MiB, with these ops for each.
Json simulate_chunks(const std::string& memory, const std::string& ops, const std::string& options = "") {
    return simulate_text("w.yaml",
                         "buffers: {for: {i: 0..3}, do: {name: x$i, size: 64MiB, memory: " + memory +
                             "}}\n"
                             "ops: {for: {i: 0..3}, do: [" +
                             ops + "]}",
                         "-m h100 " + options);
}

std::string text_of(const Json& result) {
    return result.at("verdict").at("text");
}

const std::string upload = "{name: up$i, h2d: x$i, stream: 0}, ";
const std::string kernel_and_download =
    "{name: k$i, time: 1ms, updates: x$i, stream: 0}, {name: dn$i, d2h: x$i, stream: 0}";
const std::string racy_host_read = upload + kernel_and_download + ", {name: use$i, host: 500us, reads: x$i}";
const std::string host_read = upload + kernel_and_download + ", {name: use$i, host: 500us, reads: x$i, after: [dn$i]}";

TEST_CASE("a schedule whose host reads too early is promised what its mended and cured form takes") {
    const Json result = simulate_chunks("pageable", racy_host_read);
    const double mended = simulate_chunks("pageable", host_read).at("as_written_us");
    const double cured = simulate_chunks("pinned", host_read).at("as_written_us");
    CHECK(best_of(result).at("kind") == "pin");
    CHECK(promise_of(result) == Approx(cured));
    CHECK(best_of(result).at("saved_us").get<double>() == Approx(mended - cured));
    CHECK_THAT(text_of(result), contains("Bound by pageable copies"));
}

TEST_CASE("the verdict on a schedule with races is that on the mended schedule") {
    const Json racy = simulate_chunks("pinned", upload + "{name: k$i, time: 1ms, updates: x$i, stream: 1}, "
                                                         "{name: dn$i, d2h: x$i, stream: 2}");
    const Json mended =
        simulate_chunks("pinned", upload + "{name: k$i, time: 1ms, updates: x$i, stream: 1, after: [up$i]}, "
                                           "{name: dn$i, d2h: x$i, stream: 2, after: [k$i]}");
    CHECK_THAT(text_of(racy), contains("With its races mended") && contains("busy 70%") && contains(text_of(mended)));
}

TEST_CASE("where waits cannot mend a schedule, the verdict says that it is about the plan, and why") {
    CHECK_THAT(text_of(simulate_chunks("pageable", kernel_and_download)),
               contains("about dovetail's plan") && contains("data that is missing"));
    CHECK_THAT(text_of(simulate_stored("three-streams-by-hand.yaml -m rtx4090 --memory-limit 1GiB")),
               contains("about dovetail's plan") && contains("more memory"));
    CHECK_THAT(text_of(simulate_text("w.yaml", "ops: {name: k, time: 1ms}", "-m h100")), !contains("as written"));
}

TEST_CASE("where the plan gains most, the verdict blames the order on the streams and points to the recipe") {
    const Json kernels = simulate_text("w.yaml", R"(
buffers: {for: {i: 0..3}, do: {name: x$i, size: 1MiB, starts: gpu0, ends: gpu0}}
ops: {for: {i: 0..3}, do: {name: k$i, time: 5ms, share: 0.25, updates: x$i, stream: 0}})",
                                       "-m h100");
    CHECK_THAT(text_of(kernels), contains("from 20.01 ms to 5.019 ms"));
    for (const Json& result : {kernels, simulate_chunks("pinned", host_read)}) {
        CHECK_THAT(text_of(result), contains("Bound by the order on its streams") && contains("--recipe"));
        CHECK_THAT(verdict_of(result), !contains("The plan above"));
    }
}

TEST_CASE("a plan that loses the written order claims no gain, and its code and its recipe say so") {
    const Shell shell;
    shell.write("w.yaml", "ops: {for: {i: 0..5}, do: [{name: up$i, h2d: 64MiB, stream: 0}, "
                          "{name: k$i, time: 1ms, stream: 0}, {name: dn$i, d2h: 64MiB, stream: 0}]}");
    CHECK_THAT(shell.run("dovetail simulate w.yaml -m h100 --recipe --cuda w.cu").out,
               contains("loses the written order") && contains("Proposal 1") && contains("Warning") &&
                   !contains("this plan saves") && !contains("The plan above"));
    CHECK_THAT(shell.read("w.cu").substr(0, 400), contains("// WARNING") && contains("no longer follows 'up0'"));
    CHECK(shell.run("dovetail simulate w.yaml -m h100 -s as-written --cuda kept.cu").status == 0);
    CHECK_THAT(shell.read("kept.cu"), !contains("WARNING"));
}

TEST_CASE("a sync keeps the written order in every plan") {
    const Shell shell;
    shell.write("w.yaml",
                "ops: [{name: up, h2d: 1MiB, stream: 0}, {name: s, sync: true}, {name: k, time: 1ms, stream: 0}]");
    const Outcome outcome = shell.run("dovetail simulate w.yaml -m h100");
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.err, !contains("no longer follows"));
}

TEST_CASE("pinning assumes a rate for each direction in which pageable memory is copied, and for no other") {
    const auto assumed = [](const std::string& copy) {
        return best_of(simulate_text("w.yaml", "ops: {name: c, " + copy + ": 64MiB, memory: pageable, stream: 0}",
                                     "-m h100"))
            .dump();
    };
    CHECK_THAT(assumed("h2d"), contains("goes up at 54 GB/s") && !contains("comes down"));
    CHECK_THAT(assumed("d2h"), contains("comes down at 53 GB/s") && !contains("goes up"));
}

TEST_CASE("declared accesses tell which copies are needless, and which sync the host needs") {
    const Json result = simulate_text("w.yaml", R"(
machine: ideal
buffers: [{name: w, size: 4MB}, {name: y, size: 1kB, starts: none}]
ops:
  - for: {i: 0..2}
    do:
      - {name: up$i, h2d: w, stream: 0}
      - {name: k$i, time: 1ms, reads: w, writes: y, stream: 0}
      - {name: back$i, d2h: w, stream: 0}
      - {name: out$i, d2h: y, stream: 0}
      - {name: sync$i, sync: true}
      - {name: use$i, host: 1us, reads: y})");
    const Json& edits = best_of(result).at("edits");
    REQUIRE(edits.size() == 2);
    CHECK(edits[0].at("ops") == Json{"up1", "up2"});
    CHECK(edits[1].at("ops") == Json{"back0", "back1", "back2"});
    CHECK(promise_of(result) == Approx(4000 + 3 * 1002));
    CHECK(!all_kinds(result).contains("drop-sync"));
}

TEST_CASE("cures of a planned workload are tried together, and the released advice still has each") {
    const Json result = simulate_text("w.yaml", R"(
buffers: {for: {i: 0..7}, do: {name: x$i, size: 32MiB, memory: pageable}}
ops: {for: {i: 0..7}, do: {name: k$i, time: 1ms, updates: x$i}})",
                                      "-m h100 -s serial");
    CHECK(kinds_of(best_of(result)) == Kinds{"pin", "overlap"});
    CHECK(result.at("proposals").size() == 3);
    CHECK(result.at("verdict").at("advice").size() == 2);
    CHECK_THAT(verdict_of(result), contains("the plan is poor"));
}

TEST_CASE("a gap that no search closes is put down to the bound") {
    const Json result = simulate_text("w.yaml", "ops: {for: {i: 0..2}, do: {name: k$i, time: 1ms}}\n"
                                                "machine: {name: two, devices: 2}");
    CHECK_THAT(verdict_of(result), contains("probably loose") && !contains("poor"));
}

TEST_CASE("a plan that waits for the disk hears of more host memory") {
    const std::string command = "dovetail simulate file-layers --iterations 20 --memory-limit 256MiB";
    const Shell shell;
    const Json result = shell.json(command + " --host-memory-limit 512MiB");
    const Json& proposals = result.at("proposals");
    const auto found = std::ranges::find_if(proposals, [](const Json& proposal) {
        return proposal.at("text").get<std::string>().starts_with("1 GiB of host memory");
    });
    REQUIRE(found != proposals.end());
    CHECK(found->at("kind") == "memory");
    CHECK(found->at("predicted_us") == shell.json(command + " --host-memory-limit 1GiB").at("predicted_us"));
}

} // namespace
} // namespace dovetail::test::proposals
