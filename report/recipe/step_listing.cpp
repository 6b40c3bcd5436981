#include <dovetail/report/recipe/folding.hpp>
#include <dovetail/report/recipe/name_series.hpp>
#include <dovetail/report/recipe/names.hpp>
#include <dovetail/report/recipe/step_listing.hpp>
#include <dovetail/report/table.hpp>
#include <dovetail/report/text.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>

namespace dovetail::recipe {

namespace {

constexpr std::size_t most_step_rows = 30;
constexpr std::size_t step_column_width = 50;

std::string_view verb_of(OpKind kind) {
    switch (kind) {
    case OpKind::kernel: return "launch";
    case OpKind::h2d: return "upload";
    case OpKind::d2h: return "download";
    case OpKind::d2d: return "copy";
    case OpKind::memset: return "fill";
    case OpKind::host: return "host runs";
    case OpKind::sync: return "host waits at";
    case OpKind::disk_read: return "read";
    case OpKind::disk_write: return "write";
    }
    return {};
}

bool computes(const Step& step) {
    return !step.moves_value() && !runs_on_host_thread(step.kind);
}

std::size_t rows_needed(const std::vector<Item>& items) {
    std::size_t rows = items.size();
    for (const Item& item : items) rows += rows_needed(item.body);
    return rows;
}

/// Which of the items to show in about that many rows: those that stand for the most steps.
std::vector<bool> choose_shown(const std::vector<Item>& items, std::size_t rows) {
    std::vector<bool> shown(items.size(), rows_needed(items) <= rows);
    if (rows_needed(items) <= rows) return shown;
    std::vector<std::pair<std::size_t, std::size_t>> by_weight;
    by_weight.reserve(items.size());
    for (std::size_t at = 0; at < items.size(); ++at) by_weight.emplace_back(items[at].step_count(), at);
    std::ranges::stable_sort(by_weight, std::greater{}, [](const auto& entry) { return entry.first; });
    std::size_t used = 0;
    for (const auto& [weight, at] : by_weight) {
        const bool opens_gap = at > 0 && !shown[at - 1];
        const std::size_t cost = (opens_gap ? 2 : 1) + rows_needed(items[at].body);
        if (used > 0 && used + cost > rows) break;
        shown[at] = true;
        used += cost;
    }
    return shown;
}

class StepListing {
public:
    StepListing(const Machine& machine, const Schedule& schedule)
        : machine_(machine), workload_(*schedule.workload), plan_(schedule.plan) {
        std::map<std::string, std::set<std::string>> subjects;
        for (const Step& step : plan_.steps) subjects[name_pattern(subject(step))].insert(subject(step));
        for (const auto& [like, names] : subjects) series_.try_emplace(like, names);
    }

    std::string text() {
        const std::vector<Item> items = fold_loops(single_steps([](const Step& /*step*/) { return true; }));
        const bool is_mixed = std::ranges::any_of(plan_.steps, computes) && !std::ranges::all_of(plan_.steps, computes);
        if (rows_needed(items) <= most_step_rows || !is_mixed)
            add_rows(items, "", most_step_rows);
        else
            add_kernels_then_totals();
        return "The host issues, in this order:\n" + table_to_text(table_);
    }

private:
    /// The copies under a memory limit, and the host's steps in a trace, often follow no pattern where the kernels do.
    void add_kernels_then_totals() {
        constexpr std::size_t total_rows = 8;
        add_rows(fold_loops(single_steps(computes)), "", most_step_rows - total_rows);
        std::vector<Item> totals;
        for (const Item& other : single_steps(std::not_fn(computes))) {
            if (other.shape == totals.size()) totals.emplace_back();
            Item& total = totals[other.shape];
            total.steps.push_back(other.steps.front());
            total.fewest = total.most = total.steps.size();
        }
        table_.rows.push_back({"and between them, in no short loop:"});
        add_rows(totals, "  ", total_rows);
    }

