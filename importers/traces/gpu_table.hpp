#pragma once

#include <dovetail/importers/csv.hpp>

#include <map>

namespace dovetail::traces {

/// The columns of a table of GPU ops, as any version of Nsight Systems or nvprof titles them. They are known by
/// Nsight's present titles, in lower case.
class GpuTable {
public:
    static bool is_header(const importing::CsvRow& row);

    GpuTable(const importing::CsvRow& header, char separator);
    /// Says whether this is nvprof's row of units, which then hold for the rest.
    bool take_units(const importing::CsvRow& row);

    bool has(const std::string& key) const { return columns_.contains(key); }
    bool has_unit(const std::string& key) const { return has(key) && !columns_.at(key).unit.text.empty(); }
    /// A column that the table lacks is empty.
    std::string text(const importing::CsvRow& row, const std::string& key) const;
    /// 0 for an empty cell.
    double number(const importing::CsvRow& row, const std::string& key) const;
    /// In bytes and microseconds, by the column's unit or else the usual one.
    double quantity(const importing::CsvRow& row, const std::string& key, const std::string& usual_unit) const;

private:
    struct Column {
        std::size_t place = 0;
        importing::Word unit;
    };
    std::map<std::string, Column> columns_;
    bool decimal_comma_;
};

} // namespace dovetail::traces
