#ifndef LRD_FEDERATES_GATEWAY_OBJECT_NAMES_H_
#define LRD_FEDERATES_GATEWAY_OBJECT_NAMES_H_

#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "lrd/message.h"

namespace lrd::gateway {

// The names by which a client calls the objects that it has registered. They go into a checkpoint
// ahead of the client's own state, so that it can use them after a restore.
class ObjectNames {
 public:
  void Add(const std::string& name, ObjectId object);
  void Remove(ObjectId object);
  // Throws kNotFound.
  ObjectId Find(const std::string& name) const;

  std::string Save() const;
  // Returns what follows them in `state`.
  std::string_view Restore(std::string_view state);

 private:
  absl::flat_hash_map<std::string, ObjectId> ids_;
  absl::flat_hash_map<ObjectId, std::string> names_;
};

}  // namespace lrd::gateway

#endif  // LRD_FEDERATES_GATEWAY_OBJECT_NAMES_H_
