#include <dovetail/executor/stepping/replicas.hpp>
#include <dovetail/executor/unpacking_ops.hpp>

#include <utility>

namespace dovetail::stepping {

Replicas::Replicas(const Workload& workload, const Cells& cells, HostBuffers host, Lanes& lanes, Slots& slots,
                   Supplier supplier)
    : workload_(workload), cells_(cells), lanes_(lanes), slots_(slots), host_(std::move(host)),
      supplier_(std::move(supplier)), forms_(forms_of(workload)), cells_of_(workload.buffers.size()),
      state_(cells.count()) {
    for (const BufferId id : workload.buffers.ids()) {
        const Buffer& buffer = workload.buffers[id];
        roles_.add(buffer.starts.empty() ? Role::temporary : buffer.changes ? Role::changing : Role::constant);
        cells.find(id, {0, buffer.size}, cells_of_[id]);
    }
}

void Replicas::read_anew(BufferId buffer, const Marks& filled) {
    for (const CellId cell : cells_of_[buffer]) {
        Replica& on_host = state_[cell].on_host;
        on_host.valid = !host_[buffer].empty();
        on_host.written = filled;
        on_host.used.include(filled);
    }
}

void Replicas::begin_pass() {
    const Marks begun = lanes_.record(Lane::caller);
    if (!std::exchange(has_begun_, true)) slots_.set_vacated(begun);
    for (const BufferId id : roles_.ids())
        if (roles_[id] == Role::changing || (is_constant(id) && !state_[cells_of_[id].front()].on_host.valid))
            read_anew(id, begun);
    is_in_pass_ = true;
}

void Replicas::end_pass() {
    Marks done;
    for (const BufferId id : roles_.ids()) {
        if (is_constant(id)) continue;
        if (roles_[id] == Role::changing) save(id, cells_of_[id]);
        for (const CellId cell : cells_of_[id]) {
            state_[cell].on_host.valid = false;
            if (roles_[id] == Role::changing) done.include(state_[cell].on_host.used);
        }
    }
    for (Slot* slot : slots_.all())
        if (!is_constant(slot->place.buffer)) drop(*slot);
    lanes_.wait(Lane::caller, done);
    lanes_.record(Lane::caller); // for the next pass's stream, and the host, to wait for
    is_in_pass_ = false;
}

Slot& Replicas::occupy(const Place& place) {
    if (Slot* slot = slots_.find(place)) return *slot;
    for (Slot* other : slots_.in_way_of(place)) evict(*other);
    return slots_.open(place);
}

void Replicas::fetch(Slot& slot, std::span<const CellId> cells) {
    const BufferId buffer = slot.place.buffer;
    gather(buffer, cells, &slot);
    if (supplier_ && workload_.buffers[buffer].packs == no_id<BufferId> &&
        !std::ranges::all_of(cells, [&](CellId cell) { return replica(cell, &slot).valid; }))
        supply(slot);
}

void Replicas::supply(Slot& slot) {
    const BufferId buffer = slot.place.buffer;
    if (const auto form = forms_.find(buffer); form != forms_.end())
        if (Slot* on_device = slot_with(form->second)) return unpack(*on_device, slot);
    const Bytes size = workload_.buffers[buffer].size;
    lanes_.wait(Lane::uploads, last_used(slot));
    supplier_(buffer, slots_.bytes_of(slot.place).first(size));
    copied_[Lane::uploads] += size;
    note_filled(slot, lanes_.record(Lane::uploads));
}

Slot* Replicas::slot_with(BufferId buffer) {
    const Replica* found = valid_on_device(cells_of_[buffer].front());
    return found != nullptr ? found->slot : nullptr;
}

Marks Replicas::last_used(Slot& slot) {
    Marks used;
    for (const CellId cell : cells_of_[slot.place.buffer]) used.include(replica(cell, &slot).used);
    return used;
}

void Replicas::note_filled(Slot& slot, const Marks& done) {
    for (const CellId cell : cells_of_[slot.place.buffer])
        replica(cell, &slot) = {.slot = &slot, .valid = true, .written = done, .used = done};
    slot.used.include(done);
}

void Replicas::unpack(Slot& form, Slot& slot) {
    const BufferId packed = form.place.buffer, plain = slot.place.buffer;
    if (host_[packed].empty() || slot.holders > 0) return fetch(slot, cells_of_[plain]);
    if (std::ranges::all_of(cells_of_[plain], [&](CellId cell) { return replica(cell, &slot).valid; })) return;
    fetch(form, cells_of_[packed]);

    Marks ready = last_used(slot);
    for (const CellId cell : cells_of_[packed]) ready.include(replica(cell, &form).written);
    lanes_.wait(Lane::within_device, ready);
    lanes_.driver().unpack(Lane::within_device, slots_.bytes_of(form.place),
                           slots_.bytes_of(slot.place).first(workload_.buffers[plain].size));
    const Marks done = lanes_.record(Lane::within_device);
    for (const CellId cell : cells_of_[packed]) replica(cell, &form).used.include(done);
    form.used.include(done);
    note_filled(slot, done);
}

void Replicas::save(BufferId buffer, std::span<const CellId> cells) {
    gather(buffer, cells, nullptr);
}

Replicas::Replica& Replicas::replica(CellId cell, Slot* slot) {
    if (slot == nullptr) return state_[cell].on_host;
    std::vector<Replica>& replicas = state_[cell].on_device;
    if (const auto known = std::ranges::find(replicas, slot, &Replica::slot); known != replicas.end()) return *known;
    slot->cells.push_back(cell);
    return replicas.emplace_back(Replica{.slot = slot, .written = slot->vacated, .used = slot->vacated});
}

Replicas::Replica* Replicas::valid_on_device(CellId cell, const Slot* other_than) {
    for (Replica& one : state_[cell].on_device)
        if (one.valid && one.slot != other_than) return &one;
    return nullptr;
}

void Replicas::gather(BufferId buffer, std::span<const CellId> cells, Slot* to) {
    std::vector<std::pair<Slot*, std::vector<CellId>>> by_source;
    for (const CellId cell : cells) {
        if (replica(cell, to).valid) continue;
        const Replica* source = valid_on_device(cell);
        if (source == nullptr) source = &state_[cell].on_host;
        if (!source->valid) continue;
        auto group = std::ranges::find_if(by_source, [&](const auto& entry) { return entry.first == source->slot; });
        if (group == by_source.end()) group = by_source.insert(group, {source->slot, {}});
        group->second.push_back(cell);
    }
    for (const auto& [from, group] : by_source) copy(buffer, group, from, to);
}

void Replicas::copy(BufferId buffer, std::span<const CellId> cells, Slot* from, Slot* to) {
    const Buffer& described = workload_.buffers[buffer];
    if (to == nullptr && host_[buffer].empty())
        host_[buffer] = {spills_.emplace_back(lanes_.driver().allocate_pinned(described.size)).get(), described.size};

    const auto lies_in_both = [&](const Region& region) {
        return (from == nullptr || holds(from->place.region, region)) &&
               (to == nullptr || holds(to->place.region, region));
    };
    std::vector<Region> pieces = cells_.merge(buffer, cells);
    if (!std::ranges::all_of(pieces, lies_in_both)) {
        pieces.clear();
        for (const CellId cell : cells) pieces.push_back(cells_.region(buffer, cell));
    }
    const auto view = [&](const Slot* slot, const Region& piece) {
        return slot == nullptr ? view_of(host_[buffer], piece) : slots_.view(slot->place, piece);
    };
    const Lane lane = from == nullptr ? Lane::uploads : to == nullptr ? Lane::downloads : Lane::within_device;
    std::vector<Transfer> transfers;
    for (const Region& piece : pieces) {
        transfers.push_back({view(from, piece), view(to, piece)});
        copied_[lane] += piece.bytes();
    }

    Marks ready;
    for (const CellId cell : cells) {
        ready.include(replica(cell, from).written);
        ready.include(replica(cell, to).used);
    }
    lanes_.wait(lane, ready);
    lanes_.driver().copy(lane, transfers, described.memory);
    const Marks done = lanes_.record(lane);
    for (const CellId cell : cells) {
        replica(cell, from).used.include(done);
        replica(cell, to) = {.slot = to, .valid = true, .written = done, .used = done};
    }
    for (Slot* slot : {from, to})
        if (slot != nullptr) slot->used.include(done);
}

/// Even a value that the plan has no more use for is saved, since an op out of turn may have.
void Replicas::evict(Slot& slot) {
    if (is_constant(slot.place.buffer)) return drop(slot);
    std::vector<CellId> unsaved;
    for (const CellId cell : slot.cells)
        if (!state_[cell].on_host.valid && replica(cell, &slot).valid && valid_on_device(cell, &slot) == nullptr)
            unsaved.push_back(cell);
    std::ranges::sort(unsaved);
    save(slot.place.buffer, unsaved);
    drop(slot);
}

void Replicas::drop(Slot& slot) {
    for (const CellId cell : slot.cells)
        std::erase_if(state_[cell].on_device, [&](const Replica& one) { return one.slot == &slot; });
    lanes_.driver().discard(slots_.bytes_of(slot.place), slot.used);
    slots_.close(slot);
}

Marks Replicas::lend(Slot& slot, std::span<const CellId> cells, AccessMode mode) {
    Marks ready;
    for (const CellId cell : cells) {
        Replica& lent = replica(cell, &slot);
        ready.include(writes(mode) ? lent.used : lent.written);
        if (!writes(mode)) continue;
        state_[cell].on_host.valid = false;
        for (Replica& one : state_[cell].on_device) one.valid = &one == &lent;
        ++state_[cell].writers;
    }
    ++slot.holders;
    return ready;
}

void Replicas::take_back(Slot& slot, std::span<const CellId> cells, AccessMode mode, const Marks& done) {
    for (const CellId cell : cells) {
        Replica& lent = replica(cell, &slot);
        lent.used.include(done);
        if (!writes(mode)) continue;
        lent.written = done;
        --state_[cell].writers;
    }
    slot.used.include(done);
    --slot.holders;
}

bool Replicas::is_being_written(std::span<const CellId> cells) const {
    return std::ranges::any_of(cells, [&](CellId cell) { return state_[cell].writers > 0; });
}

void Replicas::rebind(BufferId buffer, std::span<std::byte> memory) {
    host_[buffer] = memory;
    if (is_constant(buffer)) {
        Marks uploaded;
        for (const CellId id : cells_of_[buffer]) {
            Cell& cell = state_[id];
            while (!cell.on_device.empty()) drop(*cell.on_device.back().slot);
            uploaded[Lane::uploads] = std::max(uploaded[Lane::uploads], cell.on_host.used[Lane::uploads]);
            cell.on_host.valid = false;
        }
        lanes_.synchronize(uploaded);
        if (is_in_pass_) read_anew(buffer, lanes_.record(Lane::caller));
    }
}

} // namespace dovetail::stepping
