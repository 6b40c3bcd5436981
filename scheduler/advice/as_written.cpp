#include "as_written.hpp"

#include "bottleneck.hpp"
#include "cures.hpp"
#include "edits.hpp"
#include "trials.hpp"
#include "wording.hpp"

#include <dovetail/model/costs.hpp>
#include <dovetail/model/simulate.hpp>
#include <dovetail/scheduler/lowering/literal.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace dovetail::advice {

namespace {

/// The most work for the user first, since a combination drops the earlier of two cures that do the same.
constexpr std::array written_cures{Cure::graph, Cure::overlap,       Cure::drop_sync,
                                   Cure::pin,   Cure::drop_download, Cure::keep_resident};

/// A replay may miss by this much without a word.
constexpr double least_written_gain = 0.03;

Selection only(Cure cure) {
    return Selection().set(std::ranges::find(written_cures, cure) - written_cures.begin());
}

std::set<Cure> cures_in(Selection selection) {
    std::set<Cure> cures;
    for (const Cure cure : written_cures)
        if ((selection & only(cure)).any()) cures.insert(cure);
    return cures;
}

std::string counted_as(std::size_t count, std::string_view one, std::string_view several) {
    return fmt::format("{} {}", count, count == 1 ? one : several);
}

class WrittenAdviser {
public:
    explicit WrittenAdviser(const WrittenCase& given)
        : given_(given), machine_(given.machine), program_(*given.as_written.workload), symptoms_(program_, machine_),
          replayed_(given.as_written.predicted.makespan), baseline_(given.recorded.value_or(replayed_)),
          trials_([this](Selection selection) { return simulate_with(selection); }) {
        trials_.remember({}, replayed_);
    }

    std::optional<Verdict> verdict() {
        if (replayed_ <= 0) return std::nullopt;
        Verdict verdict;
        for (const Selection selection : worthwhile()) verdict.proposals.push_back(proposal(selection));
        std::ranges::stable_sort(verdict.proposals, {}, &Proposal::predicted);
        const Micros best = verdict.proposals.empty() ? replayed_ : verdict.proposals.front().predicted;
        const bool blames_order = is_bound_by_order(best);
        if (given_.was_mended)
            verdict.text = fmt::format("With its races mended, it takes {}. ", format_time(replayed_));
        verdict.text += blames_order ? describe_order() : bottleneck() + "; " + prospect(verdict.proposals) + ".";
        if (std::ranges::any_of(program_.workload.ops, is_page_fault))
            verdict.notes.emplace_back("Some copies are page faults, which cudaMemPrefetchAsync would make faster.");
        note_guesses(verdict);
        if (!blames_order && is_plan_faster_than(best))
            verdict.notes.push_back(fmt::format("The plan above takes {}, since it also chooses the streams, the order "
                                                "and the way of each copy; --recipe shows how.",
                                                format_time(given_.planned->time())));
        return verdict;
    }

private:
    std::string bottleneck() const {
        const Schedule& schedule = given_.as_written;
        return describe_bottleneck(machine_, schedule.plan, schedule.predicted,
                                   explain(machine_, schedule.plan, schedule.predicted));
    }

    bool is_plan_faster_than(Micros time) const {
        constexpr double clear_gain = 0.05;
        return given_.planned != nullptr && given_.planned->time() < (1 - clear_gain) * time;
    }

    /// Whether other streams and another order, which no proposal chooses freely, gain more than the best proposal
    /// does. A trace's plan rests on inferred edges, which is too little for a verdict.
    bool is_bound_by_order(Micros best_proposal) const {
        if (program_.is_trace || !is_plan_faster_than(best_proposal)) return false;
        const Plan &plan = given_.planned->plan, &written = given_.as_written.plan;
        const bool gains_otherwise = plan.launch != written.launch || !plan.packed.empty() || plan.chunks > 1 ||
                                     std::ranges::count(plan.steps, Route::batched, &Step::route) > 0;
        return !gains_otherwise && best_proposal - given_.planned->time() > replayed_ - best_proposal;
    }

    std::string describe_order() const {
        return fmt::format("Bound by the order on its streams, where ops that could run side by side take turns; "
                           "dovetail's plan takes it from {} to {}, and --recipe shows how.",
                           format_time(replayed_), format_time(given_.planned->time()));
    }

