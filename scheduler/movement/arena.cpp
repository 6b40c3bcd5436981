#include <dovetail/scheduler/movement/arena.hpp>

#include <algorithm>

namespace dovetail {

/// What taking some addresses costs, the most important part first.
struct Arena::Loss {
    std::uint32_t lateness = 0; ///< by how many ops it cuts the prefetch short
    double reload = 0;          ///< bytes lost, each divided by the ops until it is needed
    std::uint32_t last_use = 0;

    auto operator<=>(const Loss&) const = default;
    void add(const Loss& other) {
        lateness = std::max(lateness, other.lateness);
        reload += other.reload;
        last_use = std::max(last_use, other.last_use);
    }
};

struct Arena::Candidate {
    Extent extent;
    Loss loss;
    bool locked = false;
};

Extent Arena::reserve(Bytes size) {
    const Extent extent{floor_, padded(size)};
    cursor_ = top_ = floor_ += extent.size;
    return extent;
}

std::optional<Arena::Grant> Arena::take(BlockId block, Bytes size, const IdVector<BlockId, Tenancy>& tenants,
                                        std::uint32_t now, std::uint32_t prefetch) {
    size = padded(size);
    if (size <= capacity_ - top_) return take_at(block, top_, size);
    std::vector<Candidate> lots = survey(tenants, now, prefetch);
    return alignment_ == 0 ? take_pieces(block, size, std::move(lots)) : take_run(block, size, lots);
}

std::vector<Arena::Candidate> Arena::survey(const IdVector<BlockId, Tenancy>& tenants, std::uint32_t now,
                                            std::uint32_t prefetch) {
    // Looking at a moving window of a crowded arena keeps planning linear in the number of ops.
    constexpr std::size_t most_lots = 2048;
    auto lot = lots_.size() > most_lots ? lots_.lower_bound(cursor_) : lots_.begin();
    if (lot == lots_.end()) lot = lots_.begin();

    std::vector<Candidate> lots;
    lots.reserve(std::min(lots_.size(), most_lots) + 1);
    while (lots.size() < std::min(lots_.size(), most_lots)) {
        Candidate& candidate = lots.emplace_back(Candidate{{lot->first, lot->second.size}});
        if (lot->second.tenant != no_id<BlockId>) {
            const Tenancy& tenant = tenants[lot->second.tenant];
            const std::uint32_t needed =
                std::min(tenant.next_use, tenant.next_read > now ? tenant.next_read : Tenancy::never);
            candidate.locked = tenant.locked;
            candidate.loss.last_use = tenant.last_use + 1;
            candidate.loss.lateness = std::max(tenant.last_use + prefetch + 1, now) - now;
            if (!tenant.evicted && needed != Tenancy::never)
                candidate.loss.reload = static_cast<double>(lot->second.size) / (std::max(needed, now) - now + 1);
        }
        if (++lot != lots_.end()) continue;
        if (top_ < capacity_) lots.push_back({{top_, capacity_ - top_}});
        lot = lots_.begin();
        if (lots_.size() <= most_lots) break;
    }
    cursor_ = lot == lots_.end() ? floor_ : lot->first;
    return lots;
}

std::optional<Arena::Grant> Arena::take_run(BlockId block, Bytes size, const std::vector<Candidate>& lots) {
    std::optional<std::pair<Loss, Bytes>> best;
    for (std::size_t first = 0; first < lots.size(); ++first) {
        const Bytes offset = lots[first].extent.offset;
        Loss loss;
        Bytes end = offset;
        for (std::size_t at = first; at < lots.size() && end - offset < size; ++at) {
            if (lots[at].locked || lots[at].extent.offset != end) break;
            loss.add(lots[at].loss);
            if (best && best->first <= loss) break;
            end += lots[at].extent.size;
        }
        if (end - offset >= size) best = {loss, offset};
    }
    if (!best) return std::nullopt;
    return take_at(block, best->second, size);
}

std::optional<Arena::Grant> Arena::take_pieces(BlockId block, Bytes size, std::vector<Candidate> lots) {
    std::erase_if(lots, [](const Candidate& lot) { return lot.locked; });
    Bytes available = 0;
    for (Candidate& lot : lots) {
        available += lot.extent.size;
        lot.loss.reload /= static_cast<double>(lot.extent.size);
    }
    if (available < size) return std::nullopt;
    std::ranges::stable_sort(lots, std::less{}, &Candidate::loss);

    std::vector<Extent> pieces;
    for (auto lot = lots.begin(); size > 0; ++lot) {
        pieces.push_back({lot->extent.offset, std::min(size, lot->extent.size)});
        size -= pieces.back().size;
    }
    std::ranges::sort(pieces, {}, &Extent::offset);
    Grant grant;
    for (const Extent& piece : pieces) {
        if (!grant.extents.empty() && grant.extents.back().offset + grant.extents.back().size == piece.offset)
            grant.extents.back().size += piece.size;
        else
            grant.extents.push_back(piece);
    }
    for (const Extent extent : grant.extents) occupy(block, extent, grant);
    return grant;
}

Arena::Grant Arena::take_at(BlockId block, Bytes offset, Bytes size) {
    Grant grant{.extents = {{offset, padded(size)}}};
    occupy(block, grant.extents.front(), grant);
    return grant;
}

void Arena::split(Bytes offset) {
    if (offset >= top_) return;
    const auto around = std::prev(lots_.upper_bound(offset));
    if (around->first == offset) return;
    const Bytes kept = offset - around->first;
    lots_.emplace_hint(std::next(around), offset, Lot{around->second.size - kept, around->second.tenant});
    around->second.size = kept;
}

void Arena::occupy(BlockId block, Extent extent, Grant& grant) {
    if (extent.size == 0) return;
    const Bytes end = extent.offset + extent.size;
    split(extent.offset);
    split(end);
    auto lot = extent.offset >= top_ ? lots_.end() : lots_.find(extent.offset);
    for (; lot != lots_.end() && lot->first < end; lot = lots_.erase(lot))
        if (lot->second.tenant != no_id<BlockId>) grant.displaced.push_back(lot->second.tenant);
    lots_.emplace_hint(lot, extent.offset, Lot{extent.size, block});
    top_ = std::max(top_, end);
}

} // namespace dovetail
