#pragma once

#include <dovetail/executor/stepping/lanes.hpp>
#include <dovetail/executor/stepping/slots.hpp>

#include <functional>

namespace dovetail::stepping {

/// Gives the uploads' lane the work of filling bytes of the arena with a whole constant that has no plain bytes in host
/// memory, since the host holds it only packed, or in a file.
using Supplier = std::function<void(BufferId constant, std::span<std::byte> to)>;

/// Knows where the present value of each cell is, and who last read and wrote each copy of it. It makes the copies
/// and waits that a request needs, and no others. The data is therefore right whatever is asked, in whatever order.
class Replicas {
public:
    /// Refers to all of these but `host` and `supplier`. With a supplier, constants must be accessed whole.
    Replicas(const Workload& workload, const Cells& cells, HostBuffers host, Lanes& lanes, Slots& slots,
             Supplier supplier);

    /// From here on the caller's lane, the application's memory has the values of the buffers that change.
    void begin_pass();
    /// Brings the results home, and makes the caller's lane wait until it may read and write them there.
    /// Only constants stay in the arena.
    void end_pass();

    /// The slot at this place. What is in its way is evicted, and must not be held.
    Slot& occupy(const Place& place);
    /// Gives the slot the present value of those cells that have one.
    void fetch(Slot& slot, std::span<const CellId> cells);
    /// Likewise for a whole constant, by unpacking its form there. Without a form it is uploaded plain.
    void unpack(Slot& form, Slot& slot);
    /// fetch() for the buffer's place on the host.
    void save(BufferId buffer, std::span<const CellId> cells);

    /// Lends cells to the caller's lane, and gives the moment that it must wait for.
    Marks lend(Slot& slot, std::span<const CellId> cells, AccessMode mode);
    void take_back(Slot& slot, std::span<const CellId> cells, AccessMode mode, const Marks& done);
    /// Such cells have no value that could be copied.
    bool is_being_written(std::span<const CellId> cells) const;

    /// Forgets the buffer's replicas, which must not be held. Of a constant, waits until its old memory has been read.
    /// A packed form has no value while its memory is empty.
    void rebind(BufferId buffer, std::span<std::byte> memory);

    /// A slot with the value of a buffer that is only ever accessed whole; null if there is none.
    Slot* slot_with(BufferId buffer);
    const std::vector<CellId>& cells_of(BufferId buffer) const { return cells_of_[buffer]; }
    bool is_constant(BufferId buffer) const { return roles_[buffer] == Role::constant; }
    std::span<std::byte> memory_of(BufferId buffer) const { return host_[buffer]; }
    /// The bytes that each lane has been given so far.
    const ByLane<Bytes>& copied() const { return copied_; }

private:
    enum class Role : std::uint8_t { changing, constant, temporary };

    struct Replica {
        Slot* slot = nullptr; ///< null: on the host
        bool valid = false;
        Marks written;
        Marks used; ///< read or written
    };
    struct Cell {
        Replica on_host;
        std::vector<Replica> on_device;
        std::uint32_t writers = 0; ///< accesses of acquired ops
    };

    Replica& replica(CellId cell, Slot* slot);
    Replica* valid_on_device(CellId cell, const Slot* other_than = nullptr);
    void gather(BufferId buffer, std::span<const CellId> cells, Slot* to);
    void copy(BufferId buffer, std::span<const CellId> cells, Slot* from, Slot* to);
    void supply(Slot& slot);
    Marks last_used(Slot& slot);
    void note_filled(Slot& slot, const Marks& done);
    void evict(Slot& slot);
    void drop(Slot& slot);
    void read_anew(BufferId buffer, const Marks& filled);

    const Workload& workload_;
    const Cells& cells_;
    Lanes& lanes_;
    Slots& slots_;
    HostBuffers host_;
    Supplier supplier_;
    std::map<BufferId, BufferId> forms_;
    IdVector<BufferId, Role> roles_;
    IdVector<BufferId, std::vector<CellId>> cells_of_;
    IdVector<CellId, Cell> state_;
    std::vector<std::shared_ptr<std::byte>> spills_; ///< for the temporaries that were evicted
    ByLane<Bytes> copied_;
    bool has_begun_ = false;
    bool is_in_pass_ = false;
};

} // namespace dovetail::stepping
