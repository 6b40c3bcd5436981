#include <dovetail/model/costs.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace dovetail {

namespace {

Micros time_on(const Curve& curve, Bytes size) {
    const auto above = std::find_if(curve.begin(), curve.end(), [&](const CurvePoint& p) { return p.size >= size; });
    if (above == curve.begin()) return above->time;
    const CurvePoint& below = *(above - 1);
    if (above == curve.end()) return below.time * static_cast<double>(size) / static_cast<double>(below.size);
    return std::lerp(below.time, above->time,
                     static_cast<double>(size - below.size) / static_cast<double>(above->size - below.size));
}

const Link& link_between(const Machine& machine, DeviceId from, DeviceId to) {
    if (const Link* link = machine.find_link(from, to)) return *link;
    throw InputError(fmt::format("machine '{}' has no link from {} to {}", machine.name, machine.devices[from].name,
                                 machine.devices[to].name));
}

bool crosses_link(const Step& step) {
    return step.from() != step.to();
}

std::optional<Micros> given_time(const Op& op, const Machine& machine, DeviceId device) {
    for (const DeviceTime& entry : op.device_times)
        if (machine.find_device(entry.device) == device) return entry.time;
    return op.time;
}

Micros streaming_time(const Device& device, Bytes traffic) {
    return device.shortest_kernel + static_cast<double>(traffic) / device.memory_bandwidth;
}

Cost kernel_cost(const Op& op, const Machine& machine, DeviceId device) {
    if (device != host_device && !machine.kernel_timings.empty()) {
        const auto timed = machine.kernel_timings.find(kernel_signature(op));
        if (timed != machine.kernel_timings.end())
            return {timed->second.time, std::min(op.share, timed->second.share), CostSource::profile};
    }
    const Device& on = machine.devices[device];
    const Micros arithmetic = op.demand.flops / (op.demand.double_precision ? on.fp64_flops : on.fp32_flops);
    return {std::max(on.shortest_kernel + arithmetic, streaming_time(on, op.demand.traffic)), op.share,
            CostSource::estimate};
}

Cost cost_alone(const Op& op, const Machine& machine, DeviceId device) {
    if (const auto time = given_time(op, machine, device)) return {*time, op.share, CostSource::given};
    switch (op.kind) {
    case OpKind::kernel: return kernel_cost(op, machine, device);
    case OpKind::h2d:
        return {copy_time(link_between(machine, host_device, device), op.bytes, op.memory, Route::direct)};
    case OpKind::d2h:
        return {copy_time(link_between(machine, device, host_device), op.bytes, op.memory, Route::direct)};
    case OpKind::d2d: return {streaming_time(machine.devices[device], 2 * op.bytes)};
    case OpKind::memset: return {streaming_time(machine.devices[device], op.bytes)};
    default: return {};
    }
}

} // namespace

DeviceId resolve_device(const Workload& workload, const Machine& machine, const std::string& name, Position position) {
    if (const auto device = machine.find_device(name)) return *device;
    std::vector<std::string> names;
    for (const Device& device : machine.devices) names.push_back(device.name);
    throw InputError(workload.file, position,
                     fmt::format("machine '{}' has no device '{}'{}", machine.name, name, suggest(name, names)));
}

std::vector<DeviceId> allowed_devices(const Workload& workload, const Machine& machine, const Op& op) {
    if (runs_on_host_thread(op.kind)) return {host_device};
    std::vector<DeviceId> devices;
    for (const DeviceTime& entry : op.device_times)
        devices.push_back(resolve_device(workload, machine, entry.device, op.position));
    std::sort(devices.begin(), devices.end());

    if (!op.device.empty()) {
        const DeviceId pinned = resolve_device(workload, machine, op.device, op.position);
        if (!devices.empty() && !std::binary_search(devices.begin(), devices.end(), pinned))
            workload.reject(op, fmt::format("must run on '{}' but has no time for that device", op.device));
        devices = {pinned};
    } else if (devices.empty()) {
        for (const DeviceId device : machine.devices.ids())
            if (device != host_device) devices.push_back(device);
    }
    if (op.kind != OpKind::kernel) std::erase(devices, host_device);
    if (devices.empty()) workload.reject(op, "needs a device other than the host");
    return devices;
}

Micros copy_time(const Link& link, Bytes size, HostMemory memory, Route route) {
    const auto bytes = static_cast<double>(size);
    if (route == Route::batched && link.batch_bandwidth > 0) return link.batch_latency + bytes / link.batch_bandwidth;
    const Micros pinned = link.latency + bytes / link.bandwidth;
    if (memory != HostMemory::pageable) return pinned;
    const Curve& curve = route == Route::staged ? link.staged : link.pageable;
    return curve.empty() ? pinned : std::max(pinned, time_on(curve, size));
}

Cost op_cost(const Op& op, const Machine& machine, DeviceId device) {
    Cost cost = cost_alone(op, machine, device);
    if (!machine.devices[device].concurrent_kernels || op.kind != OpKind::kernel) cost.share = 1;
    return cost;
}

Cost step_cost(const Workload& workload, const Machine& machine, const Step& step) {
    if (step.op != no_id<OpId> && step.route == Route::direct)
        return op_cost(workload.ops[step.op], machine, step.device);
    if (!crosses_link(step)) return {streaming_time(machine.devices[step.device], 2 * step.bytes)};
    return {copy_time(link_between(machine, step.from(), step.to()), step.bytes, step.memory, step.route)};
}

bool holds_host(const Machine& machine, const Step& step) {
    return (step.kind == OpKind::h2d || step.kind == OpKind::d2h) && step.memory == HostMemory::pageable &&
           !link_between(machine, step.from(), step.to()).pageable.empty();
}

std::uint32_t engine_of(const Machine& machine, const Step& step) {
    if (!crosses_link(step)) return index(step.device);
    const auto link = &link_between(machine, step.from(), step.to()) - machine.links.data();
    return static_cast<std::uint32_t>(machine.devices.size() + link);
}

std::uint32_t engine_count(const Machine& machine) {
    return static_cast<std::uint32_t>(machine.devices.size() + machine.links.size());
}

std::string engine_name(const Machine& machine, std::uint32_t engine) {
    if (engine == index(host_device)) return "host";
    if (engine < machine.devices.size()) return machine.devices[DeviceId{engine}].name + " kernels";
    const Link& link = machine.links[engine - machine.devices.size()];
    if (link.from == host_device) return machine.devices[link.to].name + " uploads";
    if (link.to == host_device) return machine.devices[link.from].name + " downloads";
    return machine.devices[link.from].name + " to " + machine.devices[link.to].name;
}

std::string kernel_signature(const Op& op) {
    std::string signature = op.kernel;
    for (const Argument& argument : op.args) signature += fmt::format(" {}={}", argument.name, argument.value);
    for (auto access = op.accesses.begin(); access != op.accesses.end();) {
        const auto other = std::find_if(access, op.accesses.end(), [&](const Access& next) {
            return next.mode != access->mode || next.region.size != access->region.size ||
                   next.region.rows != access->region.rows;
        });
        signature += access->mode == AccessMode::read ? " r:" : access->mode == AccessMode::write ? " w:" : " u:";
        if (access->region.rows > 1) signature += fmt::format("{}x", access->region.rows);
        signature += format_exact_size(access->region.size);
        if (other - access > 1) signature += fmt::format("*{}", other - access);
        access = other;
    }
    return signature;
}

} // namespace dovetail
