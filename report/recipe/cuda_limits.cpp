#include <dovetail/report/recipe/cuda_limits.hpp>

#include <fmt/format.h>

#include <optional>

namespace dovetail::recipe {

namespace {

/// Each is a statement, and nobody would read or wait to compile many more.
constexpr std::size_t most_cuda_calls = 3000;

[[noreturn]] void refuse_cuda(const Workload& workload, Position position, std::string_view cause) {
    throw InputError(workload.file, position, fmt::format("the plan cannot be written as CUDA C++, since {}", cause));
}

[[noreturn]] void refuse_host_cores(const Workload& workload, const Step& step) {
    const Op* const op = step.op == no_id<OpId> ? nullptr : &workload.ops[step.op];
    refuse_cuda(workload, op ? op->position : Position{},
                fmt::format("op '{}' {}", step_name(workload, step),
                            op && op->recorded ? "is the work of one of the trace's several host threads, and the code "
                                                 "has only one; --recipe gives the plan in words"
                                               : "runs on the host's cores; give it a GPU as its 'device'"));
}

void require_plain_buffers(const Workload& workload, const Plan& plan) {
    const auto refuse = [&](BufferId id, std::string_view cause) {
        const Buffer& buffer = workload.buffers[id];
        refuse_cuda(workload, buffer.position, fmt::format("buffer '{}' {}", buffer.name, cause));
    };
    if (!plan.packed.empty())
        refuse(plan.packed.front().buffer, "is packed, which needs dovetail's codec; leave out its 'compression'");
    if (!plan.on_disk.empty()) refuse(plan.on_disk.front(), "is on the disk; keep it in the host's memory");
    for (const BufferId id : workload.buffers.ids())
        if (workload.buffers[id].has_one_address()) refuse(id, "is in managed memory; make it pinned");
}

} // namespace

DeviceId require_plain_cuda(const Machine& machine, const Schedule& schedule) {
    const Workload& workload = *schedule.workload;
    const Plan& plan = schedule.plan;
    require_plain_buffers(workload, plan);

    std::optional<DeviceId> only;
    const auto use = [&](DeviceId device) {
        if (device == host_device) return;
        if (only && *only != device)
            refuse_cuda(workload, {},
                        fmt::format("it uses several devices, '{}' and '{}'; plan for a machine with one",
                                    machine.devices[*only].name, machine.devices[device].name));
        only = device;
    };
    std::size_t calls = 0;
    for (const Step& step : plan.steps) {
        if (step.device == host_device && !runs_on_host_thread(step.kind)) refuse_host_cores(workload, step);
        use(step.from());
        use(step.to());
        calls += step.moves_value() && !step.operands.empty() ? step.operands.size() / 2 : 1;
    }
    for (const Block& block : plan.blocks) {
        use(block.device);
        calls += block.preloaded ? 1 : 0;
    }
    if (calls > most_cuda_calls)
        refuse_cuda(workload, {},
                    fmt::format("it has {} copies and kernels, and the most is {}; use fewer and larger ops, or one "
                                "round of the loop with --iterations",
                                calls, most_cuda_calls));
    return only.value_or(first_device);
}

} // namespace dovetail::recipe
