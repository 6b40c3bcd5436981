#include <dovetail/importers/traces/database.hpp>
#include <dovetail/importers/traces/trace.hpp>

#include <map>

namespace dovetail::traces {

namespace {

using Row = Database::Row;

/// A global id holds its process in bits 24 to 47.
std::uint64_t in_process(const Row& row, std::string_view column) {
    const auto global = static_cast<std::uint64_t>(row.number("globalPid") | row.number("globalTid"));
    return (global >> 24 & 0xFFFFFF) << 32 | static_cast<std::uint32_t>(row.number(column));
}

Interval time_of(const Row& row) {
    if (!row.has("start")) return {};
    return {static_cast<double>(row.number("start")) / 1000, static_cast<double>(row.number("end")) / 1000};
}

Activity activity_of(const Row& row, OpKind kind) {
    return {kind,
            "",
            time_of(row),
            static_cast<std::uint32_t>(row.number("deviceId")),
            in_process(row, "streamId"),
            in_process(row, "correlationId")};
}

Activity copy_of(const Row& row) {
    enum : std::uint8_t {
        to_device = 1,
        to_host,
        to_array,
        array_to_host,
        unified_to_device = 11,
        unified_to_host,
        unified_to_peer
    };
    constexpr int pageable = 0, unknown_cause = 0, prefetch = 1;
    const std::int64_t kind = row.number("copyKind");
    const bool up = kind == to_device || kind == to_array || kind == unified_to_device;
    const bool down = kind == to_host || kind == array_to_host || kind == unified_to_host;
    Activity copy = activity_of(row, up ? OpKind::h2d : down ? OpKind::d2h : OpKind::d2d);
    copy.bytes = std::max<std::int64_t>(row.number("bytes"), 0);
    copy.pageable = copy.is_copy() && kind < unified_to_device && row.number(up ? "srcKind" : "dstKind") == pageable;
    const std::int64_t cause = row.number("migrationCause");
    copy.on_demand = kind >= unified_to_device && kind <= unified_to_peer &&
                     (cause == unknown_cause ? row.number("correlationId") == 0 : cause != prefetch);
    return copy;
}

void read_waits(const Database& database, Trace& trace) {
    constexpr int stream_wait = 2;
    std::map<std::uint64_t, std::map<Correlation, std::uint64_t>> records; // the stream, by event and by call
    database.for_each("CUPTI_ACTIVITY_KIND_CUDA_EVENT", [&](const Row& row) {
        records[in_process(row, "eventId")][in_process(row, "correlationId")] = in_process(row, "streamId");
    });
    database.for_each("CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", [&](const Row& row) {
        const Activity wait = activity_of(row, OpKind::sync);
        const auto& of_event = records[in_process(row, "eventId")];
        auto record = of_event.lower_bound(wait.correlation);
        if (row.number("syncType") != stream_wait || record == of_event.begin()) return;
        --record;
        trace.waits[wait.correlation] = {wait.device, wait.stream, record->second, record->first};
    });
}

/// Each process numbers the GPUs that it may see from 0, so two ranks can both call theirs device 0.
void number_devices_as_the_host_does(const Database& database, Trace& trace) {
    std::map<std::pair<std::uint64_t, std::int64_t>, std::uint32_t> gpus; // by process and its own number
    database.for_each("TARGET_INFO_CUDA_DEVICE", [&](const Row& row) {
        if (row.has("gpuId"))
            gpus[{row.number("pid"), row.number("cudaId")}] = static_cast<std::uint32_t>(row.number("gpuId"));
    });
    const auto renumber = [&](auto& user) {
        if (const auto gpu = gpus.find({process_of(user.stream), user.device}); gpu != gpus.end())
            user.device = gpu->second;
    };
    for (Activity& activity : trace.activities) renumber(activity);
    for (auto& [call, wait] : trace.waits) renumber(wait);
}

} // namespace

Trace read_nsys_sqlite(const std::string& path) {
    const Database database(path);
    // Its tables have the same names as Nsight's, and other meanings.
    database.for_each("CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL", [&](const Row&) {
        throw InputError(path, {},
                         "this is nvprof's own file; make a table of it with 'nvprof --import-profile FILE "
                         "--print-gpu-trace --csv --log-file trace.csv', and import that");
    });
    std::unordered_map<std::int64_t, std::string> strings;
    database.for_each("StringIds", [&](const Row& row) { strings[row.number("id")] = row.text("value"); });

    Trace trace;
    for (const char* table : {"CUPTI_ACTIVITY_KIND_KERNEL", "CUPTI_ACTIVITY_KIND_GRAPH_TRACE"})
        database.for_each(table, [&](const Row& row) {
            Activity kernel = activity_of(row, OpKind::kernel);
            kernel.blocks = 1;
            for (const char* side : {"gridX", "gridY", "gridZ"}) kernel.blocks *= static_cast<double>(row.number(side));
            kernel.name = row.text("shortName").empty() ? "graph" : short_kernel_name(strings[row.number("shortName")]);
            trace.add(std::move(kernel));
        });
    database.for_each("CUPTI_ACTIVITY_KIND_MEMCPY", [&](const Row& row) { trace.add(copy_of(row)); });
    database.for_each("CUPTI_ACTIVITY_KIND_MEMSET", [&](const Row& row) {
        Activity fill = activity_of(row, OpKind::memset);
        fill.bytes = std::max<std::int64_t>(row.number("bytes"), 0);
        trace.add(std::move(fill));
    });
    database.for_each("CUPTI_ACTIVITY_KIND_RUNTIME", [&](const Row& row) {
        const Call call{kind_of_call(strings[row.number("nameId")]), time_of(row),
                        static_cast<std::uint64_t>(row.number("globalTid"))};
        if (row.number("correlationId") != 0 && call.time.end != 0 && call.time.length() >= 0)
            trace.calls.try_emplace(in_process(row, "correlationId"), call);
    });
    database.for_each("NVTX_EVENTS", [&](const Row& row) {
        const std::string name = row.text("textId").empty() ? row.text("text") : strings[row.number("textId")];
        if (row.number("end") > 0) trace.ranges.push_back({name, time_of(row)});
    });
    database.for_each("TARGET_INFO_GPU", [&](const Row& row) {
        trace.gpus[static_cast<std::uint32_t>(row.number("id"))] = row.text("name");
        trace.multiprocessors = static_cast<double>(row.number("smCount"));
    });
    read_waits(database, trace);
    number_devices_as_the_host_does(database, trace);
    return trace;
}

} // namespace dovetail::traces
