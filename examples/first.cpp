// Squares a vector. Give "cpu" or "cuda" to choose where.

#include <dovetail/dovetail.hpp>

#include <iostream>

int main(int argc, char** argv) try {
    std::vector<float> values(1 << 20, 3);
    dovetail::Graph graph;
    const auto x = graph.buffer("x", values);
    graph.task("square", {x.update()}, [](const dovetail::Task& task) {
        auto* data = task.data<float>(0);
        task.for_each(1 << 20, [=] DOVETAIL_ANY_DEVICE(std::size_t i) { data[i] *= data[i]; });
    });
    graph.plan({.backend = argc > 1 ? argv[1] : "auto"}).run();
    std::cout << "3 squared is " << values.back() << '\n';
    return values.back() == 9 ? 0 : 1;
} catch (const dovetail::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
