#pragma once

#include <dovetail/model/plan.hpp>

#include <string>
#include <vector>

namespace dovetail::test {

/// Writes small workloads in one expression. Each modifier applies to the op added last:
///     Builder().buffer("x", 4000).kernel("k", 10).updates("x").h2d("up", 1000).after("k").on(1)
class Builder {
public:
    Builder& buffer(const std::string& name, Bytes size, const std::string& starts = "host",
                    const std::string& ends = "host");
    Builder& temporary(const std::string& name, Bytes size) { return buffer(name, size, "", ""); }

    Builder& kernel(const std::string& name, Micros time);
    Builder& h2d(const std::string& name, Bytes size) { return copy(name, OpKind::h2d, size); }
    Builder& d2h(const std::string& name, Bytes size) { return copy(name, OpKind::d2h, size); }
    /// Copies of buffers. A region of size 0, here and below, is the whole buffer.
    Builder& upload(const std::string& name, const std::string& buffer, Region region = {});
    Builder& download(const std::string& name, const std::string& buffer, Region region = {});
    Builder& add(Op op);

    Builder& reads(const std::string& buffer, Region region = {}) { return access(buffer, region, AccessMode::read); }
    Builder& writes(const std::string& buffer, Region region = {}) { return access(buffer, region, AccessMode::write); }
    Builder& updates(const std::string& buffer, Region region = {}) {
        return access(buffer, region, AccessMode::update);
    }
    /// The op may be one that is added later.
    Builder& after(const std::string& op);
    Builder& on(std::uint32_t stream);
    Builder& share(double fraction);
    Builder& pageable();

    Workload build() const;

private:
    Builder& copy(const std::string& name, OpKind kind, Bytes size);
    Builder& access(const std::string& buffer, Region region, AccessMode mode);

    Workload workload_{.name = "test"};
    std::vector<std::pair<OpId, std::string>> edges_;
};

OpId op_named(const Workload& workload, const std::string& name);
BufferId buffer_named(const Workload& workload, const std::string& name);
/// By step_name().
StepId step_named(const Workload& workload, const Plan& plan, const std::string& name);

} // namespace dovetail::test
