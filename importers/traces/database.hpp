#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace dovetail::traces {

/// Tables and columns come and go with a profiler's versions. A missing table is empty, and a missing column is null.
class Database {
public:
    class Row {
    public:
        explicit Row(sqlite3_stmt* statement);
        bool has(std::string_view column) const; ///< whether it is not null
        std::int64_t number(std::string_view column) const;
        /// Without the bytes that are not UTF-8.
        std::string text(std::string_view column) const;

    private:
        sqlite3_stmt* statement_;
        std::map<std::string, int, std::less<>> columns_;
    };

    explicit Database(const std::string& path);
    void for_each(std::string_view table, const std::function<void(const Row&)>& visit) const;

private:
    const std::string& path_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

} // namespace dovetail::traces
