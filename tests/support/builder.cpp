#include "support/builder.hpp"

#include <stdexcept>

namespace dovetail::test {

namespace {

template <class Id, class T>
Id named(const IdVector<Id, T>& items, const std::string& name) {
    for (const Id id : items.ids())
        if (items[id].name == name) return id;
    throw std::invalid_argument("nothing is named " + name);
}

} // namespace

Builder& Builder::buffer(const std::string& name, Bytes size, const std::string& starts, const std::string& ends) {
    workload_.buffers.add({.name = name, .size = size, .starts = starts, .ends = ends});
    return *this;
}

Builder& Builder::add(Op op) {
    workload_.ops.add(std::move(op));
    return *this;
}

Builder& Builder::kernel(const std::string& name, Micros time) {
    return add({.name = name, .time = time});
}

Builder& Builder::copy(const std::string& name, OpKind kind, Bytes size) {
    return add({.name = name, .kind = kind, .bytes = size});
}

Builder& Builder::upload(const std::string& name, const std::string& buffer, Region region) {
    h2d(name, 0).reads(buffer, region);
    workload_.ops.back().bytes = workload_.ops.back().accesses.front().region.bytes();
    return *this;
}

Builder& Builder::download(const std::string& name, const std::string& buffer, Region region) {
    upload(name, buffer, region);
    workload_.ops.back().kind = OpKind::d2h;
    return *this;
}

Builder& Builder::access(const std::string& buffer, Region region, AccessMode mode) {
    const BufferId id = buffer_named(workload_, buffer);
    if (region.size == 0) region = {0, workload_.buffers[id].size};
    workload_.ops.back().accesses.push_back({id, region, mode});
    return *this;
}

Builder& Builder::after(const std::string& op) {
    edges_.emplace_back(static_cast<OpId>(workload_.ops.size() - 1), op);
    return *this;
}

Builder& Builder::on(std::uint32_t stream) {
    workload_.ops.back().stream = StreamId{stream};
    return *this;
}

Builder& Builder::share(double fraction) {
    workload_.ops.back().share = fraction;
    return *this;
}

Builder& Builder::pageable() {
    workload_.ops.back().memory = HostMemory::pageable;
    return *this;
}

Workload Builder::build() const {
    Workload workload = workload_;
    for (const auto& [op, predecessor] : edges_) workload.ops[op].after.push_back(op_named(workload, predecessor));
    return workload;
}

OpId op_named(const Workload& workload, const std::string& name) {
    return named(workload.ops, name);
}

BufferId buffer_named(const Workload& workload, const std::string& name) {
    return named(workload.buffers, name);
}

StepId step_named(const Workload& workload, const Plan& plan, const std::string& name) {
    for (const StepId id : plan.steps.ids())
        if (step_name(workload, plan.steps[id]) == name) return id;
    throw std::invalid_argument("no step is named " + name);
}

} // namespace dovetail::test
