#include "importing.hpp"
#include "same_workload.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

#include <dovetail/importers/studies/study.hpp>
#include <dovetail/model/files.hpp>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <map>

using namespace dovetail;
using test::contains;
using test::import_notes;
using test::imported;
using test::makespan;

namespace {

/// Sorted: "a=2" for a task and its seconds, and "a>b=5" for an edge and its bytes.
std::string seconds_and_bytes(std::string_view format, std::string_view text) {
    const Workload workload = imported(format, text).workload;
    std::vector<std::string> parts;
    std::map<BufferId, std::string> producers;
    for (const Op& op : workload.ops) {
        parts.push_back(fmt::format("{}={}", op.name, op.time.value_or(-1) / 1e6));
        for (const OpId earlier : op.after)
            parts.push_back(fmt::format("{}>{}=0", workload.ops[earlier].name, op.name));
        for (const Access& access : op.accesses)
            if (const auto [producer, is_new] = producers.try_emplace(access.buffer, op.name); !is_new)
                parts.push_back(
                    fmt::format("{}>{}={}", producer->second, op.name, workload.buffers[access.buffer].size));
    }
    std::ranges::sort(parts);
    return boost::join(parts, " ");
}

std::string frozen_import(const std::string& name) {
    return read_file(DOVETAIL_TEST_DATA "/frozen/imported/" + name);
}

std::string dax_job(std::string_view id, std::string_view link, int size = 5) {
    return fmt::format("<job id='{}' runtime='1'><uses file='f' link='{}' size='{}'/></job>", id, link, size);
}

std::string dax_edge(std::string_view parent, std::string_view child) {
    return fmt::format("<child ref='{}'><parent ref='{}'/></child>", child, parent);
}

} // namespace

TEST_CASE("every layout of WfFormat and DAX gives the same workflow") {
    const auto [format, file] = GENERATE(table<std::string, std::string>({{"wfcommons", "fork-1.5.json"},
                                                                          {"wfcommons", "fork-1.4.json"},
                                                                          {"wfcommons", "fork-1.0.json"},
                                                                          {"dax", "fork-2.1.dax"},
                                                                          {"dax", "fork-3.6.dax"}}));
    CHECK(seconds_and_bytes(format, frozen_import(file)) ==
          "left=4 right=3.3 split=1.5 split>left=3000000 split>right=1000000");
    CHECK((import_notes(format, frozen_import(file)).find("taken as bytes") != std::string::npos) ==
          (file == "fork-1.0.json"));
}

TEST_CASE("a name in WfFormat may have JSON's escapes") {
    CHECK(seconds_and_bytes("wfcommons",
                            R"({"workflow": {"tasks": [{"name": "\ud83d\ude00\u00e9\/\\ud83d", "runtime": 1}]}})") ==
          R"(😀é/\ud83d=1)");
}

TEST_CASE("a workflow's files move at the bandwidth, and only between two processors") {
    const std::string text = frozen_import("fork-1.5.json");
    CHECK(makespan(imported("wfcommons", text, {.processors = 1}), "heft") == Approx(8.8e6));
    CHECK(makespan(imported("wfcommons", text, {.processors = 2}), "heft") == Approx(5.5e6));
    CHECK(makespan(imported("wfcommons", text, {.processors = 2, .bandwidth = 1}), "heft") == Approx(5.8e6));
    CHECK(makespan(imported("wfcommons", text, {.processors = 2, .bandwidth = 0.1}), "heft") == Approx(8.8e6));
}

TEST_CASE("a file comes from the parents that write it, or else from its one writer that is not later") {
    const auto [body, graph, note] = GENERATE(table<std::string, std::string, std::string>({
        {dax_job("a", "output", 7) + dax_job("b", "output", 9) + dax_job("c", "input") + dax_edge("a", "c") +
             dax_edge("b", "c"),
         "a=1 a>c=7 b=1 b>c=9 c=1", ""},
        {dax_job("a", "inout") + dax_job("b", "inout") + dax_job("c", "input") + dax_edge("a", "b") +
             dax_edge("b", "c"),
         "a=1 a>b=5 b=1 b>c=5 c=1", ""},
        {dax_job("c", "output") + dax_job("b", "none") + dax_job("a", "input") + dax_edge("a", "b") +
             dax_edge("b", "c"),
         "a=1 a>b=0 b=1 b>c=0 c=1", ""},
        {dax_job("b", "input") + dax_job("a", "output"), "a=1 a>b=5 b=1", "not its parent: 'f'"},
        {dax_job("a", "output") + dax_job("b", "output") + dax_job("c", "input"), "a=1 b=1 c=1", "is left out"},
        {boost::replace_all_copy(dax_job("a", "output") + dax_job("b", "input"), "size='5'", "") + dax_edge("a", "b"),
         "a=1 a>b=0 b=1", "without a size"},
    }));
    const std::string text = "<adag>" + body + "</adag>";
    CHECK(seconds_and_bytes("dax", text) == graph);
    const std::string notes = import_notes("dax", text, {.processors = 2, .bandwidth = 1});
    CHECK_THAT(notes, contains(note));
    CHECK(notes.empty() == note.empty());
}

