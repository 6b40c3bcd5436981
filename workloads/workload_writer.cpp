#include <dovetail/workloads/compression_keys.hpp>
#include <dovetail/workloads/workload_writer.hpp>
#include <dovetail/workloads/yaml.hpp>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <unordered_set>

namespace dovetail {

namespace {

/// A YAML map on one line.
class FlowMap {
public:
    template <class Value>
    void add(std::string_view key, const Value& value) {
        fmt::format_to(std::back_inserter(entries_), "{}{}: {}", entries_.empty() ? "" : ", ", key, value);
    }
    void add_list(std::string_view key, const std::vector<std::string>& items) {
        if (!items.empty()) add(key, fmt::format("[{}]", fmt::join(items, ", ")));
    }
    std::string text() const { return "{" + entries_ + "}"; }

private:
    std::string entries_;
};

std::string heading_of(const WorkloadFile& file) {
    std::string text = fmt::format("version: {}\n", workload_format_version);
    if (!file.workload.name.empty()) text += fmt::format("name: {}\n", yaml::literal_name(file.workload.name));
    if (!file.description.empty()) text += fmt::format("description: {}\n", yaml::scalar(file.description));
    return text;
}

/// A textbook machine takes one line, and any other the text of a machine file.
std::string machine_section(const Machine& machine, const YamlStyle& style) {
    const std::string whole = machine_to_yaml(machine);
    const std::size_t count = machine.devices.size() - 1;
    FlowMap brief;
    brief.add("name", yaml::literal_name(machine.name));
    brief.add("devices", count);
    Machine textbook = textbook_machine(count);
    textbook.name = machine.name;
    const BytesPerMicro bandwidth =
        count > 1 && !machine.links.empty() ? machine.links.back().bandwidth : Link{}.bandwidth;
    Machine processors = identical_processors(count, bandwidth);
    if (machine.name == related_processors_name) processors.name = machine.name;
    const bool is_processors = whole == machine_to_yaml(processors);
    if (is_processors)
        brief.add("peers", bandwidth == Link{}.bandwidth
                               ? "{channels: unlimited}"
                               : fmt::format("{{channels: unlimited, bandwidth: {}MB/s}}", bandwidth));
    if (!machine.name.empty() && (is_processors || whole == machine_to_yaml(textbook)))
        return fmt::format("machine: {}\n", brief.text());

    std::string block = "machine:\n" + whole.substr(0, whole.size() - 1);
    boost::replace_all(block, "\n", "\n  ");
    if (!style.is_trace) return block + "\n";
    boost::replace_all(block, "\n    bandwidth: ", fmt::format("\n    bandwidth: {} * ", link_parameter));
    return fmt::format("params: {{{0}: 1}}  # --set {0}=2 makes the link twice as fast\n{1}\n", link_parameter, block);
}

class LineWriter {
public:
    LineWriter(const WorkloadFile& file, const YamlStyle& style) : workload_(file.workload), style_(style) {
        for (const Buffer& buffer : workload_.buffers) buffer_names_.insert(buffer.name);
        for (const BufferFiles& files : file.buffer_files) files_[files.buffer] = &files;
    }

    std::string line(BufferId id) const {
        const Buffer& buffer = workload_.buffers[id];
        FlowMap keys;
        keys.add("name", yaml::literal_name(buffer.name));
        keys.add("size", buffer.size);
        if (buffer.memory != HostMemory::pinned) keys.add("memory", name_of(buffer.memory));
        if (buffer.starts.empty() && buffer.ends.empty() && !style_.spelled_out.contains(id)) {
            keys.add("temporary", true);
        } else {
            add_place(keys, "starts", buffer.starts_on_disk ? "disk" : buffer.starts);
            add_place(keys, "ends", buffer.ends_on_disk ? "disk" : buffer.ends);
        }
        if (buffer.changes) keys.add("changes", true);
        if (const auto files = files_.find(id); files != files_.end()) add_files(keys, *files->second);
        if (buffer.compression > 1) add_compression(keys, id);
        return fmt::format("  - {}\n", keys.text());
    }

