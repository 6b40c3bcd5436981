#include "made_trace.hpp"
#include "support/catch.hpp"

#include <algorithm>

using namespace dovetail;
using test::contains;
using test::MadeTrace;

TEST_CASE("the gaps between short copies are kept") {
    const int streams = GENERATE(1, 4);
    const auto [first_size, second_size] = GENERATE(table<Bytes, Bytes>(
        {{1 * KiB, 1 * KiB}, {64 * KiB, 64 * KiB}, {16 * KiB, 200 * KiB}, {8 * KiB, 1 * MiB}, {384 * KiB, 384 * KiB}}));
    MadeTrace trace("Tesla T4");
    Micros end = 10;
    for (int copy = 0; copy < 600; ++copy) {
        const Bytes size = copy % 3 == 0 ? first_size : second_size;
        const Micros start = end + 1.5 + copy % 2;
        end = start + 1.5 + static_cast<double>(size) / 6000;
        trace.call("cudaMemcpyAsync", 1 + 2.5 * copy, 2).upload("Pinned", size, start, end - start, copy % streams);
    }
    INFO(streams << " streams, " << first_size << " and " << second_size);
    CHECK(trace.replay() == Approx(end - 10).epsilon(0.01));
    if (first_size != second_size) CHECK(trace.load().machine->links.at(0).bandwidth == Approx(6000).epsilon(0.02));
}

TEST_CASE("the gaps between short copies are kept in a table without calls") {
    const std::string direction = GENERATE("HtoD", "DtoH");
    std::string table = "Start (us),Duration (us),Bytes,Strm,Name\n";
    for (int copy = 0; copy < 600; ++copy)
        table += fmt::format("{},30,180000,{},[CUDA memcpy {}]\n", 32 * copy, copy % 4, direction);
    CHECK(test::makespan(test::imported("nsys", table), "as-written") == Approx(600 * 32).epsilon(0.01));
}

TEST_CASE("the short pauses between kernels of a table without calls are kept") {
    std::string table = "Start (us),Duration (us),Strm,Name\n";
    for (int kernel = 0; kernel < 100; ++kernel) table += fmt::format("{},3,7,k\n", 15 * kernel);
    CHECK(test::makespan(test::imported("nsys", table), "as-written") == Approx(1488).epsilon(0.01));
}

TEST_CASE("threads that block side by side do not hold each other up, and each gains from a faster link") {
    const std::string memory = GENERATE("Pinned", "Pageable");
    const Micros lag = GENERATE(0, 7, 700);
    MadeTrace trace;
    for (int thread = 0; thread < 3; ++thread)
        for (int step = 0; step < 10; ++step) {
            const Micros start = 100 + lag * thread + 2000 * step, launch = start + (memory == "Pinned" ? 10 : 1010);
            trace.call("cudaMemcpyAsync", start, launch - start - 5, thread)
                .upload(memory, 10'000'000, start + 8, 1000, 7, thread);
            trace.call("cudaLaunchKernel", launch, 5, thread).kernel(start + 1018, 500, 7, thread);
            trace.call("cudaStreamSynchronize", launch + 6, start + 1524 - launch - 6, thread);
        }
    INFO(memory << lag);
    const Micros span = 2 * lag + 18'000 + 1510;
    CHECK(trace.replay() == Approx(span).epsilon(0.01));
    if (lag == 700) CHECK_THAT(trace.assumptions(), contains("3 threads"));
    if (memory == "Pinned") CHECK(trace.replay({{"link", "2"}}) == Approx(span - 10 * 500).epsilon(0.01));
}

TEST_CASE("threads that launch at the same time each pay for their own calls") {
    MadeTrace trace;
    for (int thread = 0; thread < 4; ++thread)
        for (int launch = 0; launch < 200; ++launch)
            trace.call("cudaLaunchKernel", 1 + thread + 7 * launch, 6, thread)
                .kernel(9 + thread + 7 * launch, 2, 7, thread);
    CHECK(trace.replay() == Approx(1398).epsilon(0.02));
}

