#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The input and the kernel that a generated program and its sequential reference share.

namespace mixing {

struct Rows {
    char* data;
    std::size_t size, rows, pitch;
};

inline std::uint64_t mixed(std::uint64_t hash, char byte) {
    return (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3U;
}

inline std::uint64_t hash_of(std::string_view text) {
    std::uint64_t hash = 0xCBF29CE484222325U;
    for (const char byte : text) hash = mixed(hash, byte);
    return hash;
}

inline char next_byte(std::uint64_t& hash) {
    hash = mixed(hash, 1);
    return static_cast<char>(hash >> 40);
}

inline std::string input(std::string_view buffer, std::size_t size, std::size_t iteration) {
    std::uint64_t hash = hash_of(buffer) + iteration;
    std::string bytes(size, 0);
    for (char& byte : bytes) byte = next_byte(hash);
    return bytes;
}

/// Every byte that it writes depends on its name and on every byte that it reads. The first `reads` operands are only
/// read, the next `writes` only written, and the rest updated.
inline void kernel(std::string_view op, const std::vector<Rows>& operands, std::size_t reads, std::size_t writes) {
    std::uint64_t hash = hash_of(op);
    for (const bool is_writing : {false, true})
        for (std::size_t at = 0; at < operands.size(); ++at) {
            if (is_writing ? at < reads : at >= reads && at < reads + writes) continue;
            for (std::size_t row = 0; row < operands[at].rows; ++row)
                for (std::size_t column = 0; column < operands[at].size; ++column) {
                    char& byte = operands[at].data[row * operands[at].pitch + column];
                    if (is_writing)
                        byte = next_byte(hash);
                    else
                        hash = mixed(hash, byte);
                }
        }
}

inline std::string hex(std::string_view bytes) {
    std::string text = "x";
    for (const char byte : bytes)
        for (const int shift : {4, 0}) text += "0123456789abcdef"[(static_cast<unsigned char>(byte) >> shift) & 15];
    return text;
}

} // namespace mixing
