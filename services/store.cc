#include "services/store.h"

#include <fcntl.h>
#include <sqlite3.h>

#include <cerrno>
#include <memory>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "net/descriptor.h"
#include "net/status.h"

namespace lrd::services {
namespace {

using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

Statement Prepare(sqlite3* database, const char* sql) {
  sqlite3_stmt* statement = nullptr;
  sqlite3_prepare_v2(database, sql, -1, &statement, nullptr);
  return {statement, sqlite3_finalize};
}

std::string Column(const Statement& row, int index) {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(row.get(), index));
  return {bytes, bytes + sqlite3_column_bytes(row.get(), index)};
}

class Database {
 public:
  explicit Database(std::string path) : path_(std::move(path)), database_(nullptr, sqlite3_close) {
    sqlite3* database = nullptr;
    sqlite3_open(path_.c_str(), &database);
    database_.reset(database);
  }

  absl::Status Load(Store::Rows& rows);
  void Write(std::string_view key, std::optional<std::string_view> value);

 private:
  absl::Status Error() const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

absl::Status Database::Load(Store::Rows& rows) {
  sqlite3* database = database_.get();
  const auto run = [&](const std::string& sql) {
    return sqlite3_exec(database, sql.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK;
  };
  if (!run("PRAGMA locking_mode = EXCLUSIVE")) return Error();
  {
    const Statement version = Prepare(database, "PRAGMA user_version");
    if (sqlite3_step(version.get()) != SQLITE_ROW) return Error();
    if (const int found = sqlite3_column_int(version.get(), 0); found > Store::kFormatVersion) {
      return absl::FailedPreconditionError(absl::StrCat("the state file ", path_, " has format ",
                                                        found, ", and this lrd reads up to ",
                                                        Store::kFormatVersion, "; upgrade lrd"));
    }
  }
  if (!run(absl::StrCat("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE;"
                        "CREATE TABLE IF NOT EXISTS state (key TEXT PRIMARY KEY, value BLOB);"
                        "PRAGMA user_version = ",
                        Store::kFormatVersion, "; COMMIT"))) {
    return Error();
  }
  const Statement row = Prepare(database, "SELECT key, value FROM state");
  int result = 0;
  while ((result = sqlite3_step(row.get())) == SQLITE_ROW) rows[Column(row, 0)] = Column(row, 1);
  return result == SQLITE_DONE ? absl::OkStatus() : Error();
}

absl::Status Database::Error() const {
  const bool busy = sqlite3_errcode(database_.get()) == SQLITE_BUSY;
  return absl::FailedPreconditionError(
      absl::StrCat("cannot use the state file ", path_, ": ",
                   busy ? "another lrd serve has it; choose another with --state"
                        : sqlite3_errmsg(database_.get())));
}

void Database::Write(std::string_view key, std::optional<std::string_view> value) {
  const Statement statement =
      Prepare(database_.get(), value ? "INSERT OR REPLACE INTO state VALUES (?1, ?2)"
                                     : "DELETE FROM state WHERE key = ?1");
  sqlite3_bind_text(statement.get(), 1, key.data(), key.size(), SQLITE_STATIC);
  if (value) sqlite3_bind_blob(statement.get(), 2, value->data(), value->size(), SQLITE_STATIC);
  QCHECK_EQ(sqlite3_step(statement.get()), SQLITE_DONE) << Error().message();
}

}  // namespace

absl::StatusOr<Store> OpenSqliteStore(const std::string& path) {
  // It holds the federations' keys. SQLite gives its journal the same permissions.
  if (access(path.c_str(), F_OK) != 0 &&
      !net::Descriptor(open(path.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0600)).valid()) {
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot make the state file ", path));
  }
  const auto database = std::make_shared<Database>(path);
  Store::Rows rows;
  LRD_RETURN_IF_ERROR(database->Load(rows));
  return Store(std::move(rows), std::bind_front(&Database::Write, database));
}

}  // namespace lrd::services
