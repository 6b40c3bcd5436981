#include <dovetail/model/limits.hpp>
#include <dovetail/workloads/op_reader.hpp>
#include <dovetail/workloads/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

namespace dovetail {

using yaml::Node;

namespace {

constexpr Bytes default_granule = 16;

using Kinds = unsigned;
constexpr Kinds only(OpKind kind) {
    return 1U << static_cast<unsigned>(kind);
}
constexpr Kinds any_kind = ~0U;
constexpr Kinds kernels = only(OpKind::kernel);
constexpr Kinds transfers = only(OpKind::h2d) | only(OpKind::d2h);
constexpr Kinds device_work = ~(only(OpKind::host) | only(OpKind::sync));
constexpr Kinds computations = kernels | only(OpKind::host);

struct OpKey {
    std::string_view name;
    Kinds kinds;
};

constexpr auto op_keys = std::to_array<OpKey>({
    {"name", any_kind},
    {"after", any_kind},
    {"time", device_work},
    {"stream", any_kind},
    {"device", any_kind},
    {"reads", computations},
    {"writes", computations},
    {"updates", computations},
    {"h2d", only(OpKind::h2d)},
    {"d2h", only(OpKind::d2h)},
    {"kernel", kernels},
    {"args", kernels},
    {"flops", kernels},
    {"traffic", kernels},
    {"precision", kernels},
    {"share", device_work & ~transfers},
    {"recorded", any_kind},
    {"source", any_kind},
    {"memory", transfers},
    {"d2d", only(OpKind::d2d)},
    {"to", only(OpKind::d2d)},
    {"memset", only(OpKind::memset)},
    {"value", only(OpKind::memset)},
    {"host", only(OpKind::host)},
    {"sync", only(OpKind::sync)},
    {"divisible", device_work},
});

OpKind kind_of(const Node& node) {
    OpKind kind = OpKind::kernel;
    const Node* first = nullptr;
    for (const auto& [key, value] : node.entries())
        for (const OpKind candidate :
             {OpKind::kernel, OpKind::h2d, OpKind::d2h, OpKind::d2d, OpKind::memset, OpKind::host, OpKind::sync}) {
            if (key.text() != name_of(candidate)) continue;
            if (first != nullptr)
                key.reject(
                    fmt::format("an op cannot be both '{}' and '{}'; make it two ops", first->text(), key.text()));
            first = &key;
            kind = candidate;
        }
    return kind;
}

void check_keys(const Node& node, OpKind kind) {
    static constexpr auto names = [] {
        std::array<std::string_view, op_keys.size()> all;
        std::transform(op_keys.begin(), op_keys.end(), all.begin(), [](const OpKey& key) { return key.name; });
        return all;
    }();
    node.allow_keys(names, "an op");
    for (const yaml::Entry& entry : node.entries())
        for (const OpKey& key : op_keys)
            if ((key.kinds & only(kind)) == 0 && key.name == entry.key.text())
                entry.key.reject(fmt::format("'{}' does not apply to an op of kind {}", key.name, name_of(kind)));
}

class OpReader {
public:
    OpReader(Scope& scope, const BufferReader& buffers, Workload& workload)
        : scope_(scope), buffers_(buffers), workload_(workload) {}

    void read(const Node& list) {
        const std::size_t count = scope_.count(list, "ops");
        workload_.ops.reserve(count);
        ids_.reserve(count);
        scope_.for_each(list, [&](const Node& node) { read_op(node); });
        resolve_forward_edges();
        number_named_streams();
    }

private:
    struct ForwardEdge {
        OpId op;
        std::size_t place; // in its `after`
        std::string name;
        const Node* node;
    };

    OpId next_id() const { return static_cast<OpId>(workload_.ops.size()); }

    void read_op(const Node& node) {
        Op op{.kind = kind_of(node), .position = node.position()};
        check_keys(node, op.kind);
        read_name(node, op);
        switch (op.kind) {
        case OpKind::kernel: read_kernel(node, op); break;
        case OpKind::h2d:
        case OpKind::d2h: read_transfer(node, op); break;
        case OpKind::d2d: read_device_copy(node, op); break;
        case OpKind::memset: read_memset(node, op); break;
        case OpKind::host: op.time = scope_.time(*node.find("host")); break;
        case OpKind::disk_read: // only plans have these two
        case OpKind::disk_write: break;
        case OpKind::sync:
            if (!scope_.flag(*node.find("sync"))) node.reject("'sync' can only be true; remove the op instead");
        }
        read_accesses(node, op);
        if (const Node* time = node.find("time")) read_time(*time, op);
        read_demand(node, op);
        if (const Node* share = node.find("share")) op.share = scope_.fraction(*share, "a share");
        if (const Node* recorded = node.find("recorded")) read_recorded(*recorded, op);
        if (const Node* source = node.find("source")) op.source = scope_.name(*source);
        if (const Node* after = node.find("after")) read_after(*after, op);
        if (const Node* device = node.find("device")) read_device(*device, op);
        if (const Node* stream = node.find("stream")) read_stream(*stream, op);
        if (const Node* divisible = node.find("divisible")) op.divisible = read_granule(*divisible);
        workload_.ops.add(std::move(op));
    }

