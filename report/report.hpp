#pragma once

#include <dovetail/model/measurement.hpp>
#include <dovetail/model/schedule.hpp>
#include <dovetail/model/verdict.hpp>

#include <optional>
#include <string>
#include <vector>

namespace dovetail {

enum class MachineSource : std::uint8_t {
    option,     ///< given with -m, or by the application
    workload,   ///< named or held by the workload's file
    cache,      ///< this computer's profile
    calibrated, ///< the same, made just now
    fallback,   ///< the default, for want of all those
};

/// What the plans ran on.
struct Hardware {
    std::string backend;
    std::string device;
    std::string driver;
    int hardware_queues = 0;
};

/// What came of one scheduler under one memory limit.
struct Result {
    std::string scheduler; ///< with its options
    Bytes memory_limit = unlimited_memory;
    std::optional<HostMemory> host_memory; ///< if all host buffers were made of this kind, to compare kinds
    std::string refusal;                   ///< why there is no schedule, if there is none
    Schedule schedule;
    std::optional<Measurement> measurement;

    /// Whether it has a verified plan.
    bool sound() const { return refusal.empty() && schedule.findings.empty(); }
    /// Whether that plan also gave the right data, if it ran.
    bool ranked() const { return sound() && (!measurement || measurement->verified()); }
    /// Whether it has a race or gave wrong data.
    bool found_fault() const;
    /// Whether it has a timeline, which a plan with a race has and a malformed one has not.
    bool predicted() const;
    /// Per iteration: the measured time if it ran, else the predicted one.
    Micros time() const { return measurement ? measurement->makespan.median : schedule.time(); }
    /// The times of single steps, if they were measured.
    const Trace* trace() const { return measurement && measurement->trace ? &*measurement->trace : nullptr; }
};

/// What a profiler saw of the program that the workload was imported from.
struct Recording {
    Schedule schedule;                    ///< the program as it was written
    Timeline timeline;                    ///< the recorded times of that schedule's steps
    std::vector<std::string> assumptions; ///< on which a gain over it rests
    bool is_on_other_machine = false;     ///< the user changed the machine, so the replay is meant to differ
};

/// All that a command found. Every output format is a function of this.
struct Report {
    std::string version;
    std::vector<std::string> arguments;
    std::string workload;
    Machine machine;
    MachineSource machine_source = MachineSource::option;
    std::optional<Hardware> hardware;
    std::uint64_t iterations = 1;

    bool comparison = false;
    bool shows_copy_loss = false; ///< whether the comparison is about where kernels run or how data moves
    /// Not empty. After rank(), the first is the best, and the one that a report describes in detail.
    std::vector<Result> results;
    std::optional<Verdict> verdict; ///< on the first result
    std::optional<Recording> recording;
    std::vector<std::string> saved;     ///< the files that buffers were saved to
    std::optional<Schedule> as_written; ///< of a hand-written schedule: its own streams and waits, with its races
};

/// A timeline to draw, with the schedule whose steps it times.
struct Track {
    std::string_view title; ///< "Recorded", "Predicted" or "Measured"
    const Schedule* schedule = nullptr;
    const Timeline* timeline = nullptr;

    bool is_prediction() const { return timeline == &schedule->predicted; }
};

/// Those that a result has, after the recording if it is the report's first result.
std::vector<Track> tracks_of(const Report& report, const Result& result);

/// The fastest first, then those with findings or wrong data, then the refusals.
void rank(std::vector<Result>& results);

/// Whether the results are for several memory limits.
bool is_sweep(const Report& report);

/// Over `serial` under the same memory limit, if both are ranked.
std::optional<double> speedup(const Report& report, const Result& result);

/// Whether it is another than the first result, and the model cannot tell the two apart.
bool is_too_close_to_best(const Report& report, const Result& result);

/// The part of the predicted time during which a copy runs and no kernel does.
double share_lost_to_copies(const Machine& machine, const Schedule& schedule);

/// `value` against `reference`: 0.02 if it is 2% more, and 0 if there is no reference.
double relative_change(double value, double reference);

/// Whether the step is a kernel that was priced from its flops and bytes and never timed.
bool is_estimate(const Machine& machine, const Schedule& schedule, StepId step);
std::size_t count_estimates(const Machine& machine, const Schedule& schedule);

/// The steps whose measured duration differs most from the predicted one, the worst first.
std::vector<StepId> most_mispredicted(const Timeline& predicted, const Timeline& measured, std::size_t count);

} // namespace dovetail
