// Launches its own layers, whose weights do not fit, and leaves the copies to a Stepper. Give "cpu" or "cuda".

#include <dovetail/dovetail.hpp>

#include <iostream>

namespace {

constexpr std::size_t width = 1 << 18, depth = 12;

/// Stands for any kernel or library call on `task.stream`.
void add_weights(const dovetail::Task& task) {
    auto* x = task.data<float>(0);
    const auto* weights = task.data<const float>(1);
    task.for_each(width, [=] DOVETAIL_ANY_DEVICE(std::size_t i) { x[i] += weights[i]; });
}

} // namespace

int main(int argc, char** argv) try {
    std::vector<float> values(width, 0);
    const std::vector weights(depth, std::vector<float>(width, 1));
    dovetail::Graph graph;
    const auto x = graph.buffer("x", values);
    std::vector<dovetail::OpId> layers;
    layers.reserve(depth);
    for (const std::vector<float>& weight : weights)
        layers.push_back(
            graph.declare("layer", {x.update(), graph.constant("w" + std::to_string(layers.size()), weight).read()}));

    dovetail::Stepper stepper(graph, {.backend = argc > 1 ? argv[1] : "auto",
                                      .schedule = {.memory_limit = 8 * dovetail::MiB, .iterations = 100}});
    for (int pass = 0; pass < 4; ++pass) {
        const bool timed = pass == 1; // the first has loaded the kernel
        stepper.begin(nullptr, {.timed = timed});
        for (const dovetail::OpId layer : layers) {
            add_weights(stepper.acquire(layer));
            stepper.release(layer);
        }
        std::cout << "pass " << pass << " uploads " << dovetail::format_size(stepper.end().uploaded) << '\n';
        if (timed) stepper.replan();
    }
    stepper.wait();
    return values.back() == 4 * depth ? 0 : 1;
} catch (const dovetail::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
