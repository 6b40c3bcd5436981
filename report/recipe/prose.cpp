#include <dovetail/model/lost_order.hpp>
#include <dovetail/report/recipe/buffer_groups.hpp>
#include <dovetail/report/recipe/names.hpp>
#include <dovetail/report/recipe/recipe.hpp>
#include <dovetail/report/recipe/step_listing.hpp>
#include <dovetail/report/table.hpp>
#include <dovetail/report/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace dovetail {

namespace recipe {
namespace {

constexpr std::size_t most_groups_of_a_kind = 6;

constexpr std::size_t widest_name = 40;

/// The first few of a list, and its last.
std::string abridged(const std::vector<std::string_view>& names, std::size_t most_named, std::string_view noun) {
    const auto shown = [](std::string_view name) { return shorten(printable(name), widest_name); };
    const bool is_whole = names.size() <= std::max<std::size_t>(most_named + 1, 3);
    std::string text;
    for (std::size_t at = 0; at < (is_whole ? names.size() : most_named); ++at)
        text += (at == 0 ? "" : ", ") + shown(names[at]);
    return is_whole ? text : fmt::format("{} … {} ({})", text, shown(names.back()), counted(names.size(), noun));
}

/// "w1 … w16 (16 buffers)" for an unbroken series, and else "w1, w4, w7".
std::string buffer_names(const Workload& workload, const std::set<BufferId>& buffers) {
    constexpr std::size_t most_named = 11;
    const std::string pattern = name_pattern(workload.buffers[*buffers.begin()].name);
    bool is_series = true;
    std::vector<std::string_view> names;
    for (std::uint32_t at = index(*buffers.begin()); at <= index(*buffers.rbegin()); ++at) {
        const std::string& name = workload.buffers[BufferId{at}].name;
        const bool is_listed = buffers.contains(BufferId{at});
        if (is_listed) names.emplace_back(name);
        is_series = is_series && is_listed == (name_pattern(name) == pattern);
    }
    return abridged(names, is_series ? 1 : most_named, "buffer");
}

/// The folded loop hides the order of ops with like names.
void add_order_facts(std::vector<Fact>& facts, const Schedule& schedule) {
    constexpr std::size_t most_named = 19;
    std::vector<OpId> order;
    std::vector<std::string_view> names;
    for (const Step& step : schedule.plan.steps)
        if (step.kind == OpKind::kernel && !schedule.workload->ops[step.op].unpacks) {
            order.push_back(step.op);
            names.emplace_back(schedule.workload->ops[step.op].name);
        }
    if (!std::ranges::is_sorted(order)) facts.push_back({"Order", "", abridged(names, most_named, "kernel")});
    if (std::optional<std::string> lost = describe_lost_order(schedule))
        facts.push_back({"Warning", "", std::move(*lost)});
}

Bytes group_bytes(const Plan& plan, const BufferGroup& group) {
    Bytes total = 0;
    for (const BlockId id : group.blocks) total += plan.blocks[id].region.bytes();
    return total;
}

std::string describe_group(const Machine& machine, const Schedule& schedule, const BufferGroup& group) {
    const Plan& plan = schedule.plan;
    const Bytes total = group_bytes(plan, group);
    std::string text = buffer_names(*schedule.workload, group.buffers) + ": ";
    if (group.stay == Stay::streamed) {
        Bytes largest = 0;
        for (const BlockId id : group.blocks) largest = std::max(largest, plan.blocks[id].region.bytes());
        text += fmt::format("{} pieces through {} of {}{}", group.blocks.size(), counted(group.slots, "slot"),
                            largest * group.blocks.size() == total ? "" : "up to ", format_size(largest));
    } else {
        text += format_size(total);
        if (group.blocks.size() > group.buffers.size()) text += fmt::format(" in {} pieces", group.blocks.size());
    }
    text += " on " + machine.devices[group.device].name;
    if (group.alternates) text += ", with other addresses in odd iterations";
    if (group.copied_in > 0) text += fmt::format("; {} copied in", format_size(group.copied_in));
    if (group.copied_out > 0) text += fmt::format("; {} copied out", format_size(group.copied_out));
    return text;
}

/// The largest groups that stay in this way, and one line for the rest.
void add_group_facts(std::vector<Fact>& facts, const Machine& machine, const Schedule& schedule,
                     std::vector<BufferGroup> groups, Stay stay, std::string label) {
    std::erase_if(groups, [&](const BufferGroup& group) { return group.stay != stay; });
    std::vector<std::pair<Bytes, const BufferGroup*>> by_size;
    by_size.reserve(groups.size());
    for (const BufferGroup& group : groups) by_size.emplace_back(group_bytes(schedule.plan, group), &group);
    std::ranges::stable_sort(by_size, std::greater{}, [](const auto& entry) { return entry.first; });
    std::set<BufferId> others;
    Bytes other_bytes = 0;
    for (std::size_t at = 0; at < by_size.size(); ++at) {
        const auto& [bytes, group] = by_size[at];
        if (at < most_groups_of_a_kind) {
            facts.push_back({std::exchange(label, ""), "", describe_group(machine, schedule, *group)});
        } else {
            others.insert(group->buffers.begin(), group->buffers.end());
            other_bytes += bytes;
        }
    }
    if (!others.empty())
        facts.push_back(
            {"", "", fmt::format("and {} of {}", format_size(other_bytes), counted(others.size(), "more buffer"))});
}

std::string describe_set_up(const Machine& machine, const Plan& plan) {
    std::set<StreamId> streams;
    std::set<StepId> awaited;
    for (const Step& step : plan.steps) {
        if (!runs_on_host_thread(step.kind)) streams.insert(step.stream);
        awaited.insert(step.waits.begin(), step.waits.end());
    }
    for (const CarriedWait& wait : plan.carried_waits) awaited.insert(wait.awaited);
    std::erase_if(awaited, [&](StepId id) { return runs_on_host_thread(plan.steps[id].kind); });
    std::string text = fmt::format("{} on {}, with {}", counted(plan.steps.size(), "step"),
                                   counted(streams.size(), "stream"), counted(awaited.size(), "event"));
    if (plan.launch == Launch::graph) text += ", captured once and launched as a graph";
    for (const DeviceId id : machine.devices.ids())
        if (const Bytes size = plan.arena_size(id); size > 0)
            text += fmt::format("; {} on {}", format_size(size), machine.devices[id].name);
    return text;
}

void add_host_memory_facts(std::vector<Fact>& facts, const Schedule& schedule) {
    const Plan& plan = schedule.plan;
    std::set<BufferId> in_place, staged, batched, packed;
    for (const Step& step : plan.steps)
        for (const auto& [access, block] : step.operands) {
            if (step.route == Route::staged) staged.insert(access.buffer);
            if (step.route == Route::batched) batched.insert(access.buffer);
            if (step.kind == OpKind::kernel && step.device != host_device && block == no_id<BlockId>)
                in_place.insert(access.buffer);
        }
    for (const PackedBuffer& form : plan.packed) packed.insert(form.buffer);
    const auto add = [&](const char* label, const std::set<BufferId>& buffers, std::string_view how) {
        if (!buffers.empty())
            facts.push_back({label, "", fmt::format("{}: {}", buffer_names(*schedule.workload, buffers), how)});
    };
    add("In place", in_place, "never copied, since kernels use the application's own memory");
    add("Pin", {plan.pinned_in_place.begin(), plan.pinned_in_place.end()}, "once, with cudaHostRegister");
    add("Stage", staged, "several threads copy them through pinned slots");
    add("Batch", batched, "one kernel copies many small pieces");
    add("Pack", packed, "compressed once, moved packed, and unpacked before each use");
}

} // namespace
} // namespace recipe

