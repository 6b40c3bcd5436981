#include <dovetail/model/verify/happens_before.hpp>

#include <algorithm>
#include <array>
#include <unordered_map>

namespace dovetail::verification {

namespace {

constexpr unsigned leaf_bits = 5;
constexpr unsigned branch_bits = 3;
constexpr std::size_t leaf_width = std::size_t{1} << leaf_bits;
constexpr std::size_t branch_width = std::size_t{1} << branch_bits;

std::size_t child_of(std::uint32_t stream, unsigned level) {
    return (stream >> (leaf_bits + (level - 1) * branch_bits)) % branch_width;
}

} // namespace

/// Holds nothing but steps that precede its maker, so whoever follows the maker learns nothing from it.
struct HappensBefore::Node {
    StepId maker{};
};

/// For each stream, one more than the last of its steps that is known to have ended. The owner's stream may lag.
struct HappensBefore::Leaf : Node {
    std::array<std::uint32_t, leaf_width> ended{};
};

struct HappensBefore::Branch : Node {
    std::array<Clock, branch_width> children;
};

HappensBefore::HappensBefore(const Plan& plan)
    : plan_(plan), streams_(plan.steps.size()), before_on_stream_(plan.steps.size()),
      followers_left_(plan.steps.size()), clocks_(plan.steps.size()) {
    std::unordered_map<StreamId, std::uint32_t> numbers;
    std::vector<StepId> last_on_stream;
    for (const StepId id : plan.steps.ids()) {
        const auto [entry, is_new] = numbers.try_emplace(plan.steps[id].stream, last_on_stream.size());
        if (is_new) last_on_stream.push_back(no_id<StepId>);
        streams_[id] = entry->second;
        before_on_stream_[id] = std::exchange(last_on_stream[entry->second], id);
        if (before_on_stream_[id] != no_id<StepId>) ++followers_left_[before_on_stream_[id]];
        for (const StepId waited : plan.steps[id].waits) ++followers_left_[waited];
    }
    for (std::size_t reach = leaf_width; reach < numbers.size(); reach *= branch_width) ++levels_;
}

void HappensBefore::enter(StepId step) {
    current_ = step;
    clock_ = nullptr;
    if (const StepId before = before_on_stream_[step]; before != no_id<StepId>) {
        clock_ = clocks_[before];
        release(before);
    }
    if (host_step_ != no_id<StepId>) wait_for(host_step_, host_clock_);
    for (const StepId waited : plan_.steps[step].waits) {
        wait_for(waited, clocks_[waited]);
        release(waited);
    }
    if (followers_left_[step] > 0) clocks_[step] = clock_;
    if (runs_on_host_thread(plan_.steps[step].kind)) {
        host_step_ = step;
        host_clock_ = clock_;
    }
}

/// Whether `step` is `owner` or precedes it, by the owner's clock.
bool HappensBefore::knows(const Clock& clock, StepId owner, StepId step) const {
    if (step > owner) return false;
    const std::uint32_t stream = streams_[step];
    if (stream == streams_[owner]) return true;
    const Node* node = clock.get();
    for (unsigned level = levels_; level > 0 && node != nullptr; --level)
        node = static_cast<const Branch*>(node)->children[child_of(stream, level)].get();
    return node != nullptr && static_cast<const Leaf*>(node)->ended[stream % leaf_width] > index(step);
}

void HappensBefore::wait_for(StepId step, const Clock& its_clock) {
    if (!follows(step)) clock_ = with(merged(clock_, its_clock, levels_, step, its_clock), levels_, step);
}

/// The later entries of two nodes at one place in the current clock and in that of the step that it waits for.
HappensBefore::Clock HappensBefore::merged(const Clock& own, const Clock& other, unsigned level, StepId waited,
                                           const Clock& waited_clock) const {
    if (other == nullptr || other == own || follows(other->maker)) return own;
    if (own == nullptr || knows(waited_clock, waited, own->maker)) return other;
    if (level == 0) {
        Leaf leaf = static_cast<const Leaf&>(*own);
        const auto& theirs = static_cast<const Leaf&>(*other).ended;
        for (std::size_t at = 0; at < leaf_width; ++at) leaf.ended[at] = std::max(leaf.ended[at], theirs[at]);
        leaf.maker = current_;
        return std::make_shared<Leaf>(leaf);
    }
    Branch branch{{current_}};
    const auto& ours = static_cast<const Branch&>(*own).children;
    const auto& theirs = static_cast<const Branch&>(*other).children;
    for (std::size_t at = 0; at < branch_width; ++at)
        branch.children[at] = merged(ours[at], theirs[at], level - 1, waited, waited_clock);
    return std::make_shared<Branch>(std::move(branch));
}

/// A copy of the node in which `step`, which it does not know yet, has ended.
HappensBefore::Clock HappensBefore::with(const Clock& clock, unsigned level, StepId step) const {
    const std::uint32_t stream = streams_[step];
    if (level == 0) {
        auto leaf = std::make_shared<Leaf>(clock == nullptr ? Leaf{} : static_cast<const Leaf&>(*clock));
        leaf->maker = current_;
        leaf->ended[stream % leaf_width] = index(step) + 1;
        return leaf;
    }
    auto branch = std::make_shared<Branch>(clock == nullptr ? Branch{} : static_cast<const Branch&>(*clock));
    branch->maker = current_;
    Clock& child = branch->children[child_of(stream, level)];
    child = with(child, level - 1, step);
    return branch;
}

void HappensBefore::release(StepId step) {
    if (--followers_left_[step] == 0) clocks_[step] = nullptr;
}

} // namespace dovetail::verification
