#pragma once

#include "importing.hpp"
#include "same_workload.hpp"
#include "support/scratch.hpp"

#include <fmt/format.h>

namespace dovetail::test {

/// Writes a trace as PyTorch does. A GPU op belongs to the call before it.
class MadeTrace {
public:
    explicit MadeTrace(std::string gpu = "NVIDIA H100") : gpu_(std::move(gpu)) {}

    MadeTrace& call(std::string_view name, Micros start, Micros length, int thread = 1) {
        return event("cuda_runtime", name, start, length, thread, fmt::format(R"("correlation": {})", ++calls_));
    }
    MadeTrace& kernel(Micros start, Micros length, int stream = 7, int device = 0) {
        return event("kernel", "k", start, length, stream,
                     fmt::format(R"("correlation": {}, "device": {})", calls_, device));
    }
    MadeTrace& upload(std::string_view memory, Bytes bytes, Micros start, Micros length, int stream = 7,
                      int device = 0) {
        return event("gpu_memcpy", fmt::format("Memcpy HtoD ({} -> Device)", memory), start, length, stream,
                     fmt::format(R"("correlation": {}, "device": {}, "bytes": {})", calls_, device, bytes));
    }
    /// Nothing is escaped.
    MadeTrace& event(std::string_view category, std::string_view name, Micros start, Micros length, int thread,
                     std::string_view args) {
        events_.push_back(fmt::format(
            R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": 0, "tid": {}, "ts": {}, "dur": {}, "args": {{{}}}}})",
            category, name, thread, start, length, args));
        return *this;
    }

    std::string text() const {
        return fmt::format(R"({{"deviceProperties": [{{"id": 0, "name": "{}"}}], "traceEvents": [{}]}})", gpu_,
                           boost::join(events_, ",\n"));
    }
    /// Also checks that the import reads back from its text.
    WorkloadFile load(const Settings& settings = {}) const {
        const Scratch scratch;
        const std::string path = scratch.write("t.json", text());
        WorkloadFile file = load_workload(path, settings);
        check_same(file, parse_workload(import_file("torch", path).to_yaml(), path, settings));
        return file;
    }
    Micros replay(const Settings& settings = {}) const { return makespan(load(settings), "as-written"); }
    std::string assumptions() const { return boost::join(load().assumptions, "\n"); }

private:
    std::string gpu_;
    std::vector<std::string> events_;
    int calls_ = 0;
};

} // namespace dovetail::test
