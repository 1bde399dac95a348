#include "services/store.h"

#include <fcntl.h>
#include <sqlite3.h>

#include <cerrno>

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

}  // namespace

Store::Store(std::string path, sqlite3* database)
    : path_(std::move(path)), database_(database, sqlite3_close) {}

absl::StatusOr<Store> Store::Open(const std::string& path) {
  if (path.empty()) return Store("", nullptr);
  // It holds the federations' keys. SQLite gives its journal the same permissions.
  if (access(path.c_str(), F_OK) != 0 &&
      !net::Descriptor(open(path.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0600)).valid()) {
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot make the state file ", path));
  }
  sqlite3* database = nullptr;
  sqlite3_open(path.c_str(), &database);
  Store store(path, database);
  LRD_RETURN_IF_ERROR(store.Load());
  return store;
}

absl::Status Store::Load() {
  sqlite3* database = database_.get();
  const auto run = [&](const std::string& sql) {
    return sqlite3_exec(database, sql.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK;
  };
  if (!run("PRAGMA locking_mode = EXCLUSIVE")) return Error();
  {
    const Statement version = Prepare(database, "PRAGMA user_version");
    if (sqlite3_step(version.get()) != SQLITE_ROW) return Error();
    if (const int found = sqlite3_column_int(version.get(), 0); found > kFormatVersion) {
      return absl::FailedPreconditionError(absl::StrCat("the state file ", path_, " has format ",
                                                        found, ", and this lrd reads up to ",
                                                        kFormatVersion, "; upgrade lrd"));
    }
  }
  if (!run(absl::StrCat("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE;"
                        "CREATE TABLE IF NOT EXISTS state (key TEXT PRIMARY KEY, value BLOB);"
                        "PRAGMA user_version = ",
                        kFormatVersion, "; COMMIT"))) {
    return Error();
  }
  const Statement row = Prepare(database, "SELECT key, value FROM state");
  int result = 0;
  while ((result = sqlite3_step(row.get())) == SQLITE_ROW) rows_[Column(row, 0)] = Column(row, 1);
  return result == SQLITE_DONE ? absl::OkStatus() : Error();
}

absl::Status Store::Error() const {
  const bool busy = sqlite3_errcode(database_.get()) == SQLITE_BUSY;
  return absl::FailedPreconditionError(
      absl::StrCat("cannot use the state file ", path_, ": ",
                   busy ? "another lrd serve has it; choose another with --state"
                        : sqlite3_errmsg(database_.get())));
}

void Store::Put(std::string_view key, std::string_view value) {
  Write("INSERT OR REPLACE INTO state VALUES (?1, ?2)", key, value);
}

void Store::Erase(std::string_view key) { Write("DELETE FROM state WHERE key = ?1", key, ""); }

void Store::Write(const char* sql, std::string_view key, std::string_view value) {
  if (database_ == nullptr) return;
  const Statement statement = Prepare(database_.get(), sql);
  sqlite3_bind_text(statement.get(), 1, key.data(), key.size(), SQLITE_STATIC);
  if (!value.empty())
    sqlite3_bind_blob(statement.get(), 2, value.data(), value.size(), SQLITE_STATIC);
  QCHECK_EQ(sqlite3_step(statement.get()), SQLITE_DONE) << Error().message();
}

}  // namespace lrd::services
