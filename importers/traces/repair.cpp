#include <dovetail/importers/traces/page_faults.hpp>
#include <dovetail/importers/traces/repair.hpp>
#include <dovetail/importers/traces/timestamps.hpp>

namespace dovetail::traces {

namespace {

void complete_from_call(Activity& op, const Call& call) {
    if (!op.bytes && op.kind != OpKind::kernel) op.bytes = call.bytes;
    // A small upload travels with its command, so it holds the host no more than a pinned one.
    if (op.kind == OpKind::h2d && op.bytes && op.bytes <= 64 * KiB && op.time.start > call.time.end + 2 * back_to_back)
        op.pageable = false;
}

} // namespace

void repair(Trace& trace) {
    trace.calls.erase(no_correlation);
    for (Activity& op : trace.activities)
        if (const Call* call = trace.call_of(op)) complete_from_call(op, *call);
    trace.sort_by_start();
    drop_untimed(trace);
    split_off_page_faults(trace);
    separate_overlaps(trace);
}

} // namespace dovetail::traces
