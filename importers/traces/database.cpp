#include <dovetail/importers/traces/database.hpp>
#include <dovetail/model/error.hpp>

#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>
#include <sqlite3.h>

namespace dovetail::traces {

Database::Row::Row(sqlite3_stmt* statement) : statement_(statement) {
    for (int at = 0; at < sqlite3_column_count(statement); ++at) columns_[sqlite3_column_name(statement, at)] = at;
}

bool Database::Row::has(std::string_view column) const {
    const auto found = columns_.find(column);
    return found != columns_.end() && sqlite3_column_type(statement_, found->second) != SQLITE_NULL;
}

std::int64_t Database::Row::number(std::string_view column) const {
    const auto found = columns_.find(column);
    return found == columns_.end() ? 0 : sqlite3_column_int64(statement_, found->second);
}

std::string Database::Row::text(std::string_view column) const {
    const auto found = columns_.find(column);
    const unsigned char* text = found == columns_.end() ? nullptr : sqlite3_column_text(statement_, found->second);
    return text == nullptr ? "" : boost::locale::conv::utf_to_utf<char>(reinterpret_cast<const char*>(text));
}

Database::Database(const std::string& path) : path_(path), handle_(nullptr, sqlite3_close) {
    sqlite3* handle = nullptr;
    const int status = sqlite3_open_v2(path.c_str(), &handle, SQLITE_OPEN_READONLY, nullptr);
    handle_.reset(handle);
    if (status != SQLITE_OK) throw InputError(path, {}, fmt::format("cannot be read: {}", sqlite3_errmsg(handle)));
}

void Database::for_each(std::string_view table, const std::function<void(const Row&)>& visit) const {
    sqlite3_stmt* statement = nullptr;
    int status =
        sqlite3_prepare_v2(handle_.get(), fmt::format("SELECT * FROM {}", table).c_str(), -1, &statement, nullptr);
    if (status == SQLITE_ERROR) return;
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, sqlite3_finalize);
    if (status == SQLITE_OK)
        for (const Row row(statement); (status = sqlite3_step(statement)) == SQLITE_ROW;) visit(row);
    if (status != SQLITE_DONE)
        throw InputError(path_, {},
                         fmt::format("{}; it may be cut off, so make it again with 'nsys export --type sqlite'",
                                     sqlite3_errmsg(handle_.get())));
}

} // namespace dovetail::traces
