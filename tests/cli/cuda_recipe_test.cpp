#include "support/catch.hpp"
#include "support/mock_cuda/mixing.hpp"
#include "support/random_workload.hpp"
#include "support/schedulers.hpp"
#include "support/shell.hpp"

#include <dovetail/report/recipe/recipe.hpp>
#include <dovetail/workloads/load.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace dovetail::test {
namespace {

struct RecipeCase {
    Machine machine;
    Schedule schedule;
    std::size_t iterations = 1;
};

std::size_t count_accesses(const Op& op, AccessMode mode) {
    return static_cast<std::size_t>(std::ranges::count(op.accesses, mode, &Access::mode));
}

RecipeCase recipe_case(Workload workload, const Machine& machine, ScheduleOptions options) {
    workload.name = "tested";
    for (Op& op : workload.ops)
        if (op.kind == OpKind::kernel || op.kind == OpKind::host)
            op.args = {{"reads", static_cast<double>(count_accesses(op, AccessMode::read))},
                       {"writes", static_cast<double>(count_accesses(op, AccessMode::write))}};
    // The program runs a few iterations of a plan for many.
    const std::size_t iterations = options.iterations > 1 ? 6 : 1;
    options.overlap_iterations = options.iterations > 1 && options.launch == Launch::streams;
    RecipeCase made{machine, schedule(workload, machine, options), iterations};
    REQUIRE(made.schedule.findings.empty());
    return made;
}

/// Every kind of op and of memory, on one device, and in turn: tight memory, repetition, a graph.
RecipeCase random_recipe_case(std::uint64_t seed) {
    Machine machine = random_machine(seed, 1);
    machine.devices[first_device].alignment = std::max<Bytes>(1, machine.devices[first_device].alignment);
    Workload workload = with_variety(random_workload(seed, machine, 40), seed, false);
    const bool repeats = seed % 3 == 0;
    for (Op& op : workload.ops) {
        if (op.kind == OpKind::kernel) op.device = machine.devices[first_device].name;
        op.divisible = 0;
    }
    for (Buffer& buffer : workload.buffers) {
        if (repeats && !buffer.starts.empty()) buffer.ends = buffer.starts;
        buffer.changes = buffer.changes && buffer.starts == "host";
    }
    const Bytes limit = seed % 2 == 0 ? smallest_limit(workload, machine) * 5 / 4 : unlimited_memory;
    return recipe_case(workload, machine,
                       {.scheduler = "auto:evaluations=20",
                        .launch = seed % 5 == 0 ? Launch::graph : Launch::streams,
                        .memory_limit = limit,
                        .iterations = repeats ? 100U : 1U});
}

Workload tiled_product() {
    return parse_workload(R"(
buffers: [{name: A, size: 4096}, {name: B, size: 4096}, {name: C, size: 4096}]
ops:
  - for: {i: 0..1, j: 0..1, k: 0..1}
    do:
      - name: product$i$j$k
        time: 20us
        reads:
          - {buffer: A, offset: i * 2048 + k * 32, size: 32, rows: 32, pitch: 64}
          - {buffer: B, offset: k * 2048 + j * 32, size: 32, rows: 32, pitch: 64}
        updates: [{buffer: C, offset: i * 2048 + j * 32, size: 32, rows: 32, pitch: 64}])",
                          "product.yaml")
        .workload;
}

/// Every iteration leaves its mark in `sum`.
Workload streamed_layers() {
    return parse_workload(R"(
buffers:
  - {name: x, size: 1024, changes: true}
  - {name: sum, size: 256}
  - {for: {i: 1..8}, do: [{name: w$i, size: 1024}]}
ops:
  - {for: {i: 1..8}, do: [{name: layer$i, time: 5us, reads: [w$i], updates: [x]}]}
  - {name: add, time: 5us, reads: [x], updates: [sum]})",
                          "layers.yaml")
        .workload;
}

