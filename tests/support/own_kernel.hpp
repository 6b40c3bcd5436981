#pragma once

#include "catch.hpp"
#include "shell.hpp"

#include <numeric>

namespace dovetail::test {

/// Runs a workload whose kernel `scale` has this code and should triple 4,096 floats, and checks the saved result.
inline Outcome run_tripling(const Shell& shell, const std::string& backend, const std::string& code,
                            const std::string& parameters = "[updates, {float32: factor}, {int32: bytes / 4}]") {
    std::vector<float> values(4096);
    std::iota(values.begin(), values.end(), 0.0F);
    const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
    shell.write("x.bin", bytes);
    shell.write("own.yaml",
                "machine: h100\nkernels:\n  - name: scale\n    " + code + "\n    parameters: " + parameters + R"(
    grid: ceil(bytes / 4 / 128)
    block: 128
buffers: [{name: x, size: 16KiB, load: x.bin, save: y.bin}]
ops: [{name: triple, kernel: scale, time: 5us, updates: x, args: {factor: 3}, divisible: 4KiB}])");
    Outcome outcome = shell.run("rm -f y.bin; dovetail run own.yaml -s auto:chunks=2 --backend " + backend);
    for (float& value : values) value *= 3;
    if (outcome.status == 0) CHECK((shell.read("y.bin") == bytes));
    return outcome;
}

} // namespace dovetail::test
