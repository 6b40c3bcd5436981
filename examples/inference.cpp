// A stream of batches through layers whose weights do not fit the device together, multiplied with cuBLAS.
// Give "cpu" or "cuda" to choose where.

#include <dovetail/dovetail.hpp>

#if HAS_CUBLAS
#include <cublas_v2.h>
#endif

#include <array>
#include <chrono>
#include <cmath>
#include <iostream>

namespace {

constexpr int layers = 12, width = 1024, batch = 8, batches = 6;
constexpr std::size_t activations = std::size_t{width} * batch;

/// out = weights * in, with all three stored column by column.
void multiply_on_cpu(const float* weights, const float* in, float* out) {
    std::fill_n(out, width * batch, 0.0F);
    for (int column = 0; column < batch; ++column)
        for (int k = 0; k < width; ++k)
            for (int row = 0; row < width; ++row)
                out[column * width + row] += weights[k * width + row] * in[column * width + k];
}

class Layer {
public:
    void operator()(const dovetail::Task& task) const {
        const float *weights = task.data<float>(0), *in = task.data<float>(1);
        if (!task.on_gpu()) return multiply_on_cpu(weights, in, task.data<float>(2));
#if HAS_CUBLAS
        // A handle for each stream, because its workspace serves one stream at a time.
        std::shared_ptr<cublasContext>& handle = (*handles_)[task.stream];
        if (!handle) {
            cublasHandle_t made = nullptr;
            check(cublasCreate(&made));
            handle.reset(made, cublasDestroy);
            check(cublasSetStream(made, task.stream));
        }
        const float one = 1, zero = 0;
        check(cublasSgemm(handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, width, batch, width, &one, weights, width, in, width,
                          &zero, task.data<float>(2), width));
#endif
    }

#if HAS_CUBLAS
private:
    static void check(cublasStatus_t status) {
        if (status != CUBLAS_STATUS_SUCCESS) throw dovetail::DeviceError(cublasGetStatusString(status));
    }

    using Handles = std::map<cudaStream_t, std::shared_ptr<cublasContext>>;
    std::shared_ptr<Handles> handles_ = std::make_shared<Handles>();
#endif
};

/// The memory of one batch in flight.
struct Slot {
    std::vector<float> input = std::vector<float>(activations);
    std::vector<float> output = std::vector<float>(activations);
    dovetail::Run run;
};

/// What the layers make of an input of ones.
std::vector<float> answer_to_ones(const std::vector<std::vector<float>>& weights) {
    std::vector<float> values(activations, 1), next(activations);
    for (const std::vector<float>& layer : weights) {
        multiply_on_cpu(layer.data(), values.data(), next.data());
        values.swap(next);
    }
    return values;
}

} // namespace

int main(int argc, char** argv) try {
    std::vector<std::vector<float>> weights(layers, std::vector<float>(std::size_t{width} * width));
    for (int layer = 0; layer < layers; ++layer)
        for (std::size_t at = 0; at < weights[layer].size(); ++at)
            weights[layer][at] = static_cast<float>((at * (layer + 2) + at / width) % 13) / (6 * width);
    std::array<Slot, 3> slots;

    dovetail::Graph graph;
    const Layer multiply;
    const auto input = graph.buffer("input", slots[0].input), output = graph.buffer("output", slots[0].output);
    dovetail::Data<float> in = input;
    for (int layer = 0; layer < layers; ++layer) {
        const std::string number = std::to_string(layer);
        const auto out = layer + 1 < layers ? graph.temporary<float>("x" + number, activations) : output;
        graph.task("layer", {graph.constant("w" + number, weights[layer]).read(), in.read(), out.write()}, multiply);
        in = out;
    }
    dovetail::Program program =
        graph.plan({.backend = argc > 1 ? argv[1] : "auto",
                    .schedule = {.memory_limit = 17 * dovetail::MiB, .iterations = 100, .overlap_iterations = true}});

    const std::vector<float> unit = answer_to_ones(weights);
    bool right = true;
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t number = 0; number < batches + slots.size(); ++number) {
        Slot& slot = slots[number % slots.size()];
        if (number >= slots.size()) {
            slot.run.wait();
            right &= std::ranges::equal(slot.output, unit, [scale = slot.input[0]](float got, float of_one) {
                return std::abs(got - scale * of_one) <= 1e-3F * std::abs(scale * of_one);
            });
        }
        if (number >= batches) continue;
        std::ranges::fill(slot.input, static_cast<float>(number + 1));
        program.rebind(input, slot.input);
        program.rebind(output, slot.output);
        slot.run = program.submit();
    }
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;

    const dovetail::Schedule& schedule = program.schedule();
    std::cout << "48 MiB of weights in " << dovetail::format_size(peak_device_bytes(*schedule.workload, schedule.plan))
              << " on the " << program.backend() << " back end: " << dovetail::format_time(time.count() / batches)
              << " a batch, " << (right ? "right" : "WRONG") << '\n';
    return right ? 0 : 1;
} catch (const dovetail::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