Workload with_hostile_names(Workload workload) {
    const std::vector<std::string> names{"a\n#error b", "ends in \\", "*/ /*", "trigraph ?\?/", "int",
                                         "a.b",         "a_b",        "a_b_2", "\"%s{}@STEPS@", "\xFF\xE2\x80\xAE\r7"};
    for (const BufferId id : workload.buffers.ids()) workload.buffers[id].name = names.at(index(id));
    for (const OpId id : workload.ops.ids()) workload.ops[id].name = names.at(index(id));
    return workload;
}

std::vector<RecipeCase> recipe_cases() {
    const Machine h100 = load_machine("h100");
    const Workload hand_written = load_workload("hand-written", {{"chunks", "3"}, {"chunk", "512"}}).workload;
    std::vector<RecipeCase> cases{
        recipe_case(tiled_product(), h100, {.scheduler = "three-streams", .memory_limit = 4096}),
        recipe_case(tiled_product(), h100,
                    {.scheduler = "three-streams", .launch = Launch::graph, .memory_limit = 4096}),
        recipe_case(with_hostile_names(streamed_layers()), h100, {.memory_limit = 6000, .iterations = 100}),
        recipe_case(streamed_layers(), load_machine("ideal"), {.iterations = 100}),
        recipe_case(hand_written, h100, {.scheduler = "as-written"})};
    const std::uint64_t count = std::min<std::uint64_t>(seeds(12), 120); // they all go into one compilation
    for (std::uint64_t seed = 1; seed <= count; ++seed) cases.push_back(random_recipe_case(seed));
    return cases;
}

/// What the ops leave in the buffers if they run one by one.
class SequentialValues {
public:
    SequentialValues(const Workload& workload, std::size_t iterations) : workload_(workload) {
        for (const Buffer& buffer : workload.buffers) {
            values_.add(mixing::input(buffer.name, buffer.size, 0));
            has_value_.add(std::vector<bool>(buffer.size, !buffer.starts.empty()));
        }
        for (std::size_t at = 0; at < iterations; ++at) {
            for (const BufferId id : workload.buffers.ids())
                if (const Buffer& buffer = workload.buffers[id]; buffer.changes)
                    values_[id] = mixing::input(buffer.name, buffer.size, at);
            for (const Op& op : workload.ops) apply(op);
        }
    }

    /// Takes a line of the application's. A buffer that it does not name was never touched.
    bool match(const std::string& line) const {
        std::map<std::string, std::string> printed;
        std::istringstream words(line);
        for (std::string name; words >> name;)
            if (!(words >> printed[name])) return false;
        for (const BufferId id : workload_.buffers.ids()) {
            const Buffer& buffer = workload_.buffers[id];
            const auto found = printed.find(mixing::hex(buffer.name));
            if (buffer.ends.empty() || (found == printed.end() && !is_written(id))) continue;
            if (found == printed.end()) return false;
            const std::string expected = mixing::hex(values_[id]);
            for (Bytes at = 0; at < buffer.size; ++at)
                if (has_value_[id][at] && expected.compare(1 + 2 * at, 2, found->second, 1 + 2 * at, 2) != 0)
                    return false;
        }
        return true;
    }

private:
    bool is_written(BufferId id) const {
        return std::ranges::any_of(workload_.ops, [&](const Op& op) {
            return std::ranges::any_of(
                op.accesses, [&](const Access& access) { return access.buffer == id && writes(access.mode); });
        });
    }

