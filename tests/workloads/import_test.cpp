#include "support/catch.hpp"

#include <dovetail/scheduler/scheduler.hpp>
#include <dovetail/workloads/import/import.hpp>
#include <dovetail/workloads/studies/study.hpp>

using namespace dovetail;
using test::contains;

namespace {

Micros makespan(const std::string& yaml, const std::string& scheduler) {
    const WorkloadFile file = parse_workload(yaml, "imported");
    return schedule(file.workload, file.machine.value_or(textbook_machine()), {.scheduler = scheduler})
        .predicted.makespan;
}

std::string imported(std::string_view format, std::string_view text, const ImportOptions& options = {}) {
    return import_text(format, text, "file", options).yaml;
}

} // namespace

TEST_CASE("each layout of a flow shop gives the same problem") {
    const std::string text = GENERATE("number of jobs, number of machines, initial seed, upper bound and lower bound "
                                      ":\n3 2 1 9 9\nprocessing times :\n3 1 2\n1 4 2\n",
                                      "3 2\n3 1 2\n1 4 2\n", "3 2\n0 3 1 1\n0 1 1 4\n0 2 1 2\n");
    CHECK(makespan(imported("flowshop", text), "johnson") == 8);
    CHECK_THROWS_WITH(imported("flowshop", text, {.instance = 2}), contains("1"));
}

TEST_CASE("task graphs get identical processors, and an edge costs only between two") {
    const std::string stg = "3\n0 0 0\n1 4 1 0\n2 5 1 0\n3 2 2 1 2\n4 0 1 3\n# a comment\n";
    CHECK(makespan(imported("stg", stg, {.processors = 1}), "auto") == 11);
    CHECK(makespan(imported("stg", stg, {.processors = 2}), "auto") == 7);
    const std::string dot =
        R"(digraph "g" { a [Weight=4]; "b $1" [Weight=5]; c [Weight=2]; a -> c [Weight=2]; "b $1" -> c [Weight=9] })";
    CHECK(makespan(imported("dot", dot, {.processors = 2}), "exact") == 8);
    CHECK_THROWS_WITH(imported("dot", "digraph { a [Weight=1]; b [Weight=1]; a -> b; b -> a }"), contains("cycle"));
}

TEST_CASE("a job table reads the same however a spreadsheet saved it") {
    const std::string text =
        GENERATE("name,upload,kernel,download\na,1.5,2,1\nb,3,4,1\n",
                 "My jobs;;;\n\nName;UPLOAD;Kernel;Download\na;1,5;2;1\n;;;\nb;3;4;1",
                 "kernel\tupload\tdownload\n2us\t1.5us\t1us\n0.004ms\t3\t1\n",
                 "\"name\",\"upload\",\"kernel\",\"download\"\n\"=a, \"\"x\"\"\",1.5,2,1\n'b,3,4,1\n");
    CHECK(makespan(imported("jobs", text), "serial") == 12.5);
}

TEST_CASE("a damaged file is refused with its place") {
    const auto [format, text] =
        GENERATE(table<std::string, std::string>({{"jobs", "upload,kernel\n1,x\n"},
                                                  {"jobs", "name,upload,kernel\na,1,2\nTotal,1,2\n"},
                                                  {"jobs", "upload,kernel\n1,-2\n"},
                                                  {"stg", "2\n0 0 0\n1 4 1 7\n"},
                                                  {"flowshop", "3 2\n3 1 2\n1 x 2\n"},
                                                  {"dot", "digraph {\n a [Weight=]"}}));
    CHECK_THROWS_WITH(imported(format, text), Catch::Matchers::Matches("file:[23]:\\d+: .*"));
}

TEST_CASE("NEH gives the known makespans of Taillard's instances, made from their seeds") {
    const Study study = load_study("taillard");
    REQUIRE(study.subjects.size() == 120);
    for (const Subject& instance : std::span(study.subjects).first(40))
        CHECK(makespan(instance.yaml, "neh") == instance.published.at("neh"));
}