std::string recipe_to_text(const Machine& machine, const Schedule& schedule) {
    using recipe::Stay;
    const Plan& plan = schedule.plan;
    std::vector<Fact> facts{{"Recipe", "", recipe::describe_set_up(machine, plan)}};
    if (!schedule.findings.empty()) facts.push_back({"", "", "Do not follow it as it is: the verifier found faults."});
    if (plan.chunks > 1)
        facts.push_back({"Cut", "", fmt::format("each divisible op into up to {} chunks", plan.chunks)});
    const std::vector<recipe::BufferGroup> groups = recipe::group_buffers(schedule);
    recipe::add_group_facts(facts, machine, schedule, groups, Stay::resident, "Stays");
    recipe::add_group_facts(facts, machine, schedule, groups, Stay::held, "Held");
    recipe::add_group_facts(facts, machine, schedule, groups, Stay::streamed, "Streamed");
    recipe::add_host_memory_facts(facts, schedule);
    recipe::add_order_facts(facts, schedule);
    if (plan.overlaps)
        facts.push_back({"Overlap", "",
                         fmt::format("issue each iteration right after the last, with {} for earlier iterations",
                                     counted(plan.carried_waits.size(), "wait"))});
    return facts_to_text(facts) + '\n' + recipe::list_steps(machine, schedule);
}

} // namespace dovetail
