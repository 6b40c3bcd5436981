#include <dovetail/report/recipe/folding.hpp>

#include <algorithm>
#include <map>
#include <span>

namespace dovetail::recipe {

namespace {

constexpr std::size_t longest_body = 256;
constexpr int deepest_nesting = 6;

/// Takes in the same item of a later round.
void absorb(Item& item, const Item& later) {
    item.fewest = std::min(item.fewest, later.fewest);
    item.most = std::max(item.most, later.most);
    item.steps.insert(item.steps.end(), later.steps.begin(), later.steps.end());
    for (std::size_t at = 0; at < item.body.size(); ++at) absorb(item.body[at], later.body[at]);
}

class LoopFolder {
public:
    explicit LoopFolder(std::vector<Item> items) : items_(std::move(items)) {
        for (const Item& item : items_) first_loop_shape_ = std::max(first_loop_shape_, item.shape + 1);
    }

    std::vector<Item> fold() && {
        for (int depth = 0; depth < deepest_nesting; ++depth) {
            const std::size_t before = items_.size();
            for (std::size_t period = 1; period <= longest_body && 2 * period <= items_.size(); ++period)
                fold_period(period);
            if (items_.size() == before) break;
        }
        return std::move(items_);
    }

private:
    void fold_period(std::size_t period) {
        std::size_t kept = 0;
        const auto keep = [&](std::size_t at) {
            if (kept != at) items_[kept] = std::move(items_[at]);
            ++kept;
        };
        for (std::size_t at = 0; at < items_.size();) {
            std::size_t matching = 0;
            while (at + matching + period < items_.size() &&
                   items_[at + matching].shape == items_[at + matching + period].shape)
                ++matching;
            if (matching < period) {
                for (const std::size_t last = at + matching; at <= last; ++at) keep(at);
                continue;
            }
            const std::size_t length = (matching / period + 1) * period;
            items_[kept++] = loop_over(std::span(items_).subspan(at, length), period);
            at += length;
        }
        items_.resize(kept);
    }

    Item loop_over(std::span<Item> rounds, std::size_t period) {
        std::size_t repetitions = 0;
        for (const Item& item : rounds) repetitions += item.most;
        for (std::size_t at = period; at < rounds.size(); ++at) absorb(rounds[at % period], rounds[at]);
        if (period == 1) {
            rounds.front().fewest = rounds.front().most = repetitions;
            return std::move(rounds.front());
        }
        Item loop{.fewest = rounds.size() / period, .most = rounds.size() / period};
        std::vector<std::uint32_t> shapes;
        for (Item& item : rounds.first(period)) {
            shapes.push_back(item.shape);
            loop.body.push_back(std::move(item));
        }
        const auto unused = static_cast<std::uint32_t>(first_loop_shape_ + loop_shapes_.size());
        loop.shape = loop_shapes_.try_emplace(shapes, unused).first->second;
        return loop;
    }

    std::vector<Item> items_;
    std::uint32_t first_loop_shape_ = 0;
    std::map<std::vector<std::uint32_t>, std::uint32_t> loop_shapes_;
};

} // namespace

std::size_t Item::step_count() const {
    std::size_t count = steps.size();
    for (const Item& item : body) count += item.step_count();
    return count;
}

std::vector<Item> fold_loops(std::vector<Item> items) {
    return LoopFolder(std::move(items)).fold();
}

} // namespace dovetail::recipe
