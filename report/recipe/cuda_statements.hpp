#pragma once

#include <dovetail/report/recipe/cuda_memory.hpp>
#include <dovetail/report/recipe/names.hpp>

#include <set>
#include <vector>

namespace dovetail::recipe {

/// What the application fills in: a kernel by its name, or else the ops whose names differ only in their numbers.
struct KernelSlot {
    std::string identifier;
    std::string comment;
};

/// Turns a plan's steps into the calls that the CUDA back end would make, a statement for each.
class CudaStatements {
public:
    CudaStatements(const Schedule& schedule, const CudaMemory& memory, bool overlaps);

    std::string iteration() const;
    std::string resident_uploads() const;
    std::string resident_downloads() const;

    const std::vector<KernelSlot>& slots() const { return slots_; }
    std::size_t stream_count() const { return streams_.size(); }
    std::size_t event_count() const { return events_.size(); }
    /// The streams whose last step nothing waits for. An iteration has ended when they have.
    std::set<std::size_t> last_streams() const;

private:
    void add_slot(StepId id, Identifiers& identifiers, std::map<std::string, std::size_t>& known);
    std::string stream(const Step& step) const;
    std::string heading(const Step& step) const;
    std::string waits(StepId id) const;
    std::string work(StepId id) const;
    std::string slot_call(StepId id) const;
    std::string resident_copy(BlockId id, OpKind kind) const;
    bool uploads_rewritten_pageable(StepId id) const;

    const Workload& workload_;
    const Plan& plan_;
    const CudaMemory& memory_;
    bool overlaps_;
    std::map<StreamId, std::size_t> streams_;
    std::map<StepId, std::size_t> events_;
    std::vector<KernelSlot> slots_;
    std::map<StepId, std::size_t> slot_of_;
    std::map<BufferId, StepId> first_host_write_;
};

} // namespace dovetail::recipe
