#include "edits.hpp"

#include "wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace dovetail::advice {

namespace {

enum class Action : std::uint8_t { pin, unblock, drop_upload, drop_download, move, drop_sync, wait, capture };

struct Place {
    Cure cure = Cure::pin;
    Action action = Action::pin;
    std::vector<OpId> ops;
    OpId event = no_id<OpId>;
    Bytes bytes = 0;
};

/// PyTorch's blocking copy holds a sync, which the user cannot delete as such.
bool is_torch_copy(std::string_view source) {
    const std::string_view call = source.substr(0, source.find(' '));
    return call == "aten::to" || call == "aten::copy_";
}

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
            known_.try_emplace({cure, action, pins_buffer(action, id) ? OpKind::h2d : before_[id].kind,
                                streams_matter ? stream_of(after_[id]) : StreamId{},
                                action == Action::wait ? stream_of(after_[event]) : StreamId{}, source_of(action, id)},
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

    bool has_moved(OpId id) const { return !draft_.removed[id] && before_[id].stream != after_[id].stream; }

    bool is_new_wait(OpId id, OpId earlier) const {
        const bool was_named = std::ranges::count(before_[id].after, earlier) > 0;
        if (is_on_device(before_[id])) return !was_named || stream_of(before_[id]) == stream_of(before_[earlier]);
        if (!before_[id].accesses.empty()) return !was_named;
        // The host may have waited for the stream that a copy has left.
        return has_moved(earlier) && (written_.is_trace ? before_[earlier].kind == OpKind::d2h : !was_named);
    }

    void note_changes(OpId id) {
        if (before_[id].memory != after_[id].memory) add(Cure::pin, Action::pin, id);
        if (has_moved(id)) add(Cure::overlap, Action::move, id);
        if (before_[id].kind == OpKind::host && after_[id].after.empty())
            for (const OpId earlier : before_[id].after)
                if (before_[earlier].kind == OpKind::d2h && !draft_.removed[earlier])
                    add(Cure::pin, Action::unblock, earlier);
        for (const OpId earlier : std::set(after_[id].after.begin(), after_[id].after.end()))
            if (is_on_device(after_[earlier]) && is_new_wait(id, earlier))
                add(has_moved(id) || has_moved(earlier)
                        ? Cure::overlap
                        : first_given({Cure::drop_sync, Cure::keep_resident, Cure::drop_download}),
                    Action::wait, id, earlier);
    }

    /// A buffer is pinned where it is declared, for its uploads and its downloads alike.
    bool pins_buffer(Action action, OpId id) const { return action == Action::pin && !before_[id].accesses.empty(); }

    std::string source_of(Action action, OpId id) const {
        return pins_buffer(action, id) ? written_.source_of(before_[id].accesses.front().buffer)
                                       : written_.source_of(id);
    }

    Edit edit_at(const Place& place) const {
        const OpId first = place.ops.front();
        Edit edit{.kind = place.cure, .source = source_of(place.action, first)};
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
        const OpKind kind = before_[place.ops.front()].kind;
        const std::string ops = some_ops(kind == OpKind::sync  ? "sync"
                                         : kind == OpKind::h2d ? "upload"
                                                               : "download",
                                         edit.ops);
        switch (place.action) {
        case Action::pin:
            return edit.buffers.empty() ? "Use pinned host memory, allocated once, for " + ops
                                        : "Pin " + some_names(edit.buffers);
        case Action::unblock: return fmt::format("Make {} asynchronous", ops);
        case Action::drop_upload: return "Keep the data on the device, and remove " + ops;
        case Action::drop_download: return "Keep the host's copy, and remove " + ops;
        case Action::move:
            return fmt::format("Issue {}{} on a new stream, {}", ops,
                               is_page_fault(before_[place.ops.front()]) ? " as cudaMemPrefetchAsync" : "",
                               edit.stream.value_or(0));
        case Action::drop_sync:
            return is_torch_copy(edit.source) ? "Copy with non_blocking=True, which removes " + ops : "Remove " + ops;
        case Action::wait:
            return fmt::format(
                "Record an event after '{}', and make {} wait for it before '{}'{}", edit.event,
                is_on_device(before_[place.ops.front()]) ? fmt::format("stream {}", edit.stream.value_or(0))
                                                         : "the host",
                edit.ops.front(),
                edit.ops.size() > 1 ? fmt::format("; likewise before {} more", edit.ops.size() - 1) : "");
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
