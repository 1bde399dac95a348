#ifndef LRD_SERVICES_TABLE_H_
#define LRD_SERVICES_TABLE_H_

#include <map>
#include <string>
#include <utility>

#include "absl/log/check.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "services/store.h"

namespace lrd::services {

// A service's logic for each federation, backed by its store. `Logic` is built from its
// `Logic::Stored` message, which stored() returns. Not thread-safe.
template <typename Logic>
class Table {
 public:
  // `extra` are further arguments for Logic's constructor.
  explicit Table(Store store, const auto&... extra) : store_(std::move(store)) {
    for (const auto& [id, bytes] : store_.TakeRows()) {
      typename Logic::Stored stored;
      QCHECK(stored.ParseFromString(bytes)) << "the stored state of " << id << " is damaged";
      entries_.try_emplace(id, std::move(stored), extra...);
    }
  }

  absl::StatusOr<Logic*> Find(const std::string& id) {
    const auto found = entries_.find(id);
    if (found != entries_.end()) return &found->second;
    return absl::NotFoundError(absl::StrCat("the services know of no federation '", id, "'"));
  }

  template <typename... Arguments>
  Logic& FindOrAdd(const std::string& id, Arguments&&... arguments) {
    return entries_.try_emplace(id, std::forward<Arguments>(arguments)...).first->second;
  }

  void Save(const std::string& id) { store_.Put(id, entries_.at(id).stored().SerializeAsString()); }

  void Erase(const std::string& id) {
    store_.Erase(id);
    entries_.erase(id);
  }

  auto begin() { return entries_.begin(); }
  auto end() { return entries_.end(); }

 private:
  Store store_;
  std::map<std::string, Logic> entries_;
};

}  // namespace lrd::services

#endif  // LRD_SERVICES_TABLE_H_
