// SQLite's handles, with their lifetimes looked after and their errors as statuses.

#ifndef LRD_NET_SQLITE_H_
#define LRD_NET_SQLITE_H_

#include <sqlite3.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace lrd::net {

// Columns count from 0, and parameters from 1. What is bound or read lasts until the next step.
class Statement {
 public:
  explicit Statement(sqlite3_stmt* statement = nullptr) : statement_(statement, sqlite3_finalize) {}

  void Bind(int index, int64_t number) { sqlite3_bind_int64(get(), index, number); }
  void BindNull(int index) { sqlite3_bind_null(get(), index); }
  void BindText(int index, std::string_view text) {
    sqlite3_bind_text(get(), index, text.empty() ? "" : text.data(), text.size(), SQLITE_STATIC);
  }
  void BindBlob(int index, std::string_view bytes) {
    sqlite3_bind_blob(get(), index, bytes.empty() ? "" : bytes.data(), bytes.size(), SQLITE_STATIC);
  }

  // Whether there is another row.
  absl::StatusOr<bool> Step();
  // For one that gives no rows. It can then be run again.
  absl::Status Run();

  bool IsNull(int column) const { return sqlite3_column_type(get(), column) == SQLITE_NULL; }
  int64_t Integer(int column) const { return sqlite3_column_int64(get(), column); }
  std::string_view Bytes(int column) const {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(get(), column));
    return {bytes, static_cast<size_t>(sqlite3_column_bytes(get(), column))};
  }

 private:
  sqlite3_stmt* get() const { return statement_.get(); }

  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

// For one thread at a time. An error is SQLite's own sentence, and UNAVAILABLE if another process
// has the file locked.
class Database {
 public:
  // The file must exist. One that cannot be written is opened for reading.
  static absl::StatusOr<Database> Open(const std::string& path);

  absl::Status Run(const std::string& sql);
  absl::StatusOr<Statement> Prepare(const std::string& sql);
  // The first column of the first row.
  absl::StatusOr<int64_t> Integer(const std::string& sql);

 private:
  explicit Database(sqlite3* database) : database_(database, sqlite3_close_v2) {}

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace lrd::net

#endif  // LRD_NET_SQLITE_H_
