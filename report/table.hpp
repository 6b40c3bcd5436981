#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace dovetail {

inline constexpr std::size_t terminal_width = 100;

enum class Align : std::uint8_t { left, right };

struct Column {
    std::string title;
    Align align = Align::left;
    std::size_t widest = 40; ///< longer cells are cut in a terminal
};

/// A row with too few cells lets its last one run on over the rest of the line.
struct Table {
    std::vector<Column> columns;
    std::vector<std::vector<std::string>> rows;
};

/// A labelled statement, such as "Predicted", "12.35 ms", "1.2% above the lower bound". Any part may be empty.
struct Fact {
    std::string label;
    std::string figure;
    std::string text;
};

// Both make their input printable.

std::string table_to_text(const Table& table);
/// Labels in one column, and beside them the text, wrapped to the terminal's width.
std::string facts_to_text(const std::vector<Fact>& facts);

} // namespace dovetail
