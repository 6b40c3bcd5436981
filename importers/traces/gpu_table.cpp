#include <dovetail/importers/traces/gpu_table.hpp>
#include <dovetail/workloads/quantity.hpp>
#include <dovetail/workloads/text.hpp>

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <cmath>

namespace dovetail::traces {

using importing::CsvRow;
using importing::Word;

namespace {

/// "Start (ns)" and "Start(sec)" are both "start", and "Src Mem Kd" and "SrcMemType" both "srcmemkd".
std::string key_of(const Word& title) {
    static const std::map<std::string, std::string> other_titles{
        {"stream", "strm"},         {"gridx", "grdx"},          {"gridy", "grdy"},
        {"gridz", "grdz"},          {"size", "bytes"},          {"thru", "throughput"},
        {"srcmemtype", "srcmemkd"}, {"dstmemtype", "dstmemkd"}, {"correlationid", "corrid"}};
    std::string key = lower_case(title.text.substr(0, title.text.find_first_of("(:[")));
    std::erase_if(key, [](char c) { return c < 'a' || c > 'z'; });
    const auto other = other_titles.find(key);
    return other == other_titles.end() ? key : other->second;
}

Word unit_in(Word title) {
    const std::size_t open = title.text.find_first_of("(:[");
    title.text =
        open == std::string::npos ? "" : boost::trim_copy_if(title.text.substr(open + 1), boost::is_any_of(")] "));
    boost::ireplace_all(title.text, "sec", "s");
    boost::ireplace_all(title.text, "Bps", "B/s");
    return title;
}

} // namespace

bool GpuTable::is_header(const CsvRow& row) {
    return std::ranges::count(row, "start", key_of) > 0 && std::ranges::count(row, "duration", key_of) > 0;
}

GpuTable::GpuTable(const CsvRow& header, char separator) : decimal_comma_(separator == ';') {
    for (std::size_t place = 0; place < header.size(); ++place)
        columns_[key_of(header[place])] = {place, unit_in(header[place])};
    if (!has("name")) header[0].reject("the table has no column 'Name'");
    if (!has("strm"))
        header[0].reject(
            "the table has no column 'Strm' or 'Stream'; make it with 'nsys stats --report cuda_gpu_trace' "
            "or 'nvprof --print-gpu-trace'");
}

bool GpuTable::take_units(const CsvRow& row) {
    if (find_unit(text(row, "start")) == nullptr) return false;
    for (auto& [key, column] : columns_) {
        column.unit = row[column.place];
        if (column.unit.text.find('B') == 1) column.unit.text.insert(1, "i"); // nvprof's MB is 2^20 bytes
    }
    return true;
}

std::string GpuTable::text(const CsvRow& row, const std::string& key) const {
    return has(key) ? row[columns_.at(key).place].text : "";
}

double GpuTable::number(const CsvRow& row, const std::string& key) const {
    if (text(row, key).empty()) return 0;
    Word cell = row[columns_.at(key).place];
    if (decimal_comma_) boost::replace_all(cell.text, ",", ".");
    return cell.number(in_quotes(key));
}

double GpuTable::quantity(const CsvRow& row, const std::string& key, const std::string& usual_unit) const {
    if (!has(key)) return 0;
    const Word& stated = columns_.at(key).unit;
    const UnitOfMeasure* unit = find_unit(stated.text.empty() ? usual_unit : stated.text);
    if (unit == nullptr) stated.reject("unknown unit " + in_quotes(stated.text));
    return number(row, key) * unit->factor * std::pow(10.0, unit->exponent);
}

} // namespace dovetail::traces
