#pragma once

#include <dovetail/model/schedule.hpp>

#include <map>
#include <string>

namespace dovetail::recipe {

/// Rows of bytes, at an address that is an expression of the generated code.
struct Place {
    std::string address;
    Bytes size = 0;
    Bytes rows = 1;
    Bytes pitch = 0;

    bool is_contiguous() const { return rows == 1 || pitch == size; }
};

/// Where everything lies in the generated code: one arena on the device, and the application's own buffers.
class CudaMemory {
public:
    CudaMemory(const Machine& machine, const Schedule& schedule, DeviceId device, bool overlaps);

    Place place(const Operand& operand) const;
    /// The source and the target of a copy or memset that names no buffer.
    std::pair<Place, Place> bare_places(StepId id) const;
    /// Of size 0 if the stream's kernels need none.
    Place workspace(StreamId stream) const;
    bool alternates(BlockId block) const { return offsets_[block].first != offsets_[block].second; }
    /// Whether the block ends with a value that the host lacks.
    bool keeps_result(const Block& block) const { return block.kept && is_written_[block.buffer]; }

    /// The buffers that the application must give memory for, with their identifiers.
    const std::map<BufferId, std::string>& host_buffers() const { return host_buffers_; }
    Bytes arena_bytes() const { return arena_bytes_; }
    Bytes pinned_scratch_bytes() const { return pinned_scratch_; }
    Bytes pageable_scratch_bytes() const { return pageable_scratch_; }

private:
    Bytes reserve(Bytes size);
    void place_bare_copies();
    void name_host_buffers(const Workload& workload);

    const Plan& plan_;
    IdVector<BlockId, std::pair<Bytes, Bytes>> offsets_; ///< in even and in odd iterations
    IdVector<BufferId, bool> is_written_;
    std::map<StreamId, Extent> workspaces_;
    std::map<BufferId, std::string> host_buffers_;
    std::map<StepId, Bytes> bare_offsets_;
    Bytes arena_bytes_ = 0;
    Bytes bare_sources_ = 0;
    Bytes bare_targets_ = 0;
    Bytes pinned_scratch_ = 0;
    Bytes pageable_scratch_ = 0;
};

} // namespace dovetail::recipe