    /// Of the directions in which pageable memory is copied.
    std::string pinned_rates() const {
        const auto is_copied = [&](OpKind kind) {
            return std::ranges::any_of(symptoms_.pageable_copies,
                                       [&](OpId id) { return program_.workload.ops[id].kind == kind; });
        };
        const auto rate = [&](DeviceId from, DeviceId to) {
            return fmt::format("{:.0f} GB/s", link_between(machine_, from, to).bandwidth / 1e3);
        };
        if (!is_copied(OpKind::d2h)) return "goes up at " + rate(host_device, first_device);
        const std::string down = "comes down at " + rate(first_device, host_device);
        return is_copied(OpKind::h2d) ? fmt::format("goes up at {} and {}", rate(host_device, first_device), down)
                                      : down;
    }

    DraftProgram draft_with(Selection selection) const {
        return apply_cures(program_, symptoms_, cures_in(selection), machine_);
    }

    std::optional<Micros> simulate_with(Selection selection) const {
        const DraftProgram draft = draft_with(selection);
        const Plan& written = given_.as_written.plan;
        try {
            const Plan plan = literal_plan(Problem(draft.workload, machine_,
                                                   {.launch = draft.captures.empty() ? written.launch : Launch::graph,
                                                    .memory_limit = written.memory_limit,
                                                    .host_memory_limit = written.host_memory_limit}));
            // Without buffers there is nothing to race for.
            if (!draft.workload.buffers.empty() && !verify(draft.workload, machine_, plan).empty()) return std::nullopt;
            return simulate_makespan(draft.workload, machine_, plan);
        } catch (const InputError&) {
            return std::nullopt; // a change that cannot be planned is not proposed
        }
    }

    bool has_room_for_residents() const {
        return symptoms_.copies.resident_bytes < machine_.devices[first_device].memory;
    }

    bool applies(Cure cure) const {
        const NeedlessCopies& copies = symptoms_.copies;
        switch (cure) {
        case Cure::pin: return !symptoms_.pageable_copies.empty();
        case Cure::overlap: return std::ranges::any_of(program_.workload.ops, &Op::moves_value);
        case Cure::drop_sync: return !symptoms_.waits.syncs.empty();
        case Cure::drop_download: return copies.downloads_are_likely && !copies.downloads.empty();
        case Cure::keep_resident:
            return copies.uploads_are_likely && !copies.uploads.empty() && has_room_for_residents();
        default: return has_graph_figures(machine_) && given_.as_written.plan.launch == Launch::streams;
        }
    }

    /// It must beat the replay too, or the model's own error would pass for a gain.
    bool gains(Selection selection, double least = least_written_gain) {
        return trials_.time(selection) <= (1 - least) * std::min(baseline_, replayed_);
    }

    std::vector<Selection> worthwhile() {
        std::vector<Selection> found;
        const auto consider = [&](Selection selection) {
            if (gains(selection) && std::ranges::count(found, selection) == 0) found.push_back(selection);
        };
        Selection all;
        for (const Cure cure : written_cures) {
            if (!applies(cure)) continue;
            all |= only(cure);
            consider(only(cure));
        }
        // Whoever streams data may lack the memory to keep it, and gets the best that does without.
        for (const Selection cures : {all, all & ~only(Cure::keep_resident)})
            if (gains(cures)) consider(trials_.useful_part(cures));
        return found;
    }

    Proposal proposal(Selection selection) {
        const std::set<Cure> cures = cures_in(selection);
        const Micros time = trials_.time(selection);
        Proposal proposal{.cures = {cures.begin(), cures.end()},
                          .predicted = time,
                          .saved = baseline_ - time,
                          .edits = list_edits(program_, draft_with(selection), cures)};
        std::vector<std::string> actions;
        for (const Cure cure : cures) {
            actions.push_back(action(cure));
            if (std::string text = assumption(cure); !text.empty()) proposal.assumptions.push_back(std::move(text));
            if (given_.borrowed.contains(cure)) proposal.assumptions.push_back(given_.borrowed.at(cure));
        }
        if (!symptoms_.allocations.empty() &&
            (cures.contains(Cure::pin) || cures.contains(Cure::drop_download) || cures.contains(Cure::keep_resident)))
            proposal.assumptions.emplace_back("The host's long work after those copies frees and allocates their "
                                              "memory, and ends once that memory is kept.");
        if (program_.is_trace && !cures.contains(Cure::graph))
            proposal.assumptions.emplace_back("The host's other work takes as long as it did under the profiler.");
        if (given_.was_mended) proposal.assumptions.emplace_back("The races are mended, which the time includes.");
        proposal.text = describe_gain(actions, baseline_, time);
        return proposal;
    }

