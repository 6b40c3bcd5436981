#pragma once

#include <dovetail/model/plan.hpp>

#include <map>
#include <optional>

namespace dovetail {

/// How a block stands when memory is sought. Times are positions in the order of ops.
struct Tenancy {
    static constexpr std::uint32_t never = std::numeric_limits<std::uint32_t>::max();

    std::uint32_t last_use = 0;
    std::uint32_t next_use = never;  ///< of its value, in this block
    std::uint32_t next_read = never; ///< of what was written here, from anywhere
    bool locked = false;
    bool evicted = false;
};

/// The addresses of one device. Each stays with the last block that had it, until another takes it.
class Arena {
public:
    struct Grant {
        std::vector<Extent> extents;
        std::vector<BlockId> displaced; ///< may repeat
    };

    Arena(Bytes capacity, Bytes alignment) : capacity_(capacity), alignment_(alignment) {}

    Bytes padded(Bytes size) const { return alignment_ == 0 ? size : round_up(size, alignment_); }
    Bytes capacity() const { return capacity_; }
    /// Sets the lowest free addresses aside for good. Comes before any take().
    Extent reserve(Bytes size);
    Bytes reserved() const { return floor_; }

    /// Prefers addresses never used, then those not used for `prefetch` ops, then those whose value is needed last.
    /// Gives nothing if locked blocks are in the way.
    std::optional<Grant> take(BlockId block, Bytes size, const IdVector<BlockId, Tenancy>& tenants, std::uint32_t now,
                              std::uint32_t prefetch);
    /// Takes the addresses from `offset` on, whoever has them.
    Grant take_at(BlockId block, Bytes offset, Bytes size);

private:
    struct Lot {
        Bytes size;
        BlockId tenant; ///< none: never used
    };
    struct Loss;
    struct Candidate;

    std::vector<Candidate> survey(const IdVector<BlockId, Tenancy>& tenants, std::uint32_t now, std::uint32_t prefetch);
    std::optional<Grant> take_run(BlockId block, Bytes size, const std::vector<Candidate>& lots);
    std::optional<Grant> take_pieces(BlockId block, Bytes size, std::vector<Candidate> lots);
    void split(Bytes offset);
    void occupy(BlockId block, Extent extent, Grant& grant);

    Bytes capacity_;
    Bytes alignment_;
    Bytes floor_ = 0;
    Bytes top_ = 0; ///< nothing from here on was ever used
    Bytes cursor_ = 0;
    std::map<Bytes, Lot> lots_; ///< by offset, covering floor_ to top_
};

} // namespace dovetail
