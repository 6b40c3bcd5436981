#include "edits.hpp"

#include "wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace dovetail::advice {

namespace {

enum class Action : std::uint8_t { pin, drop_upload, drop_download, move, drop_sync, wait, capture };

struct Place {
    Cure cure = Cure::pin;
    Action action = Action::pin;
    std::vector<OpId> ops;
    OpId event = no_id<OpId>;
    Bytes bytes = 0;
};

class EditList {
public:
    EditList(const WrittenProgram& written, const DraftProgram& draft, const std::set<Cure>& cures)
        : written_(written), draft_(draft), before_(written.workload.ops), after_(draft.workload.ops), cures_(cures) {}

    std::vector<Edit> run() {
        for (const OpId id : before_.ids()) draft_.removed[id] ? note_removal(id) : note_changes(id);
        for (const Capture& capture : draft_.captures) places_.push_back({Cure::graph, Action::capture, capture});
        std::ranges::stable_sort(places_, [](const Place& a, const Place& b) {
            return std::tuple(a.cure, a.action, b.bytes, b.ops.size()) <
                   std::tuple(b.cure, b.action, a.bytes, a.ops.size());
        });
        std::vector<Edit> edits;
        edits.reserve(places_.size());
        for (const Place& place : places_) edits.push_back(edit_at(place));
        return edits;
    }

private:
    void add(Cure cure, Action action, OpId id, OpId event = no_id<OpId>) {
        const bool streams_matter = action == Action::move || action == Action::wait;
        const auto [entry, is_new] =
            known_.try_emplace({cure, action, before_[id].kind, streams_matter ? stream_of(after_[id]) : StreamId{},
                                action == Action::wait ? stream_of(after_[event]) : StreamId{}, written_.source_of(id)},
                               places_.size());
        if (is_new) places_.push_back({cure, action, {}, event});
        places_[entry->second].ops.push_back(id);
        places_[entry->second].bytes += before_[id].bytes;
    }

    Cure first_given(std::initializer_list<Cure> wanted) const {
        const auto* const found = std::ranges::find_if(wanted, [&](Cure cure) { return cures_.contains(cure); });
        return found == wanted.end() ? *cures_.begin() : *found;
    }

    void note_removal(OpId id) {
        const OpKind kind = before_[id].kind;
        if (kind == OpKind::h2d) add(Cure::keep_resident, Action::drop_upload, id);
        if (kind == OpKind::d2h)
            add(first_given({Cure::drop_download, Cure::keep_resident}), Action::drop_download, id);
        if (kind == OpKind::sync)
            add(first_given({Cure::drop_sync, Cure::drop_download, Cure::keep_resident}), Action::drop_sync, id);
    }

    void note_changes(OpId id) {
        const auto has_moved = [&](OpId op) { return before_[op].stream != after_[op].stream; };
        if (before_[id].memory != after_[id].memory) add(Cure::pin, Action::pin, id);
        if (has_moved(id)) add(Cure::overlap, Action::move, id);
        // The host's waits are kept as they were, unless its own accesses need one.
        if (!is_on_device(after_[id]) && after_[id].accesses.empty()) return;
        for (const OpId earlier : after_[id].after) {
            if (!is_on_device(after_[earlier])) continue;
            const bool had_event =
                std::ranges::count(before_[id].after, earlier) > 0 &&
                (!is_on_device(before_[id]) || stream_of(before_[id]) != stream_of(before_[earlier]));
            if (had_event) continue;
            add(has_moved(id) || has_moved(earlier)
                    ? Cure::overlap
                    : first_given({Cure::drop_sync, Cure::keep_resident, Cure::drop_download}),
                Action::wait, id, earlier);
        }
    }

    Edit edit_at(const Place& place) const {
        const OpId first = place.ops.front();
        Edit edit{.kind = place.cure, .source = written_.source_of(first)};
        std::set<BufferId> buffers;
        for (const OpId id : place.ops) {
            edit.ops.push_back(before_[id].name);
            if (before_[id].moves_value())
                for (const Access& access : before_[id].accesses) buffers.insert(access.buffer);
        }
        for (const BufferId buffer : buffers) edit.buffers.push_back(written_.workload.buffers[buffer].name);
        const Op& op = draft_.removed[first] ? before_[first] : after_[first];
        if (is_on_device(op) || op.stream) edit.stream = index(stream_of(op));
        if (place.action == Action::wait) edit.event = before_[place.event].name;
        edit.text = instruction(place, edit) + (edit.source.empty() ? "." : fmt::format(" ({}).", edit.source));
        return edit;
    }

    std::string instruction(const Place& place, const Edit& edit) const {
        const std::string ops = some_names(edit.ops);
        const std::string direction = before_[place.ops.front()].kind == OpKind::h2d ? "upload" : "download";
        switch (place.action) {
        case Action::pin:
            return edit.buffers.empty()
                       ? fmt::format("Give the {} {} pinned host memory that is allocated once", direction, ops)
                       : fmt::format("Pin {}", some_names(edit.buffers));
        case Action::drop_upload: return fmt::format("Keep the data on the device, and remove the upload {}", ops);
        case Action::drop_download: return fmt::format("Keep the host's copy, and remove the download {}", ops);
        case Action::move:
            return fmt::format("Issue the {} {} on a new stream, {}", direction, ops, edit.stream.value_or(0));
        case Action::drop_sync: return fmt::format("Remove the sync {}", ops);
        case Action::wait:
            return fmt::format("Record an event after '{}', and make {} wait for it before '{}'{}", edit.event,
                               edit.stream ? fmt::format("stream {}", *edit.stream) : "the host", edit.ops.front(),
                               edit.ops.size() > 1 ? fmt::format("; likewise before {} more", edit.ops.size() - 1)
                                                   : "");
        default:
            return fmt::format("Capture the {} ops from '{}' to '{}' in a CUDA graph, and launch that instead",
                               edit.ops.size(), edit.ops.front(), edit.ops.back());
        }
    }

    const WrittenProgram& written_;
    const DraftProgram& draft_;
    const IdVector<OpId, Op>& before_;
    const IdVector<OpId, Op>& after_;
    const std::set<Cure>& cures_;
    std::vector<Place> places_;
    std::map<std::tuple<Cure, Action, OpKind, StreamId, StreamId, std::string>, std::size_t> known_;
};

} // namespace

std::vector<Edit> list_edits(const WrittenProgram& written, const DraftProgram& draft, const std::set<Cure>& cures) {
    return EditList(written, draft, cures).run();
}

} // namespace dovetail::advice
