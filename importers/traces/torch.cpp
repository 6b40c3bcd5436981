// PyTorch's traces run to gigabytes, so they are read event by event and never held whole.

#include <dovetail/importers/numbers.hpp>
#include <dovetail/importers/traces/mended_json.hpp>
#include <dovetail/importers/traces/trace.hpp>
#include <dovetail/workloads/text.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <zlib.h>

#include <cstring>

namespace dovetail::traces {

namespace {

/// zlib passes a file that is not compressed through.
class GzipBuffer : public std::streambuf {
public:
    explicit GzipBuffer(const std::string& path) : file_(gzopen(path.c_str(), "rb"), gzclose) {
        if (!file_) throw InputError(path, {}, fmt::format("cannot be read: {}", std::strerror(errno)));
    }

private:
    int_type underflow() override {
        const int count = gzread(file_.get(), bytes_.data(), static_cast<unsigned>(bytes_.size()));
        if (count <= 0) return traits_type::eof();
        setg(bytes_.data(), bytes_.data(), bytes_.data() + count);
        return traits_type::to_int_type(bytes_[0]);
    }

    std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
    std::vector<char> bytes_ = std::vector<char>(256 * KiB);
};

struct Event {
    std::string phase;
    std::string category;
    std::string name;
    std::string kind;
    /// A double cannot hold nanoseconds since 1970.
    std::optional<long double> start;
    double duration = -1;
    double pid = 0;
    double tid = 0;
    std::optional<double> device, stream, bytes, awaited_stream;
    double correlation = 0;
    double record = 0;
    double blocks = 0;
    double blocks_per_multiprocessor = 0;
};

std::uint64_t id_of(double value) {
    return value >= 0 && value < 1e18 ? static_cast<std::uint64_t>(value) : 0;
}

/// A trace is of one process, so the bits that would name it stay empty. ROCm's streams are addresses.
std::uint32_t local_id_of(double value) {
    return static_cast<std::uint32_t>(id_of(value));
}

class TorchReader final : public nlohmann::json_sax<nlohmann::json> {
public:
    Trace trace;
    bool saw_events = false;
    std::size_t fault_at = 0; ///< the byte, from 1, at which the text stops being JSON
    bool cut_off = false;

    bool null() override { return true; }
    bool boolean(bool /*value*/) override { return true; }
    bool binary(binary_t& /*value*/) override { return true; }
    bool number_integer(std::int64_t value) override { return number(value); }
    bool number_unsigned(std::uint64_t value) override { return number(value); }
    bool number_float(double value, const std::string& text) override {
        return number(key_ == "ts" ? std::strtold(text.c_str(), nullptr) : value);
    }

    bool string(std::string& value) override {
        if (section_ == Section::devices && key_ == "name") trace.gpus.emplace(trace.gpus.size(), value);
        if (section_ != Section::events) return true;
        const bool in_event = depth_ == event_depth_;
        if (in_event && key_ == "ph")
            event_.phase = value;
        else if (in_event && key_ == "cat")
            event_.category = lower_case(value);
        else if (in_event && key_ == "name")
            event_.name = value;
        else if (key_ == "kind")
            event_.kind = value;
        else if (const auto parsed = importing::parse_number(value))
            number(*parsed);
        return true;
    }

    bool key(std::string& name) override {
        key_ = name;
        return true;
    }

    bool start_array(std::size_t /*size*/) override {
        if (depth_ == 0 || (depth_ == 1 && key_ == "traceEvents")) {
            section_ = Section::events;
            event_depth_ = depth_ + 2;
            saw_events = true;
        } else if (depth_ == 1 && (key_ == "deviceProperties" || key_ == "computeProperties")) {
            section_ = Section::devices;
        }
        ++depth_;
        return true;
    }
    bool end_array() override {
        if (--depth_ == 1) section_ = Section::other;
        return true;
    }
    bool start_object(std::size_t /*size*/) override {
        ++depth_;
        return true;
    }
    bool end_object() override {
        if (depth_-- == event_depth_ && section_ == Section::events) add(std::exchange(event_, {}));
        return true;
    }

    bool parse_error(std::size_t position, const std::string& /*token*/,
                     const nlohmann::json::exception& error) override {
        cut_off = std::string_view(error.what()).find("unexpected end of input") != std::string_view::npos ||
                  std::string_view(error.what()).find("missing closing quote") != std::string_view::npos;
        fault_at = std::max<std::size_t>(position, 1);
        return false;
    }

private:
    enum class Section : std::uint8_t { other, events, devices };

