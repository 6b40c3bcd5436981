#pragma once

#include "draft_program.hpp"
#include "needless_waits.hpp"

#include <dovetail/model/machine.hpp>
#include <dovetail/model/verdict.hpp>

#include <set>

namespace dovetail::advice {

/// What there is to cure in a written program.
struct Symptoms {
    Symptoms(const WrittenProgram& program, const Machine& machine);

    std::vector<OpId> pageable_copies;
    NeedlessCopies copies;
    NeedlessWaits waits;
    /// Host ops of a trace that allocate and free the pageable memory of tensors which go up and down.
    std::vector<OpId> allocations;
};

/// The program after these cures.
DraftProgram apply_cures(const WrittenProgram& program, const Symptoms& symptoms, const std::set<Cure>& cures,
                         const Machine& machine);

} // namespace dovetail::advice
