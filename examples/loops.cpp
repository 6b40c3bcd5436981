// Runs 16 MiB of layers in 6 MiB of device memory. Give "cpu" or "cuda" to choose where.

#include <dovetail/dovetail.hpp>

#include <iostream>

constexpr std::size_t n = 512;

void layer(const dovetail::Task& task) {
    const auto* weights = task.data<const float>(0);
    const auto* in = task.data<const float>(1);
    auto* out = task.data<float>(2);
    task.for_each(n, [=] DOVETAIL_ANY_DEVICE(std::size_t row) {
        float sum = 0;
        for (std::size_t k = 0; k < n; ++k) sum += weights[row * n + k] * in[k];
        out[row] = sum;
    });
}

int main(int argc, char** argv) try {
    const std::vector weights(16, std::vector<float>(n * n, 2.0F / n)); // each layer doubles the values
    std::vector<float> values(n, 1);

    dovetail::Graph graph;
    auto x = graph.buffer("x", values);
    auto y = graph.temporary<float>("y", n);
    for (std::size_t i = 0; i < weights.size(); ++i) {
        const auto w = graph.constant("w" + std::to_string(i), weights[i]);
        graph.task("layer", {w.read(), x.read(), y.write()}, layer);
        std::swap(x, y); // after an even number of layers, the result is in `values`
    }

    dovetail::Program program = graph.plan(
        {.backend = argc > 1 ? argv[1] : "auto", .schedule = {.memory_limit = 6 * dovetail::MiB, .iterations = 100}});
    const double measured = program.run();
    std::cout << "result " << values[0] << ", predicted " << program.schedule().time() << " us, first run " << measured
              << " us\n";
    return values[0] == 65536 ? 0 : 1;
} catch (const dovetail::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