    std::string line(const Op& op) const {
        FlowMap keys;
        if (!op.name.empty()) keys.add("name", yaml::literal_name(op.name));
        add_subject(keys, op);
        const bool time_first = op.kind == OpKind::kernel;
        if (time_first) add_time(keys, op);
        if (style_.edges_first) add_edges(keys, op);
        if (!time_first && !runs_on_host_thread(op.kind)) add_time(keys, op);
        if (op.share != 1 && !op.moves_value() && !runs_on_host_thread(op.kind)) keys.add("share", op.share);
        if (op.kind == OpKind::kernel || op.kind == OpKind::host) add_accesses(keys, op);
        if (op.divisible != 0) keys.add("divisible", op.divisible);
        if (!op.device.empty()) keys.add("device", yaml::literal_name(op.device));
        if (op.stream) keys.add("stream", index(*op.stream));
        if (op.recorded) keys.add_list("recorded", {time_text(op.recorded->first), time_text(op.recorded->second)});
        if (!op.source.empty()) keys.add("source", yaml::literal_name(op.source));
        if (!style_.edges_first) add_edges(keys, op);
        return fmt::format("  - {}{}\n", keys.text(), style_.is_trace && !op.after.empty() ? "  # inferred" : "");
    }

private:
    static void add_place(FlowMap& keys, std::string_view key, const std::string& place) {
        if (place != "host") keys.add(key, place.empty() ? "none" : yaml::literal_name(place));
    }

    /// Paths are absolute, since a relative one would count from wherever the text is saved.
    static void add_files(FlowMap& keys, const BufferFiles& files) {
        if (!files.load.empty()) keys.add("load", yaml::literal_name(std::filesystem::absolute(files.load).string()));
        if (!files.save.empty()) keys.add("save", yaml::literal_name(std::filesystem::absolute(files.save).string()));
        if (!files.tensor.empty()) keys.add("tensor", yaml::literal_name(files.tensor));
        for (const auto& [name, code] : dtypes())
            if (code == files.dtype) keys.add("dtype", name);
    }

    void add_compression(FlowMap& keys, BufferId id) const {
        const Buffer& buffer = workload_.buffers[id];
        const auto files = files_.find(id);
        if (files == files_.end() || files->second->dtype.empty())
            if (buffer.format != Buffer{}.format) keys.add("dtype", dtype_of(buffer.format));
        keys.add("compression", buffer.compression);
    }

    /// The keys that say what kind of op it is and what it works on.
    void add_subject(FlowMap& keys, const Op& op) const {
        if (op.kind == OpKind::kernel) return add_kernel(keys, op);
        if (op.kind == OpKind::host) return keys.add("host", time_text(op.time.value_or(0)));
        if (op.kind == OpKind::sync) return keys.add("sync", true);
        keys.add(name_of(op.kind), op.accesses.empty() ? bare_size(op.bytes) : access_text(op.accesses.front()));
        if (op.kind == OpKind::d2d && !op.accesses.empty()) keys.add("to", access_text(op.accesses.back()));
        if (op.kind == OpKind::memset && op.argument("value", 0) != 0) keys.add("value", op.argument("value", 0));
        if (op.moves_value() && op.accesses.empty() && op.memory != HostMemory::pinned)
            keys.add("memory", name_of(op.memory));
    }

    static void add_kernel(FlowMap& keys, const Op& op) {
        if (!op.kernel.empty()) keys.add("kernel", yaml::literal_name(op.kernel));
        FlowMap args;
        for (const Argument& argument : op.args) args.add(yaml::scalar(argument.name), argument.value);
        if (!op.args.empty()) keys.add("args", args.text());
        if (!op.demand.is_stated || op.time || !op.device_times.empty()) return;
        keys.add("flops", op.demand.flops);
        keys.add("traffic", op.demand.traffic);
        keys.add("precision", precision_names().at(static_cast<std::size_t>(op.demand.arithmetic())));
    }