    bool number(long double exact) {
        const auto value = static_cast<double>(exact);
        if (section_ == Section::devices && key_ == "numSms") trace.multiprocessors = value;
        if (section_ != Section::events) return true;
        if (depth_ == event_depth_) {
            if (key_ == "ts")
                event_.start = exact;
            else if (key_ == "dur")
                event_.duration = value;
            else if (key_ == "pid")
                event_.pid = value;
            else if (key_ == "tid")
                event_.tid = value;
        } else if (key_ == "device")
            event_.device = value;
        else if (key_ == "stream")
            event_.stream = value;
        else if (key_ == "bytes" || key_ == "size")
            event_.bytes = value;
        else if (key_ == "correlation")
            event_.correlation = value;
        else if (key_ == "grid")
            event_.blocks = std::max(event_.blocks, 1.0) * value;
        else if (key_ == "blocks per SM")
            event_.blocks_per_multiprocessor = value;
        else if (key_ == "wait_on_stream")
            event_.awaited_stream = value;
        else if (key_ == "wait_on_cuda_event_record_corr_id")
            event_.record = value;
        return true;
    }

    void add(const Event& event) {
        if (event.phase != "X") return;
        if (!event.start || event.duration < 0 || (event.start == 0 && event.duration == 0)) {
            if (event.category == "kernel" || event.category.ends_with("memcpy") || event.category.ends_with("memset"))
                ++trace.untimed;
            return;
        }
        if (!origin_) origin_ = event.start;
        const auto start = static_cast<Micros>(*event.start - *origin_);
        const Interval time{start, start + event.duration};
        const std::string& category = event.category;
        const Correlation correlation = local_id_of(event.correlation);
        const auto device = static_cast<std::uint32_t>(id_of(event.device.value_or(event.pid)));
        const std::uint64_t stream = local_id_of(event.stream.value_or(event.tid));

        trace.sites.add(category, event.name, {event.pid, event.tid}, time.start, time.end, correlation);
        if (category == "cuda_runtime" || category == "cuda_driver" || category == "runtime") {
            Call call{kind_of_call(event.name), time, id_of(std::abs(event.tid))};
            if (event.bytes) call.bytes = id_of(*event.bytes);
            trace.calls.try_emplace(correlation, call);
        } else if (category == "user_annotation" || event.name.starts_with("ProfilerStep")) {
            if (!category.starts_with("gpu")) trace.ranges.push_back({event.name, time});
        } else if (category == "cuda_sync") {
            if (event.name == "Stream Wait Event" && event.awaited_stream >= 0)
                trace.waits[correlation] = {device, stream, local_id_of(*event.awaited_stream),
                                            local_id_of(event.record)};
        } else if (category == "kernel") {
            trace.activities.push_back({OpKind::kernel,
                                        short_kernel_name(event.name),
                                        time,
                                        device,
                                        stream,
                                        correlation,
                                        {},
                                        false,
                                        event.blocks});
            if (trace.multiprocessors == 0 && event.blocks_per_multiprocessor > 0)
                trace.multiprocessors = std::round(event.blocks / event.blocks_per_multiprocessor);
        } else if (category.ends_with("memcpy") || category.ends_with("memset")) {
            Activity copy{kind_of_copy(category + event.name + event.kind), "", time, device, stream, correlation};
            if (event.bytes) copy.bytes = id_of(*event.bytes);
            copy.pageable = event.name.find("Pageable") != std::string::npos;
            trace.activities.push_back(copy);
        }
    }

    Section section_ = Section::other;
    std::size_t depth_ = 0;
    std::size_t event_depth_ = 0;
    std::string key_;
    Event event_;
    std::optional<long double> origin_;
};

TorchReader read_events(const std::string& path, bool mend) {
    GzipBuffer file(path);
    MendedJson mended(file);
    std::istream stream(mend ? static_cast<std::streambuf*>(&mended) : &file);
    TorchReader reader;
    nlohmann::json::sax_parse(stream, &reader);
    return reader;
}

} // namespace

Trace read_torch(const std::string& path) {
    // Mending has to guess where a string ends, so a file that is JSON never goes through it.
    TorchReader reader = read_events(path, false);
    if (const std::size_t fault = reader.fault_at; fault != 0) {
        if (!reader.cut_off) reader = read_events(path, true);
        if (reader.cut_off)
            throw InputError(path, {},
                             "the trace is cut off; let the profiler finish writing, and copy the whole file");
        if (reader.fault_at != 0)
            throw InputError(path, {},
                             fmt::format("this is not valid JSON at byte {}; give a file from torch.profiler's "
                                         "export_chrome_trace, or name a workload's file .yaml",
                                         fault));
    }
    if (!reader.saw_events)
        throw InputError(
            path, {},
            "there are no 'traceEvents' here; give a file from torch.profiler's "
            "export_chrome_trace, or name a workload's file .yaml; 'dovetail import wfcommons' converts a workflow");
    reader.trace.sites.resolve();
    return std::move(reader.trace);
}

} // namespace dovetail::traces
