#include "services/store.h"

#include <fcntl.h>

#include <cerrno>
#include <memory>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "net/descriptor.h"
#include "net/sqlite.h"
#include "net/status.h"

namespace lrd::services {
namespace {

absl::Status Explain(const std::string& path, const absl::Status& error) {
  return absl::FailedPreconditionError(absl::StrCat(
      "cannot use the state file ", path, ": ",
      absl::IsUnavailable(error) ? "another lrd serve has it; choose another with --state"
                                 : error.message()));
}

absl::StatusOr<Store::Rows> Load(net::Database& database) {
  LRD_RETURN_IF_ERROR(database.Run("PRAGMA locking_mode = EXCLUSIVE"));
  LRD_ASSIGN_OR_RETURN(const int64_t version, database.Integer("PRAGMA user_version"));
  if (version > Store::kFormatVersion) {
    return absl::FailedPreconditionError(absl::StrCat("it has format ", version,
                                                      ", and this lrd reads up to ",
                                                      Store::kFormatVersion, "; upgrade lrd"));
  }
  LRD_RETURN_IF_ERROR(database.Run(
      absl::StrCat("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE;"
                   "CREATE TABLE IF NOT EXISTS state (key TEXT PRIMARY KEY, value BLOB);"
                   "PRAGMA user_version = ",
                   Store::kFormatVersion, "; COMMIT")));
  LRD_ASSIGN_OR_RETURN(net::Statement row, database.Prepare("SELECT key, value FROM state"));
  for (Store::Rows rows;;) {
    LRD_ASSIGN_OR_RETURN(const bool more, row.Step());
    if (!more) return rows;
    rows.emplace(row.Bytes(0), row.Bytes(1));
  }
}

absl::Status Write(net::Database& database, std::string_view key,
                   std::optional<std::string_view> value) {
  LRD_ASSIGN_OR_RETURN(net::Statement statement,
                       database.Prepare(value ? "INSERT OR REPLACE INTO state VALUES (?1, ?2)"
                                              : "DELETE FROM state WHERE key = ?1"));
  statement.BindText(1, key);
  if (value) statement.BindBlob(2, *value);
  return statement.Run();
}

}  // namespace

absl::StatusOr<Store> OpenSqliteStore(const std::string& path) {
  // It holds the federations' keys. SQLite gives its journal the same permissions.
  if (access(path.c_str(), F_OK) != 0 &&
      !net::Descriptor(open(path.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0600)).valid()) {
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot make the state file ", path));
  }
  absl::StatusOr<net::Database> opened = net::Database::Open(path);
  absl::StatusOr<Store::Rows> rows = opened.ok() ? Load(*opened) : opened.status();
  if (!rows.ok()) return Explain(path, rows.status());
  return Store(
      *std::move(rows),
      [path, database = std::make_shared<net::Database>(*std::move(opened))](auto key, auto value) {
        const absl::Status status = Write(*database, key, value);
        QCHECK(status.ok()) << Explain(path, status).message();
      });
}

}  // namespace lrd::services