    void read_name(const Node& node, Op& op) {
        const Node* name = node.find("name");
        op.name = name != nullptr ? scope_.name(*name) : fmt::format("{}#{}", name_of(op.kind), index(next_id()) + 1);
        const auto [known, is_new] = ids_.try_emplace(op.name, next_id());
        if (!is_new)
            (name != nullptr ? *name : node)
                .reject(fmt::format("duplicate op name {}, first used on line {}; names must differ, in a loop by $i",
                                    in_quotes(op.name), workload_.ops[known->second].position.line));
    }

    void read_kernel(const Node& node, Op& op) const {
        if (const Node* kernel = node.find("kernel"))
            op.kernel = scope_.word(*kernel);
        else if (node.find("time") == nullptr && node.find("flops") == nullptr && node.find("traffic") == nullptr)
            node.reject(fmt::format("op {} does nothing; give it 'time', 'flops', 'kernel', 'h2d' or 'd2h'",
                                    in_quotes(op.name)));

        const Node* args = node.find("args");
        if (args == nullptr) return;
        if (op.kernel.empty()) args->reject("'args' needs a 'kernel' to take them");
        for (const auto& [key, value] : args->entries()) {
            const auto flag = scope_.maybe_flag(value);
            op.args.push_back(
                {std::string(key.text()), flag ? static_cast<double>(*flag) : scope_.quantity(value).value});
        }
        std::sort(op.args.begin(), op.args.end(), [](const Argument& a, const Argument& b) { return a.name < b.name; });
    }

    /// Without `traffic`, the kernel passes once over what it reads and once over what it writes.
    void read_demand(const Node& node, Op& op) const {
        const Node *flops = node.find("flops"), *traffic = node.find("traffic"), *precision = node.find("precision");
        if (precision != nullptr && flops == nullptr) precision->reject("'precision' needs 'flops' to apply to");
        if (flops == nullptr && traffic == nullptr) return;
        if (const Node* time = node.find("time"))
            time->reject("'flops' and 'traffic' take the place of 'time'; give one or the other");
        op.demand.is_stated = true;
        if (flops != nullptr) {
            constexpr double most_flops = 1e24;
            op.demand.flops = scope_.number(*flops);
            if (op.demand.flops < 0 || op.demand.flops > most_flops)
                flops->reject(fmt::format("'flops' counts operations, from 0 to {:g}", most_flops));
        }
        if (precision != nullptr)
            op.demand.precision = static_cast<Precision>(scope_.choice(*precision, precision_names(), "precision"));
        for (const Access& access : op.accesses)
            op.demand.traffic += (access.mode == AccessMode::update ? 2 : 1) * access.region.bytes();
        if (traffic != nullptr) op.demand.traffic = scope_.size(*traffic);
    }

    /// What a copy or a memset works on.
    void read_subject(const Node& node, Op& op, AccessMode mode) const {
        const Node& subject = *node.find(name_of(op.kind));
        if (buffers_.is_bare_size(subject)) {
            op.bytes = scope_.size(subject);
        } else {
            op.accesses.push_back(buffers_.access(subject, mode));
            op.bytes = op.accesses.back().region.bytes();
        }
    }

    void read_transfer(const Node& node, Op& op) const {
        read_subject(node, op, AccessMode::read);
        const Node* memory = node.find("memory");
        if (memory != nullptr) op.memory = read_memory_kind(*memory, scope_);
        if (op.accesses.empty()) return;
        const Buffer& buffer = workload_.buffers[op.accesses.front().buffer];
        if (memory != nullptr && op.memory != buffer.memory)
            memory->reject(fmt::format("buffer {} is in {} memory; set 'memory' on the buffer instead",
                                       in_quotes(buffer.name), name_of(buffer.memory)));
        op.memory = buffer.memory;
    }

    void read_device_copy(const Node& node, Op& op) const {
        read_subject(node, op, AccessMode::read);
        if (op.accesses.empty()) {
            if (const Node* to = node.find("to"))
                to->reject("a copy of a bare size has no 'to'; name the source buffer");
            return;
        }
        const Node& to = node.require("to", "a d2d of a buffer");
        Access& source = op.accesses.front();
        Access target = buffers_.access(to, AccessMode::write);
        if (source.region.bytes() == target.region.bytes()) { // a plain range takes the rows of a tile
            if (source.region.rows == 1) source.region = packed_like(target.region, source.region.offset);
            if (target.region.rows == 1) target.region = packed_like(source.region, target.region.offset);
        }
        if (source.region.size != target.region.size || source.region.rows != target.region.rows)
            to.reject(fmt::format("the two ends of a d2d must have one shape, but these are {} and {}",
                                  describe(source.region), describe(target.region)));
        if (source.buffer == target.buffer && overlap(source.region, target.region))
            to.reject("the two ends of a d2d must not overlap");
        op.accesses.push_back(target);
    }

