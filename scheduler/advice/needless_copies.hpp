#pragma once

#include "written_program.hpp"

namespace dovetail::advice {

/// Copies that bring bytes to where they already are, in the order of issue. Where a program names no buffers, their
/// sizes and their order are all the evidence.
struct NeedlessCopies {
    std::vector<OpId> downloads;       ///< of what never changed
    std::vector<OpId> returned;        ///< the uploads whose bytes those take back, where no buffer is named
    std::vector<OpId> uploads;         ///< of what was uploaded before
    Bytes resident_bytes = 0;          ///< what must stay on the device to do without `uploads`
    bool downloads_are_likely = false; ///< otherwise new results would look the same
    bool uploads_are_likely = false;   ///< otherwise new inputs would look the same
};

NeedlessCopies find_needless_copies(const WrittenProgram& program);

} // namespace dovetail::advice
