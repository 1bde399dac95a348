#ifndef LRD_SERVICES_STORE_H_
#define LRD_SERVICES_STORE_H_

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

struct sqlite3;

namespace lrd::services {

// One service's state, in a SQLite file: a row of bytes for each federation. A change has survived
// any crash of the process by the time its call returns. Not thread-safe.
class Store {
 public:
  // Kept in the file's user_version. It covers the table, and the messages of proto/stored.proto.
  static constexpr int kFormatVersion = 1;

  // Opens or makes the file, for its owner only, and locks it. An empty path keeps nothing on disk.
  static absl::StatusOr<Store> Open(const std::string& path);

  // What the file held when it was opened.
  std::map<std::string, std::string> TakeRows() { return std::move(rows_); }

  // These end the process if they cannot write: a service must not give an answer that it would
  // forget. Federations keep stepping without it.
  void Put(std::string_view key, std::string_view value);
  void Erase(std::string_view key);

 private:
  Store(std::string path, sqlite3* database);

  absl::Status Load();
  absl::Status Error() const;
  void Write(const char* sql, std::string_view key, std::string_view value);

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
  std::map<std::string, std::string> rows_;
};

}  // namespace lrd::services

#endif  // LRD_SERVICES_STORE_H_