    static Region packed_like(const Region& tile, Bytes offset) {
        return {offset, tile.size, tile.rows, tile.rows > 1 ? tile.size : 0};
    }

    void read_memset(const Node& node, Op& op) const {
        read_subject(node, op, AccessMode::write);
        const Node* value = node.find("value");
        op.args.push_back({"value", value != nullptr ? static_cast<double>(scope_.integer(*value, 0, 255)) : 0});
    }

    void read_accesses(const Node& node, Op& op) {
        const auto read_list = [&](std::string_view key, AccessMode mode) {
            if (const Node* list = node.find(key))
                scope_.for_each(*list, [&](const Node& item) { op.accesses.push_back(buffers_.access(item, mode)); });
        };
        read_list("reads", AccessMode::read);
        read_list("writes", AccessMode::write);
        read_list("updates", AccessMode::update);
    }

    void read_time(const Node& node, Op& op) const {
        if (!node.is_map()) {
            op.time = scope_.time(node);
            return;
        }
        if (node.entries().empty()) node.reject("give a time for at least one device");
        for (const auto& [device, time] : node.entries())
            op.device_times.push_back({scope_.word(device), scope_.time(time)});
    }

    void read_recorded(const Node& node, Op& op) const {
        const auto times = node.items();
        if (times.size() == 2) op.recorded = {scope_.time(times[0]), scope_.time(times[1])};
        if (!op.recorded || op.recorded->first > op.recorded->second)
            node.reject("'recorded' is a start and an end: [5us, 9us]");
    }

    void read_after(const Node& list, Op& op) {
        scope_.for_each(list, [&](const Node& item) {
            std::string name = scope_.name(item);
            const auto known = ids_.find(name);
            if (known == ids_.end()) forward_edges_.push_back({next_id(), op.after.size(), std::move(name), &item});
            op.after.push_back(known == ids_.end() ? no_id<OpId> : known->second);
        });
    }

    void read_device(const Node& node, Op& op) const {
        op.device = read_device_name(node, scope_);
        if (runs_on_host_thread(op.kind) && op.device != "host")
            node.reject(fmt::format("a {} op runs on the host; remove 'device'", name_of(op.kind)));
    }

    void read_stream(const Node& node, Op& op) {
        if (is_arithmetic(node.text(), scope_.variables())) {
            op.stream = StreamId{scope_.integer(node, 0, limits::streams)};
            return;
        }
        const auto named = stream_names_.try_emplace(scope_.word(node), stream_names_.size()).first;
        on_named_streams_.emplace_back(next_id(), named->second);
    }

    Bytes read_granule(const Node& node) const {
        if (const auto flag = scope_.maybe_flag(node)) return *flag ? default_granule : 0;
        return scope_.size(node);
    }

    void resolve_forward_edges() {
        for (const ForwardEdge& edge : forward_edges_) {
            const auto known = ids_.find(edge.name);
            if (known == ids_.end()) {
                std::vector<std::string> names;
                for (const OpId other : workload_.ops.ids())
                    if (other != edge.op) names.push_back(workload_.ops[other].name);
                edge.node->reject(
                    fmt::format("unknown op {} in 'after'{}", in_quotes(edge.name), suggest(edge.name, names)));
            }
            workload_.ops[edge.op].after[edge.place] = known->second;
        }
    }

    /// Names take the lowest numbers that nothing else is on, in the order of their first use.
    void number_named_streams() {
        if (stream_names_.empty()) return;
        for (const auto& named : on_named_streams_) workload_.ops[named.first].stream = no_id<StreamId>;
        std::set<StreamId> taken;
        for (const Op& op : workload_.ops)
            if (op.stream || !runs_on_host_thread(op.kind)) taken.insert(op.stream.value_or(StreamId{0}));
        std::vector<StreamId> numbers;
        for (std::uint32_t number = 0; numbers.size() < stream_names_.size(); ++number)
            if (!taken.contains(StreamId{number})) numbers.push_back(StreamId{number});
        for (const auto& [op, name] : on_named_streams_) workload_.ops[op].stream = numbers[name];
    }

    Scope& scope_;
    const BufferReader& buffers_;
    Workload& workload_;
    std::unordered_map<std::string, OpId> ids_;
    std::vector<ForwardEdge> forward_edges_;
    std::unordered_map<std::string, std::size_t> stream_names_;
    std::vector<std::pair<OpId, std::size_t>> on_named_streams_;
};

} // namespace

void read_ops(const Node& list, Scope& scope, const BufferReader& buffers, Workload& workload) {
    OpReader(scope, buffers, workload).read(list);
}

} // namespace dovetail
