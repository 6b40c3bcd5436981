#include "support/catch.hpp"
#include "support/shell.hpp"

#include <dovetail/scheduler/scheduler.hpp>
#include <dovetail/workloads/load.hpp>

#include <algorithm>

using namespace dovetail;

namespace {

/// What `dovetail simulate` makes of one of the stored traces.
struct TraceCase {
    explicit TraceCase(const std::string& name, const std::string& options = "")
        : path(DOVETAIL_TEST_DATA "/traces/cases/" + name), file(load_workload(path)),
          outcome(test::Shell().run("dovetail simulate '" + path + "' --json " + options)) {
        INFO(outcome.err);
        REQUIRE(outcome.status == 0);
    }
    double figure(const char* key) const { return outcome.json().at(key).get<double>(); }
    std::string assumptions() const { return outcome.json().at("assumptions").dump(); }
    std::vector<Op> ops(OpKind kind) const {
        std::vector<Op> found;
        std::ranges::copy_if(file.workload.ops, std::back_inserter(found),
                             [&](const Op& op) { return op.kind == kind && op.device != "host"; });
        return found;
    }

    std::string path;
    WorkloadFile file;
    test::Outcome outcome;
};

} // namespace

TEST_CASE("each process of a trace has a thread of its own, on any machine") {
    const TraceCase trace("two-processes.sqlite");
    CHECK(trace.figure("as_written_us") == Approx(9204).epsilon(0.005));
    CHECK(trace.figure("predicted_us") == Approx(9204).epsilon(0.01));
    CHECK(TraceCase("two-processes.sqlite", "-m h100x8").figure("as_written_us") == Approx(9204).epsilon(0.02));
}

TEST_CASE("two ranks that each call their GPU device 0 run on two GPUs") {
    const TraceCase trace("two-ranks.sqlite");
    const std::vector<Op> kernels = trace.ops(OpKind::kernel);
    CHECK(std::ranges::count(kernels, "gpu0", &Op::device) == 4);
    CHECK(std::ranges::count(kernels, "gpu1", &Op::device) == 4);
    for (const Op& kernel : kernels) CHECK(kernel.time == 10'000);
    CHECK(trace.figure("as_written_us") == Approx(40'003).epsilon(0.001));
}

TEST_CASE("pinning gains what the link of the trace's card allows") {
    const TraceCase trace("t4-pageable.json");
    const Workload pinned = with_host_memory(trace.file.workload, HostMemory::pinned);
    const Micros time = schedule(pinned, *trace.file.machine, {.scheduler = "as-written"}).predicted.makespan;
    CHECK(time == Approx(1000 + 2 * 64e6 / 13e3).epsilon(0.01));
    CHECK(1 - time / trace.figure("as_written_us") < 0.34);
    CHECK_THAT(trace.assumptions(), test::contains("Tesla T4") && !test::contains("H100"));
}

TEST_CASE("a kernel waits for its page faults, and does not hide them") {
    const TraceCase trace("page-faults.sqlite");
    CHECK_THAT(trace.assumptions(), test::contains("kernel waits 2.4 ms for page faults; prefetch"));
    CHECK(trace.figure("hidden_copy_us") == 0);
    CHECK(trace.figure("h2d_bytes") == 8 * MiB);
    CHECK(trace.figure("as_written_us") == Approx(4100).epsilon(0.005));
}

TEST_CASE("kernels of one stream that overlap count their shared time once") {
    const TraceCase trace("pdl.json");
    CHECK(trace.figure("as_written_us") == Approx(1204).epsilon(0.005));
    CHECK(trace.figure("lower_bound_us") <= trace.figure("recorded_us"));
    CHECK_THAT(trace.assumptions(), !test::contains("wrong duration"));
}

TEST_CASE("a kernel that outlasts the rest of its stream is cut short, with a warning") {
    const TraceCase trace("overlong-kernel.json");
    CHECK(trace.ops(OpKind::kernel).size() == 4);
    for (const Op& kernel : trace.ops(OpKind::kernel)) CHECK(kernel.time == 1000);
    CHECK_THAT(trace.assumptions(), test::contains("wrong duration: 'k' lasts 1 s"));
}

TEST_CASE("ROCm's copies have the sizes of their calls, and small ones gain nothing from a faster link") {
    const TraceCase trace("rocm-size.json", "--set link=2");
    CHECK(trace.figure("h2d_bytes") == 8 * 2560);
    CHECK(trace.figure("as_written_us") == Approx(trace.figure("recorded_us")).epsilon(0.005));
}

TEST_CASE("a table that leaves CUDA graphs out says how to record them, and does not blame the host") {
    const TraceCase trace("graph-omitted.csv");
    CHECK_THAT(trace.assumptions(),
               test::contains("leaves CUDA graphs out") && test::contains("--cuda-graph-trace=node"));
    CHECK(trace.ops(OpKind::host).empty());
    CHECK(trace.figure("as_written_us") == Approx(27'995).epsilon(0.005));
}

TEST_CASE("the tables of an old Nsight and of nvprof have their own units") {
    const auto [name, bytes] =
        GENERATE(table<std::string, Bytes>({{"nsys-2021.csv", 25'000'000}, {"nvprof.csv", 12 * MiB}}));
    const TraceCase trace(name);
    REQUIRE(trace.ops(OpKind::h2d).size() == 1);
    CHECK(trace.ops(OpKind::h2d)[0].bytes == bytes);
    CHECK(trace.ops(OpKind::kernel).size() == 1);
    CHECK(trace.figure("as_written_us") == Approx(4005).epsilon(0.001));
}

TEST_CASE("a table's titles may have spaces in them") {
    const TraceCase trace("spaced-header.csv");
    CHECK(trace.ops(OpKind::h2d).at(0).memory == HostMemory::pinned);
    CHECK(trace.ops(OpKind::d2h).at(0).memory == HostMemory::pageable);
    CHECK(trace.figure("as_written_us") == Approx(290).epsilon(0.01));
}

TEST_CASE("an op without a time is left out, with a note") {
    const TraceCase trace(GENERATE("zero-timestamp.json", "null-timestamp.json"));
    CHECK(trace.ops(OpKind::kernel).size() == 3);
    CHECK_THAT(trace.assumptions(), test::contains("no time for 1 GPU op"));
}

TEST_CASE("a trace with a name that PyTorch did not escape is read") {
    const TraceCase trace(GENERATE("name-with-quote.json", "name-with-byte.json"));
    CHECK(trace.ops(OpKind::kernel).size() == 2);
    CHECK(trace.figure("as_written_us") == Approx(2002).epsilon(0.005));
}

TEST_CASE("an upload that moves ahead of a traced kernel draws no warning") {
    const TraceCase trace("upload-after-kernel.json");
    CHECK(trace.outcome.json().at("warnings").empty());
    CHECK_THAT(trace.outcome.err, !test::contains("warning"));
}