    /// A copy of a buffer goes by the buffer's name, and any other step by its op's.
    std::string subject(const Step& step) const {
        if (step.moves_value() && !step.operands.empty())
            return workload_.buffers[step.operands.front().access.buffer].name;
        return step_name(workload_, step);
    }

    std::string pattern(const Step& step) const {
        return fmt::format("{} {}", verb_of(step.kind), name_pattern(subject(step)));
    }

    /// Shapes are numbered as they first appear.
    std::vector<Item> single_steps(const std::function<bool(const Step&)>& is_listed) const {
        std::map<std::string, std::uint32_t> shapes;
        std::vector<Item> items;
        for (const StepId id : plan_.steps.ids())
            if (const Step& step = plan_.steps[id]; is_listed(step)) {
                const auto unused = static_cast<std::uint32_t>(shapes.size());
                items.push_back({.shape = shapes.try_emplace(pattern(step), unused).first->second, .steps = {id}});
            }
        return items;
    }

    void add_rows(const std::vector<Item>& items, const std::string& indent, std::size_t rows) {
        const std::vector<bool> shown = choose_shown(items, rows);
        std::size_t left_out = 0;
        const auto close_gap = [&] {
            if (left_out > 0)
                table_.rows.push_back(
                    {fmt::format("{}… {}", indent, counted(std::exchange(left_out, 0), "other step"))});
        };
        for (std::size_t at = 0; at < items.size(); ++at) {
            const Item& item = items[at];
            if (!shown[at]) {
                left_out += item.step_count();
                continue;
            }
            close_gap();
            const std::string times =
                item.fewest == item.most ? std::to_string(item.most) : fmt::format("{} to {}", item.fewest, item.most);
            if (item.body.empty()) {
                table_.rows.push_back(row_of(item, item.most == 1 ? indent : fmt::format("{}{} × ", indent, times)));
                continue;
            }
            table_.rows.push_back({fmt::format("{}repeat {} times:", indent, times)});
            add_rows(item.body, indent + "  ", rows > 2 ? rows - 2 : 1);
        }
        close_gap();
    }

    std::vector<std::string> row_of(const Item& item, const std::string& lead) const {
        const Step& first = plan_.steps[item.steps.front()];
        std::set<std::uint32_t> streams;
        std::set<DeviceId> devices;
        std::set<Bytes> sizes;
        std::set<std::string> awaited;
        std::vector<std::string> subjects;
        subjects.reserve(item.steps.size());
        for (const StepId id : item.steps) {
            const Step& step = plan_.steps[id];
            streams.insert(index(step.stream));
            devices.insert(step.device);
            sizes.insert(step.bytes);
            subjects.push_back(subject(step));
            for (const StepId wait : step.waits) awaited.insert(pattern(plan_.steps[wait]));
        }
        std::string what = fmt::format("{}{} ", lead, verb_of(first.kind));
        const std::size_t room = step_column_width - std::min(step_column_width, display_width(what));
        what += series_.at(name_pattern(subjects.front())).describe(subjects, room);
        const std::string size = *sizes.rbegin() == 0 ? ""
                                 : sizes.size() == 1  ? format_size(*sizes.begin())
                                                      : "≤ " + format_size(*sizes.rbegin());
        const std::string where =
            devices.size() == 1 ? machine_.devices[first.device].name : counted(devices.size(), "device");
        return {what, size, where, fmt::format("{}", fmt::join(streams, ",")),
                fmt::format("{}", fmt::join(awaited, ", "))};
    }

    const Machine& machine_;
    const Workload& workload_;
    const Plan& plan_;
    std::map<std::string, NameSeries> series_; ///< by the pattern of their names
    Table table_{.columns = {{"Step", Align::left, step_column_width},
                             {"Each", Align::right},
                             {"On", Align::left, 12},
                             {"Stream", Align::left, 12},
                             {"Waits for", Align::left, 60}}};
};

} // namespace

std::string list_steps(const Machine& machine, const Schedule& schedule) {
    return schedule.plan.steps.empty() ? "" : StepListing(machine, schedule).text();
}

} // namespace dovetail::recipe
