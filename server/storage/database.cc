#include "storage/database.h"

#include <system_error>

#include "sqlite3.h"
#include "throng/proto/errors.h"

namespace throng::server {
namespace {

// A reader such as `throng replay` holds a lock only for moments.
constexpr int kBusyTimeoutMs = 2000;

}  // namespace

uint64_t Database::Row::Number(int column) const {
  return static_cast<uint64_t>(sqlite3_column_int64(statement_, column));
}

std::string_view Database::Row::Bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {data, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

Database::Database(sqlite3* handle) : handle_(handle, sqlite3_close) {}

absl::StatusOr<Database> Database::Open(const std::string& path, Mode mode) {
  const int flags = mode == Mode::kRead
                        ? SQLITE_OPEN_READONLY
                        : SQLITE_OPEN_READWRITE | (mode == Mode::kCreate ? SQLITE_OPEN_CREATE : 0);
  sqlite3* handle = nullptr;
  // SQLite gives its own meaning to some bare names, such as those that start with "file:".
  const std::string plain = path.starts_with('/') ? path : absl::StrCat("./", path);
  const int result = sqlite3_open_v2(plain.c_str(), &handle, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  Database database(handle);
  THRONG_RETURN_IF_ERROR(database.Check(result));
  sqlite3_busy_timeout(handle, kBusyTimeoutMs);
  // A file from elsewhere must not be able to run SQL of its own.
  for (const int feature : {SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_ENABLE_VIEW,
                            SQLITE_DBCONFIG_TRUSTED_SCHEMA}) {
    sqlite3_db_config(handle, feature, 0, nullptr);
  }
  return database;
}

absl::Status Database::Check(int result) const {
  if (result == SQLITE_OK || result == SQLITE_DONE) return absl::OkStatus();
  std::string message = absl::CHexEscape(sqlite3_errmsg(handle_.get()));
  if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB || result == SQLITE_ERROR) {
    return absl::DataLossError(
        absl::StrCat("it is damaged, cut short or not a world file: ", message));
  }
  const int cause = sqlite3_system_errno(handle_.get());
  if ((result == SQLITE_IOERR || result == SQLITE_CANTOPEN) && cause != 0) {
    absl::StrAppend(&message, " (", std::generic_category().message(cause), ")");
  }
  return {result == SQLITE_FULL ? absl::StatusCode::kResourceExhausted
                                : absl::StatusCode::kFailedPrecondition,
          message};
}

absl::Status Database::ForEachRow(const char* sql, std::initializer_list<Value> values,
                                  absl::FunctionRef<absl::Status(Row)> visit) const {
  sqlite3_stmt* statement = nullptr;
  THRONG_RETURN_IF_ERROR(Check(sqlite3_prepare_v2(handle_.get(), sql, -1, &statement, nullptr)));
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, sqlite3_finalize);
  int index = 0;
  for (const Value& value : values) {
    const auto* bytes = std::get_if<std::string_view>(&value);
    THRONG_RETURN_IF_ERROR(
        Check(bytes != nullptr
                  ? sqlite3_bind_blob64(statement, ++index, bytes->data(), bytes->size(), nullptr)
                  : sqlite3_bind_int64(statement, ++index,
                                       static_cast<int64_t>(std::get<uint64_t>(value)))));
  }
  int result = 0;
  while ((result = sqlite3_step(statement)) == SQLITE_ROW)
    THRONG_RETURN_IF_ERROR(visit(Row(statement)));
  return Check(result);
}

absl::Status Database::Run(const char* sql, std::initializer_list<Value> values) const {
  return Number(sql, values).status();
}

absl::StatusOr<uint64_t> Database::Number(const char* sql,
                                          std::initializer_list<Value> values) const {
  uint64_t number = 0;
  THRONG_RETURN_IF_ERROR(ForEachRow(sql, values, [&](Row row) {
    number = row.Number(0);
    return absl::OkStatus();
  }));
  return number;
}

absl::Status Database::Transact(absl::FunctionRef<absl::Status()> work) const {
  absl::Status status = Run("BEGIN IMMEDIATE");
  if (status.ok()) status = work();
  if (status.ok()) status = Run("COMMIT");
  // After some errors SQLite has rolled back by itself, and this fails.
  if (!status.ok()) Run("ROLLBACK").IgnoreError();
  return status;
}

}  // namespace throng::server