TEST_CASE("pageable uploads of two threads that overlap on one link share its time") {
    MadeTrace trace;
    for (int thread = 0; thread < 2; ++thread) {
        trace.call("cudaMemcpy", 1 + thread, 4010, thread).upload("Pageable", 20'000'000, 10 + thread, 4000, thread);
        trace.call("cudaLaunchKernel", 4015 + thread, 5, thread).kernel(4025 + 1002 * thread, 1000, thread);
    }
    CHECK(trace.replay() == Approx(6017).epsilon(0.01));
}

TEST_CASE("threads that take turns count as one, whose syncs stay ops") {
    MadeTrace trace;
    for (int step = 0; step < 6; ++step) {
        trace.call("cudaLaunchKernel", 1 + 1200 * step, 5, step % 2).kernel(10 + 1200 * step, 1000);
        trace.call("cudaStreamSynchronize", 7 + 1200 * step, 1006, step % 2);
    }
    CHECK(std::ranges::count(trace.load().workload.ops, OpKind::sync, &Op::kind) == 5);
    CHECK(trace.replay() == Approx(7000).epsilon(0.01));
}

TEST_CASE("a small pageable upload that waits in its stream does not hold the host") {
    MadeTrace trace;
    trace.call("cudaLaunchKernel", 1, 5).kernel(10, 1000, 7, 0);
    trace.call("cudaMemcpyAsync", 7, 5).upload("Pageable", 8, 1012, 1, 7, 0);
    trace.call("cudaLaunchKernel", 13, 5).kernel(22, 1000, 7, 1);
    CHECK(trace.replay() == Approx(1012).epsilon(0.01));
}

TEST_CASE("branches of a graph that share a stream keep their span, and draw no warning") {
    MadeTrace trace;
    trace.call("cudaGraphLaunch", 1, 5).kernel(10, 1000).kernel(12, 20).kernel(34, 20).kernel(1012, 100);
    CHECK(trace.replay() == Approx(1102).epsilon(0.01));
    CHECK_THAT(trace.assumptions(), !contains("wrong duration"));
}

TEST_CASE("kernels that overlap only now and then keep their span") {
    MadeTrace trace;
    Micros end = 10;
    for (int kernel = 0; kernel < 90; ++kernel) {
        const Micros start = end + (kernel % 3 == 2 ? -4 : 2);
        trace.call("cudaLaunchKernelExC", 1 + kernel, 1).kernel(start, 10);
        end = start + 10;
    }
    CHECK(trace.replay() == Approx(end - 12).epsilon(0.01));
}

TEST_CASE("a link that the trace does not show is that of its card") {
    const auto [gpu, rate] = GENERATE(table<std::string, double>({{"Tesla V100-SXM2-16GB", 13},
                                                                  {"NVIDIA GeForce RTX 2080 Ti", 13},
                                                                  {"Quadro RTX 4000", 13},
                                                                  {"NVIDIA A100-SXM4-80GB", 26},
                                                                  {"NVIDIA L4", 26},
                                                                  {"NVIDIA RTX 5000 Ada Generation", 26},
                                                                  {"NVIDIA GeForce RTX 5090", 53.86},
                                                                  {"NVIDIA GH200 480GB", 370},
                                                                  {"AMD Instinct MI250X", 26},
                                                                  {"Unheard-of", 53.86}}));
    INFO(gpu);
    CHECK(MadeTrace(gpu).upload("Pageable", 8'000'000, 10, 1000).load().machine->links.at(0).bandwidth ==
          Approx(1000 * rate));
}

TEST_CASE("a link is never taken as slower than the pageable copies that crossed it") {
    CHECK(MadeTrace("Tesla V100").upload("Pageable", 30'000'000, 10, 1000).replay() == Approx(1000).epsilon(0.01));
}
