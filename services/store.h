#ifndef LRD_SERVICES_STORE_H_
#define LRD_SERVICES_STORE_H_

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"

namespace lrd::services {

// One service's state: a row of bytes for each federation. A change has survived any crash of the
// process by the time its call returns. Not thread-safe.
class Store {
 public:
  // It covers how the rows are kept, and the messages of proto/stored.proto.
  static constexpr int kFormatVersion = 1;

  using Rows = std::map<std::string, std::string>;
  // With no value, it erases. It does not return unless it has written: a service must not give an
  // answer that it would forget. Federations keep stepping without it.
  using Writer = std::function<void(std::string_view key, std::optional<std::string_view> value)>;

  // Keeps nothing.
  Store() : writer_([](auto /*key*/, auto /*value*/) {}) {}
  Store(Rows rows, Writer writer) : rows_(std::move(rows)), writer_(std::move(writer)) {}

  // What it held when it was opened.
  Rows TakeRows() { return std::move(rows_); }

  void Put(std::string_view key, std::string_view value) { writer_(key, value); }
  void Erase(std::string_view key) { writer_(key, std::nullopt); }

 private:
  Rows rows_;
  Writer writer_;
};

// Opens or makes a SQLite file, for its owner only, and locks it. The format is in its
// user_version.
absl::StatusOr<Store> OpenSqliteStore(const std::string& path);

}  // namespace lrd::services

#endif  // LRD_SERVICES_STORE_H_
