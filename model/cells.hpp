#pragma once

#include <dovetail/model/workload.hpp>

#include <span>
#include <vector>

namespace dovetail {

enum class CellId : std::uint32_t {};

/// Cuts buffers into cells so that each of a given set of regions is a union of whole cells. Whoever follows bytes can
/// then keep one entry per cell, and a tile of a matrix costs one entry rather than one per row.
class Cells {
public:
    /// Cuts along the workload's accesses and `more`. A whole buffer is always a union of cells.
    /// Throws InputError if that takes millions of cells more than there are regions.
    explicit Cells(const Workload& workload, std::span<const Access> more = {});

    std::size_t count() const { return count_; }

    /// Replaces `cells` with those of a region, rising. Its edges must lie on cuts, as those of the given regions,
    /// of region() and of merge() do.
    void find(BufferId buffer, const Region& region, std::vector<CellId>& cells) const;

    Region region(BufferId buffer, CellId cell) const;

    /// Few regions that cover exactly these rising cells of one buffer.
    std::vector<Region> merge(BufferId buffer, std::span<const CellId> cells) const;

private:
    /// The buffer seen as lines of `pitch` bytes. Without tiles it is one line.
    struct Grid {
        Bytes size = 0;
        Bytes pitch = 0;
        std::vector<Bytes> columns; ///< cuts within a line, from 0 to the pitch
        std::vector<Bytes> lines;   ///< cuts between lines
        std::uint32_t first_cell = 0;
    };
    static Grid cut(Bytes size, Bytes pitch, const std::vector<Region>& regions);

    IdVector<BufferId, Grid> grids_;
    std::size_t count_ = 0;
};

} // namespace dovetail
