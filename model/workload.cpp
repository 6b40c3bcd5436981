#include <dovetail/model/workload.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace dovetail {

std::string_view name_of(OpKind kind) {
    constexpr std::array names{"kernel", "h2d", "d2h", "d2d", "memset", "host", "sync"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(HostMemory memory) {
    constexpr std::array names{"pinned", "pageable", "mapped", "managed"};
    return names.at(static_cast<std::size_t>(memory));
}

double Op::argument(std::string_view key, double otherwise) const {
    for (const auto& given : args)
        if (given.name == key) return given.value;
    return otherwise;
}

bool Workload::has_streams() const {
    return std::any_of(ops.begin(), ops.end(), [](const Op& op) { return op.stream.has_value(); });
}

void Workload::reject(const Op& op, std::string_view cause) const {
    throw InputError(file, op.position, fmt::format("op '{}' {}", op.name, cause));
}

void Workload::reject(const Buffer& buffer, std::string_view cause) const {
    throw InputError(file, buffer.position, fmt::format("buffer '{}' {}", buffer.name, cause));
}

} // namespace dovetail
