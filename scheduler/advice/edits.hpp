#pragma once

#include "draft_program.hpp"

#include <dovetail/model/verdict.hpp>

#include <set>

namespace dovetail::advice {

/// What the user must do to get from the written program to the draft, which has these cures. Ops that need the same
/// change and come from the same source share an edit.
std::vector<Edit> list_edits(const WrittenProgram& written, const DraftProgram& draft, const std::set<Cure>& cures);

} // namespace dovetail::advice
