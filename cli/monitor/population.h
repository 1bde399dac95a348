#ifndef LRD_CLI_MONITOR_POPULATION_H_
#define LRD_CLI_MONITOR_POPULATION_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "cli/monitor/place.h"
#include "cli/monitor/stored_value.h"
#include "cli/monitor/track.h"
#include "lrd/message.h"

namespace lrd::monitor {

struct Object {
  enum class State : uint8_t {
    kPresent,
    kRemoved,
    kLeftBehind,  // Removed only because its federate has gone.
  };

  // From 1, in the order of discovery. The page knows it by this.
  uint32_t serial = 0;
  uint32_t class_index = 0;
  uint32_t owner = 0;  // The index of the federate that last sent news of it.
  State state = State::kPresent;
  Time updated{0};  // Or removed.
  std::string name;
  std::string key;                  // Its `number` or `id`, as text.
  std::vector<StoredValue> values;  // By its class's columns.
  Place place;
  Point last_move;
  Track track;
};

// The objects of a run. The latest to be removed can still be found, since an interaction often
// names an object that has just gone.
class Population {
 public:
  using Map = absl::flat_hash_map<ObjectId, Object>;

  // Replaces any object with that id. Other references to objects are no longer valid after this.
  Object& Add(ObjectId id, std::string_view name);
  void SetKey(ObjectId id, std::string key);
  void Remove(ObjectId id, Time time);
  // Marks those that have only just been removed, at `time`, and belonged to `owner`.
  void LeaveBehind(uint32_t owner, Time time);

  // Null if it is not known.
  Object* Find(ObjectId id);
  const Object* Find(ObjectId id) const;
  // A text refers to an object's name or its key, and a whole number to its key or its id. Of
  // several objects, the newest counts.
  std::optional<ObjectId> Resolve(const Datum& reference) const;

  // With those that have been removed.
  const Map& objects() const { return objects_; }

 private:
  static constexpr size_t kRemovedKept = 1024;

  void Forget(ObjectId id);

  Map objects_;
  absl::flat_hash_map<std::string, ObjectId> by_name_;
  absl::flat_hash_map<std::string, ObjectId> by_key_;
  std::deque<ObjectId> removed_;
  uint32_t serial_ = 0;
};

}  // namespace lrd::monitor

#endif  // LRD_CLI_MONITOR_POPULATION_H_
