#pragma once

#include "command.hpp"

#include <dovetail/model/units.hpp>
#include <dovetail/workloads/load.hpp>

// The options that several commands share.

namespace dovetail::cli {

inline constexpr Option workload_operand{"WORKLOAD", "", "a YAML file, or a name from 'dovetail list workloads'"};
inline constexpr Option machine_option{"-m,--machine", "MACHINE",
                                       "a name or a file; else the workload's own, this computer's profile, or h100"};
inline constexpr Option scheduler_option{"-s,--scheduler", "NAME", "with any options, as name:key=value,key=value"};
inline constexpr Option set_option{"--set", "KEY=VALUE", "give a parameter of the workload a value; may be repeated"};
inline constexpr Option memory_limit_option{"--memory-limit", "SIZE", "the most memory to use on each device"};
inline constexpr Option host_memory_limit_option{"--host-memory-limit", "SIZE",
                                                 "the most host memory for buffers, and for caching those on the disk"};
inline constexpr Option scratch_option{"--scratch", "FOLDER", "let temporaries spill to unnamed files there"};
inline constexpr Option iterations_option{"--iterations", "N", "plan for a workload that repeats N times"};
inline constexpr Option backend_option{
    "--backend", "NAME", "cuda, cuda-graph, cpu or opencl; with a GPU, the default is one of the first two"};
inline constexpr Option device_option{"--device", "N", "the GPU to use, from 0"};
inline constexpr Option timeout_option{"--timeout", "TIME",
                                       "give up on a run that takes longer; the default is 300s and 20 predictions"};
inline constexpr Option seed_option{"--seed", "N", "for the search and the random data; the default is 1"};
inline constexpr Option plan_option{"--plan", "FILE", "take a saved plan instead of planning"};
inline constexpr Option save_plan_option{"--save-plan", "FILE", "write the plan"};
inline constexpr Option json_option{"--json", "", "print one JSON object instead of tables"};
inline constexpr Option ops_option{"--ops", "", "list every op, however many there are"};
inline constexpr Option report_option{"--report", "FILE.html", "write a page with timelines that works offline"};
inline constexpr Option trace_option{"--trace", "FILE.json", "write a trace for Perfetto or chrome://tracing"};
inline constexpr Option dot_option{"--dot", "FILE", "write the graph of the plan for Graphviz"};
inline constexpr Option recipe_option{"--recipe", "",
                                      "also print the plan for people: what stays, what streams, the loop"};
inline constexpr Option cuda_option{"--cuda", "FILE.cu",
                                    "write the plan as plain CUDA C++, with a slot for each kernel"};

/// Those of every command that plans a workload.
std::vector<Option> planning_options();
/// With those of the recipe, for a command whose result is one plan.
std::vector<Option> planning_and_recipe_options();

/// Checked; "auto" if none is given.
std::string backend_name(const Arguments& arguments);
int device_number(const Arguments& arguments);

/// The one limit of a command that does not sweep.
Bytes memory_limit(const Arguments& arguments);

Settings settings_from(const Arguments& arguments);

/// Never empty; an empty text gives one empty piece.
std::vector<std::string> split(std::string_view text, char separator);

} // namespace dovetail::cli
