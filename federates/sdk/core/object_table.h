#ifndef LRD_FEDERATES_SDK_CORE_OBJECT_TABLE_H_
#define LRD_FEDERATES_SDK_CORE_OBJECT_TABLE_H_

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace lrd::core {

// Objects by their id, for a sender that may have very many.
//
// Models mostly update their objects in the order in which they made them. That order needs no hash
// table, whose scattered reads would make an update slower the more objects there are.
template <typename T>
class ObjectTable {
 public:
  // Null if there is none. The result lasts until the table changes.
  [[gnu::always_inline]] T* Find(uint64_t id) {
    if (!Holds(last_, id)) {
      ++last_;
      if (!Holds(last_, id)) return LookUp(id);
    }
    return &*slots_[last_].object;
  }

  // Returns false, and changes nothing, if the id is taken.
  bool Add(uint64_t id, T object) {
    if (!index_.try_emplace(id, slots_.size()).second) return false;
    slots_.push_back({id, std::move(object)});
    return true;
  }

  void Remove(uint64_t id) {
    const auto removed = index_.extract(id);
    if (!removed) return;
    slots_[removed.mapped()].object.reset();
    if (slots_.size() <= 2 * index_.size() + 16) return;
    std::erase_if(slots_, [](const Slot& slot) { return !slot.object; });
    for (size_t i = 0; i < slots_.size(); ++i) index_[slots_[i].id] = i;
  }

  // Passes each id and object to `visit`, in the order in which they were added.
  void ForEach(auto visit) const {
    for (const Slot& slot : slots_) {
      if (slot.object) visit(slot.id, *slot.object);
    }
  }

 private:
  struct Slot {
    uint64_t id = 0;
    std::optional<T> object;
  };

  bool Holds(size_t slot, uint64_t id) const {
    return slot < slots_.size() && slots_[slot].id == id && slots_[slot].object;
  }
  [[gnu::noinline]] T* LookUp(uint64_t id) {
    const auto found = index_.find(id);
    return found == index_.end() ? nullptr : &*slots_[last_ = found->second].object;
  }

  std::vector<Slot> slots_;
  absl::flat_hash_map<uint64_t, size_t> index_;
  size_t last_ = 0;
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_OBJECT_TABLE_H_
