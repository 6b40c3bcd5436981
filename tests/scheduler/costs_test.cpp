#include "support/catch.hpp"

#include <dovetail/kernels/builtin.hpp>
#include <dovetail/model/costs.hpp>
#include <dovetail/scheduler/scheduler.hpp>
#include <dovetail/workloads/load.hpp>

#include <cmath>

namespace dovetail::test {
namespace {

Workload bound(const std::string& text) {
    Workload workload = parse_workload(text, "w.yaml").workload;
    bind_kernels(workload, builtin_kernels());
    return workload;
}

Machine machine_from(const std::string& text) {
    return parse_machine(text, "m.yaml");
}

Micros predicted(const Workload& workload, const Machine& machine, const ScheduleOptions& options) {
    const Schedule planned = schedule(workload, machine, options);
    CHECK(planned.bound.time <= planned.predicted.makespan * (1 + 1e-9));
    return planned.predicted.makespan;
}

Cost first_cost(const std::string& text, const Machine& machine, Launch launch = Launch::streams) {
    const Workload workload = bound(text);
    return op_cost(workload, workload.ops.front(), machine, first_device, launch);
}

std::string saxpy_of(const std::string& size, const std::string& memory = "pinned") {
    const std::string rest = ", size: " + size + ", memory: " + memory + "}";
    return "buffers: [{name: x" + rest + ", {name: y" + rest + "]\nops: [{kernel: saxpy, reads: [x], updates: [y]}]";
}

TEST_CASE("a library's call costs the host its own number of launches on streams, and nothing more in a graph") {
    const Workload workload = bound(R"(
buffers: [{name: x, size: 1KiB, starts: gpu0, ends: gpu0}]
ops: [{for: {i: 1..100}, do: [{name: k$i, kernel: polynomial, updates: [x]}]}])");
    const Machine machine = machine_from(R"(
streams: {kernel_call: 4us}
graph: {kernel_call: 4us}
kernel_timings: {"polynomial u:1KiB": {time: 2us, calls: 3, graph_time: 1us}})");
    CHECK(predicted(workload, machine, {.scheduler = "serial"}) == Approx(100 * 3 * 4 + 2));
    CHECK(predicted(workload, machine, {.scheduler = "serial", .launch = Launch::graph}) == Approx(4 + 100 * 1));
}

TEST_CASE("each launch of a kernel waits while an upload or another kernel runs, for as long as that runs") {
    const Machine machine = machine_from(R"(
device: {concurrent_kernels: true, launch_beside_upload: 2us, launch_beside_kernel: 20us}
kernel_timings:
  "polynomial u:1KiB": {time: 100us, calls: 53, share: 0.5}
  "polynomial u:2KiB": {time: 59us, share: 0.5})");
    const auto beside = [&](const std::string& other, const std::string& own = "") {
        return predicted(bound(R"(
buffers: [{name: x, size: 1KiB, starts: gpu0, ends: gpu0}, {name: y, size: 2KiB, starts: gpu0, ends: gpu0}]
ops: [{kernel: polynomial, updates: [x], stream: 0)" +
                               own + "}, {stream: 1, " + other + "}]"),
                         machine, {.scheduler = "as-written"});
    };
    CHECK(beside("h2d: 40kB") == Approx(120)); // fifty launches of 2 us take twice as long
    CHECK(beside("d2h: 40kB") == Approx(100));
    CHECK(beside("h2d: 40kB", ", time: 100us") == Approx(100));
    CHECK(beside("kernel: polynomial, updates: [y]") == Approx(149)); // 49 later launches wait 10 us each
}

TEST_CASE("copies and the host's own kernels share its memory's bandwidth") {
    // The kernel passes over 2 MB in 1 ms, and the upload takes 1 GB/s.
    const Workload workload = bound(R"(
buffers: [{name: x, size: 1MB}]
ops:
  - {kernel: polynomial, updates: [x], device: host, time: 1ms, stream: 0}
  - {h2d: 1MB, stream: 1})");
    const ScheduleOptions as_written{.scheduler = "as-written"};
    CHECK(predicted(workload, machine_from("host: {shared_bandwidth: 3GB/s}"), as_written) == Approx(1e3));
    CHECK(predicted(workload, machine_from("host: {shared_bandwidth: 2GB/s}"), as_written) == Approx(1.5e3));
}

TEST_CASE("a device that is the host's own cores shares them between its kernels and its copies") {
    const std::string text = R"(
buffers: [{name: x, size: 1MB, starts: gpu0, ends: gpu0}]
ops:
  - {h2d: 1MB, stream: 1}
  - {d2h: 1MB, stream: 2}
  - {updates: [x], time: 1ms, stream: 0)";
    const Machine two_cores = machine_from("host: {cores: 2}\ndevice: {on_host: true}");
    CHECK(predicted(bound(text + ", kernel: polynomial}"), two_cores, {.scheduler = "as-written"}) == Approx(2e3));
    // A synthetic kernel only sleeps.
    CHECK(predicted(bound(text + "}"), two_cores, {.scheduler = "as-written"}) == Approx(1e3));
}

TEST_CASE("on the host's own cores only a change of stream costs a hand-over") {
    const Machine machine = machine_from("device: {on_host: true}\nstreams: {hand_over: 10us}");
    const auto on_stream = [&](const std::string& stream) {
        return predicted(
            bound("ops: [{name: up, h2d: 1kB, stream: 0}, {time: 1us, after: [up], stream: " + stream + "}]"), machine,
            {.scheduler = "as-written"});
    };
    CHECK(on_stream("0") == Approx(2));
    CHECK(on_stream("1") == Approx(12));
}

TEST_CASE("a kernel on mapped memory and a copy share the link") {
    const Workload workload = bound(R"(
buffers: [{name: x, size: 1MB, memory: mapped}]
ops: [{time: 1us, reads: [x], stream: 0}, {h2d: 1MB, stream: 1}])");
    CHECK(predicted(workload, textbook_machine(), {.scheduler = "as-written"}) == Approx(2e3));
}

TEST_CASE("the host's figures are refused on a device, and a device's on the host") {
    CHECK_THROWS_WITH(machine_from("host: {peer_bandwidth: 1GB/s}"), contains("m.yaml:1:24") && contains("no peers"));
    CHECK_THROWS_WITH(machine_from("device: {cores: 4}"), contains("m.yaml:1:17") && contains("move it to 'host'"));
}

TEST_CASE("an op's flops, traffic and precision are priced from the machine's rates") {
    const Machine machine = machine_from(
        "device: {fp32: 1TFLOP/s, fp64: 0.5TFLOP/s, tf32: 4TFLOP/s, fp16: 8TFLOP/s, memory_bandwidth: 1GB/s}");
    CHECK(first_cost("ops: [{flops: 8e9}]", machine).time == Approx(8e3));
    CHECK(first_cost("ops: [{flops: 8e9, precision: fp64}]", machine).time == Approx(16e3));
    CHECK(first_cost("ops: [{flops: 8e9, precision: fp16}]", machine).time == Approx(1e3));
    CHECK(first_cost("ops: [{flops: 8e9, precision: bf16}]", machine).time == Approx(2e3)); // it has no such rate
    CHECK(first_cost("ops: [{flops: 8e9, traffic: 10MB}]", machine).time == Approx(10e3));
    CHECK(first_cost("buffers: [{name: x, size: 3MB}]\nops: [{flops: 1, updates: [x]}]", machine).time == Approx(6e3));
    CHECK(first_cost("buffers: [{name: x, size: 4}]\nops: [{kernel: polynomial, flops: 8e9, updates: [x]}]", machine)
              .time == Approx(8e3));

    const std::string product = "ops: [{flops: 1e12, precision: bf16}]";
    CHECK(first_cost(product, load_machine("rtx3060")).time > 5 * first_cost(product, load_machine("rtx5090")).time);
    CHECK(first_cost(product, load_machine("rtx5090")).time > 3 * first_cost(product, load_machine("h100")).time);
}

TEST_CASE("flops that make no sense are refused at their place") {
    CHECK_THROWS_WITH(bound("ops: [{flops: 1e9, time: 1ms}]"), contains("w.yaml:1:26") && contains("one or the other"));
    CHECK_THROWS_WITH(bound("ops: [{flops: -1}]"), contains("w.yaml:1:15"));
    CHECK_THROWS_WITH(bound("ops: [{flops: 1, precision: bf61}]"), contains("bf16"));
    CHECK_THROWS_WITH(bound("ops: [{flops: 1, precision: fp8}]"), contains("choose from") && contains("bf16"));
    CHECK_THROWS_WITH(bound("ops: [{flops: 2TFLOP}]"), contains("w.yaml:1:15") && contains("as in 2e12"));
    CHECK_THROWS_WITH(bound("ops: [{time: 1ms, precision: bf16}]"), contains("needs 'flops'"));
    CHECK_THROWS_WITH(bound("ops: [{h2d: 1MB, flops: 1}]"), contains("does not apply"));
}

constexpr const char* curves = R"(
kernel_curves:
  card: {memory_bandwidth: 1000GB/s}
  kernels:
    saxpy fp32:
      1MB: {time: 10us, peak: 3us, share: 0.3, calls: 2, graph_time: 8us, mapped: 2, mapped_share: 0.5}
      100MB: {time: 300us, peak: 300us, calls: 2, mapped: 2}
)";

TEST_CASE("a built-in kernel that was never timed is priced from its curve") {
    const Machine machine =
        machine_from(std::string("device: {memory_bandwidth: 1000GB/s, concurrent_kernels: true}") + curves);
    const Cost small = first_cost(saxpy_of("1MB"), machine);
    CHECK(small.time == Approx(10));
    CHECK(small.share == Approx(0.3));
    CHECK(small.calls == Approx(2));
    CHECK(small.source == CostSource::estimate);
    CHECK(first_cost(saxpy_of("1MB"), machine, Launch::graph).time == Approx(8));
    CHECK(first_cost(saxpy_of("1kB"), machine).time == Approx(10));
    CHECK(first_cost(saxpy_of("10MB"), machine).time == Approx(std::sqrt(10 * 300.0)));
    CHECK(first_cost(saxpy_of("1GB"), machine).time == Approx(3000));
    CHECK(first_cost(saxpy_of("1MB", "mapped"), machine).time == Approx(2 * 2e3));

    const Machine again = machine_from(machine_to_yaml(machine));
    CHECK(machine_to_yaml(again) == machine_to_yaml(machine));
    CHECK(first_cost(saxpy_of("1MB", "mapped"), again).share == Approx(0.5));
}

TEST_CASE("on another card a curve keeps its latency and scales its throughput") {
    const Machine slower = machine_from(std::string("device: {memory_bandwidth: 500GB/s}") + curves);
    CHECK(first_cost(saxpy_of("1MB"), slower).time == Approx(7 + 2 * 3));
    CHECK(first_cost(saxpy_of("100MB"), slower).time == Approx(600));
}

TEST_CASE("a kernel that latency binds gains nothing from a faster card, and loses only its arithmetic on a slower") {
    const auto time_of = [](const std::string& kernel, const std::string& size, const char* machine) {
        return first_cost("buffers: [{name: x, size: " + size + "}]\nops: [{kernel: " + kernel + ", updates: [x]}]",
                          load_machine(machine))
            .time;
    };
    CHECK(time_of("polynomial", "1MiB", "mi300x") >= 0.95 * time_of("polynomial", "2KiB", "mi300x"));
    CHECK(time_of("potrf", "8 * 4096 * 4096", "mi300x") > time_of("potrf", "8 * 3072 * 3072", "mi300x"));
    const Micros arithmetic = std::pow(8192.0, 3) / 3 / load_machine("t4").devices[first_device].fp64_flops;
    CHECK(time_of("potrf", "8 * 8192 * 8192", "t4") == Approx(2 * arithmetic).epsilon(0.05));
}

TEST_CASE("an op that gives its flops can be placed on the host's cores") {
    const Machine machine = machine_from("host: {fp32: 1TFLOP/s}\ndevice: {fp32: 10TFLOP/s}");
    CHECK(predicted(bound("ops: [{flops: 1e9}]"), machine, {.scheduler = "heft"}) == Approx(100));
    CHECK(predicted(bound("ops: [{flops: 1e9}]"), machine, {.scheduler = "heft:gpu=0"}) == Approx(1000));
}

TEST_CASE("every shipped card has a curve of every built-in kernel, though only the H200 has measured linear") {
    for (const std::string& name : shipped_machines()) {
        if (name == "ideal") continue;
        const auto shipped = load_machine(name).kernel_curves;
        REQUIRE(shipped != nullptr);
        for (const auto& [kernel, code] : builtin_kernels()) {
            INFO(name << " " << kernel);
            const bool has_curve =
                shipped->points.contains(kernel + " fp32") || shipped->points.contains(kernel + " fp64");
            CHECK(has_curve == (kernel != "linear" || name == "h200"));
        }
    }
}

TEST_CASE("a profile that changes a measured base is derived, unless it says otherwise") {
    const auto origin_of = [](const std::string& text) { return machine_from(text).provenance.origin; };
    CHECK(origin_of("base: h100\nuploads: {bandwidth: 380GB/s}") == Origin::derived);
    CHECK(origin_of("base: h100\nname: mine") == Origin::measured);
    CHECK(origin_of("base: h100\ndevices: 2\nprovenance: {origin: measured}") == Origin::measured);
    CHECK(origin_of("base: a100\ndevices: 2") == Origin::data_sheet);
    CHECK(origin_of(machine_to_yaml(machine_from("base: h100\ndevices: 2"))) == Origin::derived);
}

TEST_CASE("a prediction's range grows with the spread of the figures that it rests on, and with guesswork") {
    const Workload upload = bound("ops: [{h2d: 256MiB}]");
    const auto width_on = [&](const Machine& machine) {
        const Schedule planned = schedule(upload, machine);
        CHECK(planned.range.low <= planned.predicted.makespan);
        CHECK(planned.range.high >= planned.predicted.makespan);
        return (planned.range.high - planned.range.low) / planned.predicted.makespan;
    };
    const auto with_spread = [](const std::string& figure, double spread) {
        Machine machine = load_machine("h100");
        machine.provenance.spread = {{figure, spread}};
        return machine;
    };
    const double steady = width_on(with_spread("uploads.bandwidth", 0));
    CHECK(steady > 0);
    CHECK(width_on(with_spread("uploads.bandwidth", 0.2)) > 3 * steady);
    CHECK(width_on(with_spread("downloads.bandwidth", 0.2)) == Approx(steady));
    CHECK(width_on(load_machine("a100")) > 3 * steady);
    CHECK(width_on(textbook_machine()) == 0);
}

TEST_CASE("a kernel that is only estimated has a wider range than one that was timed") {
    const Workload workload = bound(R"(
buffers: [{name: x, size: 64MiB, starts: gpu0, ends: gpu0}]
ops: [{kernel: polynomial, updates: [x]}])");
    Machine machine = load_machine("h100");
    const Schedule estimated = schedule(workload, machine);
    const Op& op = workload.ops.front();
    const Cost cost = op_cost(workload, op, machine, first_device);
    machine.kernel_timings[kernel_signature(workload, op)] = {cost.time, cost.share, cost.calls};
    const Schedule timed = schedule(workload, machine);
    CHECK(timed.predicted.makespan == Approx(estimated.predicted.makespan));
    CHECK(estimated.range.high - estimated.range.low > 2 * (timed.range.high - timed.range.low));
}

} // namespace
} // namespace dovetail::test