TEST_CASE("a damaged workflow is refused with its line and the cause") {
    const auto listed = [](const std::string& task) { return "{\"workflow\": {\"tasks\": [\n" + task + "]}}"; };
    const auto specified = [](const std::string& executed) {
        return "{\"workflow\":\n{\"specification\": {\"tasks\": [{\"id\": \"a\"}]}" + executed + "}}";
    };
    const auto adag = [](const std::string& body) { return "<adag>\n" + body + "</adag>"; };
    const std::string job = dax_job("a", "input");
    for (const auto& [format, text, cause] : std::vector<std::array<std::string, 3>>{
             {"wfcommons", listed(R"({"name": "a"})"), "runtimeInSeconds"},
             {"wfcommons", listed(R"({"name": "a", "runtime": -1})"), "a run time must be"},
             {"wfcommons", listed(R"({"name": "a", "runtime": 1, "parents": ["b"]})"), "no task 'b'"},
             {"wfcommons", listed(R"({"name": "a", "runtime": 1, "children": ["a"]})"), "cycle: a -> a"},
             {"wfcommons", listed(R"({"name": "a", "runtime": 1, "files": [{"link": "in"}]})"), "input or output"},
             {"wfcommons", specified(""), "no 'execution'"},
             {"wfcommons", specified(R"(, "execution": {"tasks": []})"), "task 'a' has no run time"},
             {"dax", adag("<job id='a'/>"), "job 'a' has no run time"},
             {"dax", adag("<job runtime='1'/>"), "needs the attribute 'id'"},
             {"dax", adag("<job id='a' runtime='1' runtime='2'/>"), "given twice"},
             {"dax", adag("<job id='a' runtime='1,5'/>"), "a run time must be"},
             {"dax", adag(job + job), "already is a task 'a'"},
             {"dax", adag(job + dax_edge("b", "a")), "no task 'b'"},
             {"dax", adag(dax_job("a", "input", -5)), "a size in bytes must be"},
             {"dax", adag(dax_job("a", "in")), "a link is"},
             {"dax", adag("<job>"), "not valid XML"},
             {"dax", "<adag>\n" + job, "not valid XML"},
             {"dax", "\n<html/>", "'adag', not 'html'"},
             {"dax", adag(boost::join(std::vector<std::string>(100'000, "<a b='/>'><!-- </a> -->"), "")), "too deeply"},
             {"dot", "digraph { a [size=1]\n a -> b }", "node 'b' has no work"},
             {"dot", "digraph {\n a [size=-1] }", "a node's size must be"},
         })
        CHECK_THROWS_WITH(imported(format, text), contains("file:2:") && contains(cause));
}

TEST_CASE("a DOT file's sizes are flops and bytes, as daggen and SimGrid mean them") {
    const auto [body, graph] = GENERATE(table<std::string, std::string>({
        {R"(a [size="2000000000", alpha="0.1"] a -> b [size ="512"] a -> b [size ="512"])", "a=2 a>b=512 b=1"},
        {R"(a -> b [size="-1."]; a -> c; a -> d [size="10.6"])", "a=1 a>b=0 a>c=0 a>d=11 b=1 c=1 d=1"},
        {R"(a; b; node [size=""]; root -> a [size=8]; a -> end)",
         "a=1 a>end=0 b=1 b>end=0 end=0 root=0 root>a=8 root>b=0"},
        {"a -> root; end -> b", "a=1 a>root=0 b=1 end=1 end>b=0 root=1"},
    }));
    CHECK(seconds_and_bytes("dot", R"(digraph { node [size="1e9"] )" + body + "}") == graph);
}

TEST_CASE("a DOT file with weights ignores its sizes") {
    const std::string text =
        R"(digraph { size="7,7"; a [Weight=1000000, size=big]; b [weight=2000000]; a -> b [size=9] })";
    CHECK(seconds_and_bytes("dot", text) == "a=1 a>b=0 b=2");
    CHECK_THAT(import_notes("dot", text), contains("only a 'size' costs nothing"));
    CHECK_THROWS_WITH(imported("dot", text, {.bandwidth = 1}), contains("--bandwidth applies to a graph with sizes"));
}

TEST_CASE("a processor's speed divides the times of its tasks") {
    const auto [format, text] = GENERATE(table<std::string, std::string>({
        {"stg", "2\n0 0 0\n1 8 1 0\n2 3 1 0\n3 0 2 1 2\n"},
        {"dot", "digraph { a [Weight=8]; b [Weight=3] }"},
        {"dot", "digraph { a [size=8000]; b [size=3000] }"},
        {"dax", "<adag><job id='a' runtime='8e-6'/><job id='b' runtime='3e-6'/></adag>"},
    }));
    CHECK(makespan(imported(format, text, {.speeds = {1, 2}}), "heft") == 4);
    CHECK(makespan(imported(format, text, {.speeds = {2}}), "heft") == 5.5);
    CHECK(import_text(format, text, "file", {.speeds = {1, 1}}).to_yaml() ==
          import_text(format, text, "file", {.processors = 2}).to_yaml());
    CHECK_THROWS_WITH(imported(format, text, {.speeds = {1, 0}}), contains("above 0"));
    CHECK_THROWS_WITH(imported(format, text, {.speeds = {1, 1e-300}}), contains("has a time outside"));
    CHECK_THROWS_WITH(imported(format, text, {.processors = 3, .speeds = {1, 2}}), contains("3 processors, but 2"));
}

// Journals know an import by this text.
TEST_CASE("an import with speeds and a bandwidth is written as its stored file has it") {
    const auto [format, path] = GENERATE(table<std::string, std::string>(
        {{"wfcommons", "fork-1.5.json"}, {"dax", "fork-3.6.dax"}, {"dot", "sizes.dot"}}));
    const std::string folder = DOVETAIL_TEST_DATA "/frozen/imported/";
    const Imported made = import_file(format, folder + path, {.speeds = {1, 3}, .bandwidth = 12.5});
    const std::string stored = folder + made.file.workload.name + ".yaml";
    CHECK(made.to_yaml() == read_file(stored));
    test::check_same(made.file, load_workload(stored));
}

TEST_CASE("a study gives speeds and a bandwidth to its task graphs") {
    const test::Scratch scratch;
    scratch.write("fork.dax", frozen_import("fork-2.1.dax"));
    const auto load = [&](const std::string& entries) {
        return load_study(scratch.write("s.yaml", "schedulers: heft\nworkloads:\n" + entries));
    };
    const Study study = load(R"(
  - {file: fork.dax, format: dax, speeds: [1, 1], bandwidth: 1MB/s}
  - {file: fork.dax, format: dax, speeds: [0.1, 2]}
  - {generate: layered, processors: 1}
  - {generate: layered, speeds: [4]})");
    REQUIRE(study.subjects.size() == 4);
    const auto time = [&](std::size_t subject) { return makespan(study.subjects[subject].open({}), "heft"); };
    CHECK(study.subjects[0].name == "fork.dax speeds=1,1 bandwidth=1MB/s");
    CHECK(study.subjects[1].swept.at("speeds") == "0.1 2");
    CHECK(time(0) == Approx(5.8e6));
    CHECK(time(1) == Approx(4.4e6));
    CHECK(time(3) == Approx(time(2) / 4));
    CHECK_THROWS_WITH(load("- {file: fork.dax, speeds: [1]}"), contains("need a 'format'"));
    CHECK_THROWS_WITH(load("- {generate: layered, speeds: [1, 0]}"), contains("s.yaml:3:") && contains("above 0"));
    CHECK_THROWS_WITH(load("- {generate: layered, speeds: [1], processors: 2}"), contains("speeds alone"));
}

TEST_CASE("real workflows take the sum of their run times on one processor", "[.][public-traces]") {
    const auto [format, name, tasks, seconds] = GENERATE(table<std::string, std::string, std::size_t, double>({
        {"wfcommons", "helloworld-forkjoin-10-chameleon.json", 10, 1028.704},
        {"wfcommons", "srasearch-chameleon-10a-001.json", 22, 6996.779},
        {"dax", "Montage_25.xml", 25, 227.75},
    }));
    const WorkloadFile file = import_file(format, DOVETAIL_PUBLIC_DATA "/workflows/" + name, {.processors = 1}).file;
    CHECK(file.workload.ops.size() == tasks);
    CHECK(makespan(file, "heft") == Approx(seconds * 1e6).epsilon(1e-9));
}

TEST_CASE("A task graph that is given as a workload names its importer") {
    CHECK_THROWS_WITH(parse_workload("<?xml version=\"1.0\"?>\n<adag a:b=\"c\">", "w.xml"), contains("import dax"));
    CHECK_THROWS_WITH(parse_workload("digraph G { a -> b }", "g.dot"), contains("import dot"));
}
