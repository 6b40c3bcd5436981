// A new priority heuristic beside the shipped ones, and then running an application's tasks.

#include <dovetail/dovetail.hpp>

#include <iostream>

using namespace dovetail;

/// HEFT's ranks, with a bonus for an op that many others wait for.
Arrangement most_awaited(const Problem& problem, const PolicyOptions& options) {
    Priorities priorities = upward_ranks(problem, mean_transfer_times(problem));
    for (const OpId op : priorities.ids())
        for (const Edge& edge : problem.dependencies().into(op))
            priorities[edge.from] += options.number("bonus", 0.1) * problem.mean_time(op);
    return list_schedule(problem, priorities);
}

int main(int argc, char** argv) try {
    const Policy policy{"most-awaited", "heft, favouring ops that many wait for", most_awaited, {"bonus"}};

    const WorkloadFile file = load_workload("heft-paper");
    for (const char* scheduler : {"heft", "most-awaited", "most-awaited:bonus=2", "auto"}) {
        const Schedule planned =
            schedule(file.workload, file.machine.value_or(Machine{}), {.scheduler = scheduler, .policies = {policy}});
        std::cout << scheduler << ": " << format_time(planned.predicted.makespan) << '\n';
    }

    std::vector<int> counts(4096);
    Graph graph;
    const auto all = graph.buffer("counts", counts);
    for (std::size_t part = 1; part <= 4; ++part)
        graph.task("count", {all.slice(0, part * 1024).update()}, [](const Task& task) {
            int* data = task.data<int>(0);
            task.for_each(task.views[0].size / sizeof(int), [=] DOVETAIL_ANY_DEVICE(std::size_t i) { ++data[i]; });
        });
    graph
        .plan({.backend = argc > 1 ? argv[1] : "auto", .schedule = {.scheduler = "most-awaited", .policies = {policy}}})
        .run();
    std::cout << "counts from " << counts.front() << " down to " << counts.back() << '\n';
    return counts.front() == 4 && counts.back() == 1 ? 0 : 1;
} catch (const Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
