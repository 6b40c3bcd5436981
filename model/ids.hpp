#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace dovetail {

enum class BufferId : std::uint32_t {}; ///< in Workload::buffers
enum class OpId : std::uint32_t {};     ///< in Workload::ops
enum class DeviceId : std::uint32_t {}; ///< in Machine::devices
enum class StepId : std::uint32_t {};   ///< in Plan::steps
enum class BlockId : std::uint32_t {};  ///< in Plan::blocks
enum class StreamId : std::uint32_t {};

template <class Id>
inline constexpr Id no_id{std::numeric_limits<std::uint32_t>::max()};

inline constexpr DeviceId host_device{0};
inline constexpr DeviceId first_device{1};

template <class Id>
constexpr std::uint32_t index(Id id) {
    return static_cast<std::uint32_t>(id);
}

/// The ids 0 to count - 1, for a range-based loop.
template <class Id>
struct IdRange {
    struct Iterator {
        std::uint32_t at;
        Id operator*() const { return Id{at}; }
        void operator++() { ++at; }
        bool operator==(const Iterator&) const = default;
    };
    std::size_t count;
    Iterator begin() const { return {0}; }
    Iterator end() const { return {static_cast<std::uint32_t>(count)}; }
};

/// A vector that only its own kind of id can index.
template <class Id, class T>
class IdVector : public std::vector<T> {
public:
    using std::vector<T>::vector;

    decltype(auto) operator[](Id id) { return std::vector<T>::operator[](index(id)); }
    decltype(auto) operator[](Id id) const { return std::vector<T>::operator[](index(id)); }
    IdRange<Id> ids() const { return {this->size()}; }
    bool has(Id id) const { return index(id) < this->size(); }
    Id add(T value) {
        this->push_back(std::move(value));
        return static_cast<Id>(this->size() - 1);
    }
};

} // namespace dovetail
