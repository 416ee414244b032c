#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

struct sqlite3;
struct sqlite3_stmt;

namespace throng::server {

// An SQLite connection, for one thread at a time. Damage is DATA_LOSS, and a full disk
// RESOURCE_EXHAUSTED.
class Database {
 public:
  enum class Mode : uint8_t { kRead, kWrite, kCreate };

  using Value = std::variant<uint64_t, std::string_view>;

  // Valid during the call that gets it.
  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
    uint64_t Number(int column) const;
    std::string_view Bytes(int column) const;

   private:
    sqlite3_stmt* statement_;
  };

  static absl::StatusOr<Database> Open(const std::string& path, Mode mode);

  // Runs one statement, with a value for each `?`.
  absl::Status Run(const char* sql, std::initializer_list<Value> values = {}) const;
  absl::Status ForEachRow(const char* sql, std::initializer_list<Value> values,
                          absl::FunctionRef<absl::Status(Row)> visit) const;
  // The first column of the last row, or 0.
  absl::StatusOr<uint64_t> Number(const char* sql, std::initializer_list<Value> values = {}) const;

  // All of `work` is kept, or none.
  absl::Status Transact(absl::FunctionRef<absl::Status()> work) const;

 private:
  explicit Database(sqlite3* handle);
  absl::Status Check(int result) const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

}  // namespace throng::server
