#pragma once

#include <dovetail/workloads/buffer_files.hpp>
#include <dovetail/workloads/scope.hpp>

#include <unordered_map>

namespace dovetail {

/// Reads a workload's `buffers`, and then the ops' references to them.
class BufferReader {
public:
    BufferReader(Workload& workload, Scope& scope) : workload_(workload), scope_(scope) {}

    void read(const yaml::Node& list);

    /// A buffer's name or a slice.
    Access access(const yaml::Node& node, AccessMode mode) const;
    /// Whether the subject of a copy is a bare size, and not an access.
    bool is_bare_size(const yaml::Node& node) const;

    const std::vector<BufferFiles>& files() const { return files_; }

private:
    void read_files(const yaml::Node& node, const Buffer& buffer);
    void read_buffer(const yaml::Node& node);
    std::string read_place(const yaml::Node* node, bool is_temporary) const;
    BufferId buffer_named(const yaml::Node& node) const;
    Region read_region(const yaml::Node& slice, const Buffer& buffer) const;

    Workload& workload_;
    Scope& scope_;
    std::unordered_map<std::string, BufferId> ids_;
    std::vector<BufferFiles> files_;
};

HostMemory read_memory_kind(const yaml::Node& node, const Scope& scope);

/// A device's name, or its number if the node is arithmetic.
std::string read_device_name(const yaml::Node& node, const Scope& scope);

} // namespace dovetail