    void add_time(FlowMap& keys, const Op& op) const {
        if (!op.device_times.empty()) {
            FlowMap times;
            for (const auto& [device, time] : op.device_times) times.add(yaml::literal_name(device), time_text(time));
            keys.add("time", times.text());
        } else if (op.time) {
            const bool scales = style_.is_trace && scales_with_link(op);
            keys.add("time", time_text(*op.time) + (scales ? fmt::format(" / {}", link_parameter) : ""));
        }
    }

    void add_accesses(FlowMap& keys, const Op& op) const {
        for (const auto& [mode, key] :
             {std::pair{AccessMode::read, "reads"}, {AccessMode::write, "writes"}, {AccessMode::update, "updates"}}) {
            std::vector<std::string> items;
            for (const Access& access : op.accesses)
                if (access.mode == mode) items.push_back(access_text(access));
            keys.add_list(key, items);
        }
    }

    void add_edges(FlowMap& keys, const Op& op) const {
        std::vector<std::string> names;
        names.reserve(op.after.size());
        for (const OpId earlier : op.after) names.push_back(yaml::literal_name(workload_.ops[earlier].name));
        keys.add_list("after", names);
    }

    std::string access_text(const Access& access) const {
        const Buffer& buffer = workload_.buffers[access.buffer];
        const Region& region = access.region;
        if (region == Region{.size = buffer.size}) return yaml::literal_name(buffer.name);
        FlowMap slice;
        slice.add("buffer", yaml::literal_name(buffer.name));
        if (region.offset != 0) slice.add("offset", region.offset);
        slice.add("size", region.size);
        if (region.rows > 1) {
            slice.add("rows", region.rows);
            slice.add("pitch", region.pitch);
        }
        return slice.text();
    }

    /// A buffer may be named "4096", and the reader would then take the size for it.
    std::string bare_size(Bytes size) const {
        std::string text = std::to_string(size);
        while (buffer_names_.contains(text)) text = fmt::format("({})", text);
        return text;
    }

    std::string time_text(Micros time) const {
        return style_.is_trace ? fmt::format("{:.3f}us", time) : fmt::format("{}us", time);
    }

    const Workload& workload_;
    const YamlStyle& style_;
    std::unordered_set<std::string_view> buffer_names_;
    std::map<BufferId, const BufferFiles*> files_;
};

} // namespace

bool scales_with_link(const Op& op) {
    constexpr Bytes all_latency = 4 * KiB;
    return op.moves_value() && op.time && op.memory != HostMemory::pageable && op.bytes > all_latency;
}

Machine identical_processors(std::size_t count, BytesPerMicro bandwidth) {
    Machine machine = textbook_machine(count);
    machine.name = "identical-processors";
    for (const DeviceId from : machine.devices.ids())
        for (const DeviceId to : machine.devices.ids())
            if (from != to && from != host_device && to != host_device)
                machine.links.push_back({.from = from, .to = to, .channels = 0, .bandwidth = bandwidth});
    return machine;
}

std::string workload_to_yaml(const WorkloadFile& file, const YamlStyle& style) {
    if (!file.kernels.empty())
        throw InputError(file.kernels.front().file, file.kernels.front().position,
                         "a workload with kernels of its own cannot be written out; copy its file instead");
    std::string text = style.has_heading ? heading_of(file) : "";
    if (!file.assumptions.empty()) text += "assumes:\n";
    for (const std::string& assumption : file.assumptions) text += fmt::format("  - {}\n", yaml::scalar(assumption));
    if (file.machine) text += machine_section(*file.machine, style);

    const LineWriter writer(file, style);
    if (!file.workload.buffers.empty()) text += "buffers:\n";
    for (const BufferId id : file.workload.buffers.ids()) text += writer.line(id);
    if (style.is_trace)
        text += "# A trace does not say which bytes an op touches, so each `after` is inferred. Edit those you know "
                "better.\n";
    text += "ops:\n";
    for (const Op& op : file.workload.ops) text += writer.line(op);
    return text;
}

} // namespace dovetail