    std::string action(Cure cure) const {
        switch (cure) {
        case Cure::pin:
            return "pinning the memory of " + counted_as(symptoms_.pageable_copies.size(), "copy", "copies");
        case Cure::overlap: return "giving the copies streams of their own";
        case Cure::drop_sync: return "dropping " + counted_as(symptoms_.waits.syncs.size(), "sync", "syncs");
        case Cure::drop_download:
            return "dropping " +
                   counted_as(symptoms_.copies.downloads.size(), "needless download", "needless downloads");
        case Cure::keep_resident:
            return fmt::format("keeping {} on the device", format_size(symptoms_.copies.resident_bytes));
        default: return "launching as a CUDA graph";
        }
    }

    std::string assumption(Cure cure) const {
        const bool is_declared = program_.declares_data;
        switch (cure) {
        case Cure::pin:
            return fmt::format("The memory is pinned beforehand and used again, and then {}.", pinned_rates());
        case Cure::overlap:
            return is_declared ? "The ops touch only what they declare."
                               : "The copies are asynchronous, and each has device memory of its own: no upload "
                                 "overwrites what an earlier op needs, and no kernel what a download still reads.";
        case Cure::drop_sync:
            return is_declared ? "At those syncs, the host touches only what its ops declare."
                               : "At those syncs, the host neither reads a result nor refills an upload's source, and "
                                 "later ops overwrite nothing that earlier ones still use.";
        case Cure::drop_download:
            return is_declared
                       ? "The host keeps its copy of what no op writes."
                       : "Those downloads take back weights that no kernel changed. That is inferred from their "
                         "sizes, which repeat the uploads before them; it is wrong for training.";
        case Cure::keep_resident:
            return fmt::format("The device has room for those {}{}.", format_size(symptoms_.copies.resident_bytes),
                               is_declared ? ", and the host does not change them between the uploads"
                                           : ", and they are uploaded beforehand. That every pass uploads the same "
                                             "bytes is inferred from their sizes");
        default:
            return "The same ops run again and again on the same addresses, so the graph is built beforehand, and "
                   "between them the host only launches.";
        }
    }

    std::string prospect(const std::vector<Proposal>& proposals) const {
        constexpr double tight = 0.1;
        if (!proposals.empty())
            return fmt::format("the best proposal takes it from {} to {}", format_time(baseline_),
                               format_time(proposals.front().predicted));
        const Micros bound = given_.as_written.bound.time;
        const bool is_tight = bound >= (1 - tight) * replayed_;
        return is_tight ? describe_room(replayed_, bound)
                        : fmt::format("no cure that was tried gains {:.0f}%", 100 * least_written_gain);
    }

    /// Large gains that hold only if the user knows what sizes cannot show. Most pipelines look a little like both, so
    /// each needs one more sign: pageable downloads, as a plain offloader's are, or a gain beyond every proposal.
    void note_guesses(Verdict& verdict) {
        constexpr double large_gain = 0.25;
        const NeedlessCopies& copies = symptoms_.copies;
        const auto note = [&](Cure cure, const std::string& condition) {
            if (gains(only(cure), large_gain))
                verdict.notes.push_back(fmt::format("{}, {} would take it to {}.", condition, action(cure),
                                                    format_time(trials_.time(only(cure)))));
        };
        if (!copies.downloads_are_likely && copies.downloads.size() > 1 &&
            program_.workload.ops[copies.downloads.front()].memory == HostMemory::pageable)
            note(Cure::drop_download, "If the downloads only take back what was uploaded, unchanged");
        if (!copies.uploads_are_likely && !copies.uploads.empty() && has_room_for_residents() &&
            (verdict.proposals.empty() || trials_.time(only(Cure::keep_resident)) < verdict.proposals[0].predicted))
            note(Cure::keep_resident, copies.downloads_are_likely ? "If the device has room for the weights"
                                                                  : "If the same bytes are uploaded each time");
    }

    const WrittenCase& given_;
    const Machine& machine_;
    WrittenProgram program_;
    Symptoms symptoms_;
    Micros replayed_;
    Micros baseline_;
    Trials trials_;
};

} // namespace

std::optional<Verdict> advise_as_written(const WrittenCase& given) {
    if (!given.as_written.findings.empty()) return std::nullopt;
    return WrittenAdviser(given).verdict();
}

} // namespace dovetail::advice
