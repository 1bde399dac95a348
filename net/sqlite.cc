#include "net/sqlite.h"

#include <filesystem>

#include "net/status.h"

namespace lrd::net {
namespace {

absl::Status ErrorOf(sqlite3* database) {
  return {sqlite3_errcode(database) == SQLITE_BUSY ? absl::StatusCode::kUnavailable
                                                   : absl::StatusCode::kFailedPrecondition,
          sqlite3_errmsg(database)};
}

}  // namespace

absl::StatusOr<bool> Statement::Step() {
  const int result = sqlite3_step(get());
  if (result == SQLITE_ROW || result == SQLITE_DONE) return result == SQLITE_ROW;
  return ErrorOf(sqlite3_db_handle(get()));
}

absl::Status Statement::Run() {
  absl::Status status = Step().status();
  sqlite3_reset(get());
  return status;
}

absl::StatusOr<Database> Database::Open(const std::string& path) {
  sqlite3* handle = nullptr;
  // Names such as ":memory:" and "file:x" would otherwise mean something else.
  const int result = sqlite3_open_v2((std::filesystem::path(".") / path).c_str(), &handle,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  Database database(handle);
  if (result != SQLITE_OK) return ErrorOf(handle);
  return database;
}

absl::Status Database::Run(const std::string& sql) {
  const int result = sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr);
  return result == SQLITE_OK ? absl::OkStatus() : ErrorOf(database_.get());
}

absl::StatusOr<Statement> Database::Prepare(const std::string& sql) {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(database_.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK)
    return ErrorOf(database_.get());
  return Statement(statement);
}

absl::StatusOr<int64_t> Database::Integer(const std::string& sql) {
  LRD_ASSIGN_OR_RETURN(Statement row, Prepare(sql));
  LRD_RETURN_IF_ERROR(row.Step().status());
  return row.Integer(0);
}

}  // namespace lrd::net
