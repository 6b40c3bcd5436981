// A libFuzzer target for every reader. The first byte chooses the reader. Only InputError may come of bad
// input, and what is written of an import must read back.

#include <dovetail/importers/import.hpp>
#include <dovetail/workloads/load.hpp>
#include <dovetail/workloads/text.hpp>

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

using namespace dovetail;

namespace {

/// For the readers that take only a path.
class InputFile {
public:
    explicit InputFile(std::string_view bytes) { std::ofstream(path, std::ios::binary) << bytes; }
    ~InputFile() { std::filesystem::remove(path); }

    const std::string path = std::filesystem::temp_directory_path() / ("dovetail-fuzz-" + std::to_string(getpid()));
};

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    if (size == 0) return 0;
    const std::string_view bytes(reinterpret_cast<const char*>(data) + 1, size - 1);
    const std::map<int, std::string_view> formats{{'f', "flowshop"}, {'s', "stg"},  {'d', "dot"}, {'c', "wfcommons"},
                                                  {'x', "dax"},      {'j', "jobs"}, {'n', "nsys"}};
    std::string written;
    try {
        if (data[0] == 'w') parse_workload(bytes, "fuzz");
        if (data[0] == 'm') parse_machine(bytes, "fuzz");
        if (data[0] == 'e') parse_size(bytes, "fuzz");
        if (data[0] == 't') written = import_file("torch", InputFile(bytes).path).to_yaml();
        if (data[0] == 'q') written = import_file("nsys", InputFile(bytes).path).to_yaml();
        if (const auto format = formats.find(data[0]); format != formats.end())
            written = import_text(format->second, decode_text(bytes, "fuzz"), "fuzz").to_yaml();
    } catch (const InputError&) {
        return 0;
    }
    if (!written.empty()) parse_workload(written, "fuzz");
    return 0;
}
