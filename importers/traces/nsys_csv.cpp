#include <dovetail/importers/traces/gpu_table.hpp>
#include <dovetail/importers/traces/omitted_graphs.hpp>
#include <dovetail/workloads/text.hpp>

#include <boost/algorithm/string.hpp>

#include <cmath>

namespace dovetail::traces {

namespace {

using importing::CsvRow;

std::optional<Bytes> size_in(const GpuTable& table, const CsvRow& row, Micros time) {
    const std::string cell = table.text(row, "bytes");
    const char* key = cell.empty() && table.has_unit("unifiedmemory") ? "unifiedmemory" : "bytes";
    if (table.text(row, key).empty()) return std::nullopt;
    // Old versions count bytes and name no unit, but megabytes show by a fraction, or by their three decimals.
    const double number = table.number(row, key);
    const bool has_decimals = number != std::floor(number) || cell.ends_with(".000") || cell.ends_with(",000");
    const double stated = table.quantity(row, key, has_decimals ? "MB" : "B");
    // Megabytes are rounded to three places, so the throughput says more about a small copy.
    const bool is_rounded = std::fmod(std::round(stated), 1000) == 0 && (has_decimals || table.has_unit(key));
    const double moved = table.quantity(row, "throughput", "MB/s") * time;
    return static_cast<Bytes>(
        std::min(1e18, std::round(is_rounded && stated < 1e5 && std::abs(moved - stated) <= 500 ? moved : stated)));
}

/// "NVIDIA L20 (0)"
std::uint32_t read_device(const std::string& cell, Trace& trace) {
    const std::size_t open = std::min(cell.rfind('('), cell.size());
    const std::string number = boost::trim_copy_if(cell.substr(open), boost::is_any_of("() "));
    const auto device = static_cast<std::uint32_t>(std::clamp(importing::parse_number(number).value_or(0), 0.0, 1e9));
    trace.gpus.try_emplace(device, trimmed(cell.substr(0, open)));
    return device;
}

bool names_copy(const std::string& name) {
    return name.starts_with("[CUDA") || name.starts_with("[Unified Memory Memcpy");
}

Activity read_op(const GpuTable& table, const CsvRow& row, Trace& trace) {
    const std::string name = table.text(row, "name");
    const Micros start = table.quantity(row, "start", "ns");
    Activity op{.time = {start, start + table.quantity(row, "duration", "ns")},
                .device = read_device(table.text(row, "device"), trace),
                .stream = static_cast<std::uint32_t>(static_cast<std::uint64_t>(table.number(row, "strm"))),
                .correlation = static_cast<std::uint32_t>(static_cast<std::uint64_t>(table.number(row, "corrid")))};
    if (names_copy(name)) {
        op.kind = kind_of_copy(name);
        op.bytes = size_in(table, row, op.time.length());
        op.pageable =
            op.is_copy() && lower_case(table.text(row, op.kind == OpKind::h2d ? "srcmemkd" : "dstmemkd")) == "pageable";
        // A prefetch has a call of its own.
        op.on_demand = boost::contains(name, "Unified") && op.correlation == no_correlation;
    } else {
        op.name = short_kernel_name(name.substr(0, name.rfind(" ["))); // old nvprof adds the call: "scale [112]"
        op.blocks = table.number(row, "grdx") * table.number(row, "grdy") * table.number(row, "grdz");
    }
    return op;
}

} // namespace

Trace read_nsys_csv(std::string_view text, const std::string& file) {
    importing::CsvReader csv(text, file, GpuTable::is_header);
    if (csv.header().empty())
        throw InputError(file, {1, 1},
                         "found no 'Start' and 'Duration' columns; make the file with 'nsys stats --report "
                         "cuda_gpu_trace --format csv', or for a table of jobs use 'dovetail import jobs'");
    GpuTable table(csv.header(), csv.separator());
    Trace trace;
    CsvRow row = csv.next();
    const bool is_nvprof = !row.empty() && table.take_units(row);
    for (row = is_nvprof ? csv.next() : row; !row.empty(); row = csv.next()) {
        if (is_nvprof && row[0].text.starts_with("==")) continue; // a message
        const std::string name = table.text(row, "name");
        if (name.empty()) row[0].reject("this row has no name; the file may be cut off, so make it again");
        // nvprof also lists calls, and counts of page faults.
        if (is_nvprof && table.text(row, "strm").empty() && !names_copy(name)) continue;
        if (table.text(row, "start").empty() || table.text(row, "duration").empty())
            ++trace.untimed;
        else
            trace.add(read_op(table, row, trace));
    }
    if (!(table.has("srcmemkd") && table.has("dstmemkd")) && std::ranges::any_of(trace.activities, &Activity::is_copy))
        trace.notes.emplace_back(
            "the table does not say which copies use pageable memory, so they are taken as pinned");
    if (!is_nvprof) allow_for_omitted_graphs(trace);
    return trace;
}

} // namespace dovetail::traces
