#include "made_trace.hpp"
#include "support/catch.hpp"

#include <algorithm>

using namespace dovetail;
using test::contains;
using test::MadeTrace;

TEST_CASE("whatever an event's name holds, the events around it are read") {
    const std::string name = GENERATE(R"(say "hi")", R"(f({"a": "b", "c": 1}))", R"("}, {")", R"(C:\Users\new\)",
                                      "two\nlines\t", "\xff\xc3", "\"", R"(\ud800)", R"(escaped \" well)");
    const std::string category = GENERATE("python_function", "kernel");
    MadeTrace trace;
    trace.kernel(10, 100).event(category, name, 112, 100, 7, "").kernel(214, 100);
    INFO(trace.text());
    CHECK_THAT(trace.load().description, contains(category == "kernel" ? "3 kernels" : "2 kernels"));
}

TEST_CASE("arguments that PyTorch did not write as JSON are passed over") {
    const std::string args =
        GENERATE(R"("blocks per SM": inf, "warps per SM": -nan)", R"("Call stack": "D:\x.py "a" b", "n": 1)",
                 R"("Concrete Inputs": ["", "a "b" c"])");
    CHECK(MadeTrace().event("kernel", "k", 10, 100, 7, args).kernel(112, 100).replay() == Approx(202).epsilon(0.01));
}

TEST_CASE("a long trace is mended throughout, and one that is also cut off or damaged says so") {
    MadeTrace trace;
    for (int op = 0; op < 3000; ++op) trace.event("python_function", std::string(100, '"'), 10 * op, 1, 1, "");
    const std::string text = trace.kernel(10, 100).text();
    CHECK_THAT(trace.load().description, contains("1 kernels"));
    const test::Scratch scratch;
    CHECK_THROWS_WITH(load_workload(scratch.write("t.json", text.substr(0, text.size() - 20))), contains("cut off"));
    CHECK_THROWS_WITH(load_workload(scratch.write("t.json", text + "]")), contains("not valid JSON at byte"));
}

TEST_CASE("an op whose start or end the profiler lost is left out, with a note") {
    constexpr Micros now = 1.7e15;
    const auto [start, length] =
        GENERATE_COPY(table<Micros, Micros>({{0, 0}, {0, now + 50}, {-now, 0}, {now + 50, -now}}));
    MadeTrace trace;
    trace.kernel(now, 100).kernel(start, length).kernel(now + 102, 100);
    CHECK(trace.replay() == Approx(202).epsilon(0.01));
    CHECK_THAT(trace.assumptions(), contains("no time for 1 GPU op"));
    CHECK_THAT(test::import_notes("nsys", "Start,Duration,Strm,Name\n5,9,7,k\n,9,7,k\n0,0,7,k\n"),
               contains("2 GPU ops"));
    CHECK_THROWS_WITH(MadeTrace().kernel(0, 0).load(), contains("lost the time of every GPU op"));
}

TEST_CASE("nvprof's messages, calls and counts of faults are no ops, and its migrations hold their kernel up") {
    const std::string text = R"csv(==7== Profiling result:
"Start","Duration","Size","Device","Stream","Unified Memory","Name"
us,us,KB,,,KB,
1,4,,,,,"cudaLaunch"
10,1000,,"Tesla P100 (0)","7",,"scale [112]"
20,400,,"Tesla P100 (0)",,3,"[Unified Memory GPU page faults]"
30,300,,"Tesla P100 (0)",,64,"[Unified Memory Memcpy HtoD]"
230,200,,"Tesla P100 (0)",,64,"[Unified Memory Memcpy HtoD]"
1012,2,1.5,"Tesla P100 (0)","7",,"[CUDA memcpy DtoH]"
==7== Warning: some records were dropped
)csv";
    const Imported made = import_text("nsys", text, "file");
    CHECK_THAT(made.to_yaml(),
               contains("page-faults.1, h2d: 131072, time: 400") && contains("name: scale.1") && contains("d2h: 1536"));
    CHECK_THAT(made.file.description, contains("1 kernels, 1 uploads and 1 downloads"));
    CHECK_THAT(boost::join(made.notes, "\n"), contains("waits 400 us for page faults") && contains("taken as pinned"));
}

TEST_CASE("a size without a unit counts bytes, unless it is written as Nsight writes megabytes") {
    const std::string size = GENERATE("25000000", "25000000.0", "2.5E+07", "25.000");
    CHECK(test::imported("nsys",
                         "START(SEC),DURATION(NSEC),BYTES,STRM,NAME\n1,1000000," + size + ",7,[CUDA memcpy HtoD]\n")
              .workload.ops.front()
              .bytes == 25'000'000);
}

TEST_CASE("a prefetch beside a kernel is no page fault") {
    CHECK_THAT(test::import_notes("nsys", "Start,Duration,CorrId,Bytes,Strm,Name\n1000,9000,1,,7,k\n"
                                          "2000,3000,2,4096,8,[CUDA memcpy Unified Host-to-Device]\n"),
               !contains("page faults"));
}

TEST_CASE("a table with much idle time warns of CUDA graphs, unless it shows a graph's kernels") {
    const auto notes = [](int second_call) {
        return test::import_notes(
            "nsys", fmt::format("Start,Duration,CorrId,Strm,Name\n1000,900,1,7,k\n90000,900,{},7,k\n", second_call));
    };
    CHECK_THAT(notes(5), contains("--cuda-graph-trace=node"));
    CHECK(notes(1).empty());
}
