#pragma once

#include <dovetail/executor/disk/disk_queue.hpp>
#include <dovetail/executor/stepping/lanes.hpp>
#include <dovetail/model/schedule.hpp>

#include <set>

namespace dovetail::offload {

struct WeightSpec {
    std::string name;
    Bytes size = 0;
    std::optional<FloatFormat> format; ///< none: it is never packed
};

/// The host's one copy of each weight: in pinned memory of its own size, plain or packed there, or else in its file.
/// No upload may be in flight during a call that changes it.
class WeightStore {
public:
    /// Refers to `lanes`. The limits count the weights in memory, and the slots that files are read through. Files
    /// are cached only within the second.
    WeightStore(stepping::Lanes& lanes, Bytes limit, Bytes limit_for_files)
        : lanes_(lanes), limit_(limit), limit_for_files_(limit_for_files) {}

    /// Copies the bytes. Both may give the id of a weight that was forgotten.
    BufferId add(WeightSpec spec, const std::byte* bytes);
    BufferId add(WeightSpec spec, const FilePlace& place);
    void forget(BufferId id);

    const WeightSpec& spec(BufferId id) const { return weights_[id].spec; }
    /// In an arena, with each aligned.
    Bytes bytes_to_hold_all() const;
    Bytes host_bytes() const;
    /// Whether some weights must stay in their files. None is then packed.
    bool overflows() const;
    /// For a workload, by the same ids.
    IdVector<BufferId, Buffer> buffers();

    /// Holds each weight as this plan uploads it, and of files those that it would read most. False if a weight has
    /// not shrunk into its room: buffers() then has its true ratio, for another plan.
    bool arrange_for(const Schedule& schedule, std::span<std::byte> arena);
    /// For a walker. What is missing there comes through supply().
    HostBuffers host_buffers(const Plan& plan) const;
    void supply(BufferId id, std::span<std::byte> to);

    /// Downloads a new value, once the caller's lane has made it.
    void overwrite(BufferId id, std::span<std::byte> in_arena);
    void read(BufferId id, std::span<std::byte> to);
    /// Its plain bytes, which stay at this address. Null if only its file has them.
    const std::byte* expose(BufferId id);

    /// What reading files takes in each pass of a plan, at the rate seen so far, and has taken in all.
    Micros time_to_read(const Schedule& schedule) const;
    Micros time_spent_reading() const { return read_time_; }

private:
    struct Weight {
        WeightSpec spec;
        std::shared_ptr<std::byte> memory;
        Bytes packed_size = 0;       ///< 0 while it is plain
        std::optional<double> ratio; ///< with room to spare, once it is known
        std::shared_ptr<DiskFile> file;
        Bytes offset = 0;

        std::span<std::byte> bytes() const { return {memory.get(), spec.size}; }
    };
    struct ReadSlot {
        std::shared_ptr<std::byte> memory;
        stepping::Marks uploaded;
    };

    BufferId enter(Weight weight);
    void allocate(Weight& weight);
    Bytes read_slot_size() const;
    /// What a limit leaves beside the weights that have no file.
    Bytes room_under(Bytes limit) const;
    std::set<BufferId> files_to_hold(const Schedule& schedule) const;
    void read_file(const Weight& weight, Bytes from, std::span<std::byte> to);
    bool pack(Weight& weight, Bytes room, std::span<std::byte> arena);
    void download(std::span<std::byte> from, Weight& weight);

    stepping::Lanes& lanes_;
    Bytes limit_;
    Bytes limit_for_files_;
    IdVector<BufferId, Weight> weights_;
    std::vector<BufferId> forgotten_;
    std::map<std::string, std::shared_ptr<DiskFile>> files_;
    std::optional<DiskQueue> queue_;
    /// One is read into while the other is uploaded.
    std::array<ReadSlot, 2> read_slots_;
    std::size_t pieces_read_ = 0;
    Bytes bytes_read_ = 0;
    Micros read_time_ = 0;
};

} // namespace dovetail::offload