    void apply(const Op& op) {
        std::vector<mixing::Rows> operands;
        for (const auto& [buffer, region, mode] : op.accesses) {
            operands.push_back({values_[buffer].data() + region.offset, region.size, region.rows, region.pitch});
            std::vector<bool>& has_value = has_value_[buffer];
            if (writes(mode)) for_each_byte(region, [&](Bytes at) { has_value[at] = true; });
        }
        if (op.kind == OpKind::kernel || op.kind == OpKind::host)
            mixing::kernel(op.name, operands, count_accesses(op, AccessMode::read),
                           count_accesses(op, AccessMode::write));
        if (operands.empty() || (op.kind != OpKind::memset && op.kind != OpKind::d2d)) return;
        const mixing::Rows &from = operands.front(), &to = operands.back();
        for (std::size_t row = 0; row < to.rows; ++row)
            if (op.kind == OpKind::d2d)
                std::copy_n(from.data + row * from.pitch, to.size, to.data + row * to.pitch);
            else
                std::fill_n(to.data + row * to.pitch, to.size,
                            static_cast<char>(static_cast<int>(op.argument("value", 0))));
    }

    const Workload& workload_;
    IdVector<BufferId, std::string> values_;
    IdVector<BufferId, std::vector<bool>> has_value_;
};

constexpr unsigned orders_tried = 40;

/// One program for all cases, since compiling takes longer than anything else. It takes a case's number and `how`.
void build_application(const Shell& shell, const std::vector<RecipeCase>& cases) {
    std::string source = "#include <application.hpp>\n#include <array>\n", choices;
    for (std::size_t at = 0; at < cases.size(); ++at) {
        shell.write(fmt::format("{}.cu", at), recipe_to_cuda(cases[at].machine, cases[at].schedule).code);
        source += fmt::format("namespace case{0} {{\n#include \"{0}.cu\"\n}}\n", at);
        choices += fmt::format("if (std::atoi(words[1]) == {0}) {{ using namespace case{0}::recipe_tested;\n"
                               "application::run(application::recipe<State, Buffers, Kernels>(host_buffers), {1}, "
                               "seed, words[2]); }}\n",
                               at, cases[at].iterations);
    }
    shell.write("main.cpp",
                fmt::format("{}int main(int, char** words) {{\nfor (unsigned seed = 0; seed < {}; ++seed) {{\n{}}}}}",
                            source, orders_tried, choices));
    REQUIRE(shell
                .run("${CXX:-c++} -std=c++17 -trigraphs -Wall -Wextra -Wshadow -Werror -I '" DOVETAIL_TEST_DATA
                     "/../support/mock_cuda' main.cpp -o application")
                .status == 0);
}

std::vector<std::string> application_lines(const Shell& shell, std::size_t which, std::string_view how) {
    const Outcome outcome = shell.run(fmt::format("./application {} {}", which, how));
    REQUIRE(outcome.status == 0);
    std::vector<std::string> lines;
    std::istringstream text(outcome.out);
    for (std::string line; std::getline(text, line);) lines.push_back(line);
    REQUIRE(lines.size() == orders_tried);
    return lines;
}

TEST_CASE("generated CUDA code gives the sequential result in every order that its streams and events allow") {
    const std::vector<RecipeCase> cases = recipe_cases();
    const Plan &evicting = cases[0].schedule.plan, &overlapping = cases[2].schedule.plan;
    REQUIRE(evicting.copied(OpKind::h2d) > 3 * Bytes{4096});
    REQUIRE((overlapping.overlaps && !overlapping.carried_waits.empty()));

    const Shell shell;
    build_application(shell, cases);
    for (std::size_t at = 0; at < cases.size(); ++at) {
        INFO("case " << at);
        const SequentialValues expected(*cases[at].schedule.workload, cases[at].iterations);
        const auto is_right = [&](const std::string& line) { return expected.match(line); };
        CHECK(std::ranges::all_of(application_lines(shell, at, "faithful"), is_right));
        if (at > 2) continue;
        // The mock does notice missing waits, and a call that fails is reported and leaves nothing behind.
        CHECK_FALSE(std::ranges::all_of(application_lines(shell, at, "deaf"), is_right));
        CHECK(application_lines(shell, at, "failing") == std::vector<std::string>(orders_tried, "failed"));
    }
}

} // namespace
} // namespace dovetail::test
