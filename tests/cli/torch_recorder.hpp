#pragma once

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <string>

namespace dovetail::test {

/// Plays a PyTorch program on a GPU with one engine of each kind, and gives the trace that its profiler would.
class TorchRecorder {
public:
    static constexpr double pinned_rate = 50'000, pageable_rate = 10'000; ///< bytes a microsecond

    void work(double time) { host_ += time; }

    void kernel(double time, int stream = 7) {
        issue("aten::mm", "cudaLaunchKernel", {{"cat", "kernel"}, {"name", "gemm"}}, time, stream);
    }

    void copy(bool is_upload, double bytes, bool is_pageable = false, int stream = 7) {
        const std::string host = is_pageable ? "Pageable" : "Pinned";
        const std::string name =
            is_upload ? "Memcpy HtoD (" + host + " -> Device)" : "Memcpy DtoH (Device -> " + host + ")";
        issue("aten::to", "cudaMemcpyAsync", {{"cat", "gpu_memcpy"}, {"name", name}, {"args", {{"bytes", bytes}}}},
              bytes / (is_pageable ? pageable_rate : pinned_rate), stream);
        if (is_pageable) host_ = streams_[stream];
    }

    void wait(int stream, int awaited) {
        call("cudaStreamWaitEvent", 2);
        streams_[stream] = std::max(streams_[stream], streams_[awaited]);
    }

    void sync() {
        double end = host_;
        for (const auto& [stream, time] : streams_) end = std::max(end, time);
        call("cudaDeviceSynchronize", end + 3 - host_);
    }

    /// With all of it inside one Python function.
    std::string trace(const std::string& function = "/home/someone/model.py(12): step") {
        sync();
        add({{"cat", "python_function"}, {"name", function}}, 0, host_);
        return nlohmann::json{{"traceEvents", events_}}.dump();
    }

private:
    void add(nlohmann::json event, double start, double time) {
        event.update({{"ph", "X"}, {"pid", 1}, {"tid", 1}, {"ts", start}, {"dur", time}});
        events_.push_back(std::move(event));
    }

    void call(const std::string& name, double time) {
        add({{"cat", "cuda_runtime"}, {"name", name}, {"args", {{"correlation", ++calls_}}}}, host_, time);
        host_ += time;
    }

    void issue(const std::string& torch_operator, const std::string& function, nlohmann::json op, double time,
               int stream) {
        add({{"cat", "cpu_op"}, {"name", torch_operator}}, host_, 20);
        work(15);
        call(function, 5);
        double& engine = engines_[op["name"].get<std::string>().substr(0, 11)];
        const double start = std::max({host_, streams_[stream], engine}) + 1;
        engine = streams_[stream] = start + time;
        op["args"].update({{"device", 0}, {"stream", stream}, {"correlation", calls_}});
        add(std::move(op), start, time);
    }

    nlohmann::json events_ = nlohmann::json::array();
    double host_ = 0;
    int calls_ = 0;
    std::map<int, double> streams_;
    std::map<std::string, double> engines_;
};

} // namespace dovetail::test
