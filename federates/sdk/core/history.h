#ifndef LRD_FEDERATES_SDK_CORE_HISTORY_H_
#define LRD_FEDERATES_SDK_CORE_HISTORY_H_

#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "federates/sdk/core/borrowed_values.h"
#include "federates/sdk/core/object_table.h"
#include "federates/sdk/core/records.h"
#include "net/byte_queue.h"

namespace lrd::core {

// What a new subscriber needs from a publisher: its objects as they stood at its own grant, and the
// messages that it has sent for later times.
class History {
 public:
  // The timestamped messages that are not yet folded in. Append their records, in tag order.
  net::ByteQueue& log() { return log_; }
  const BorrowedValues& borrowed() const { return borrowed_; }
  size_t log_size() const { return log_.size(); }

  // Applies a message to the objects.
  void Fold(const Event& event, std::string_view payload);
  // Changes an object's values, with no message.
  void Merge(uint64_t id, std::string_view fields) {
    if (Object* object = objects_.Find(id)) MergeValues(fields, object->payload);
  }
  // Folds in the log up to and including `tag`.
  void FoldThrough(Tag tag);

  // Visits a discovery for each object, in the order of their registration, the values that it has
  // borrowed, and then the log.
  void Replay(absl::FunctionRef<void(const Event&)> visit) const;

 private:
  struct Object {
    uint32_t class_id = 0;
    bool timestamped = false;
    std::string payload;  // As in a discovery: its name, and the newest value of each attribute.
  };

  ObjectTable<Object> objects_;
  BorrowedValues borrowed_;
  Tag folded_through_;
  net::ByteQueue log_;
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_HISTORY_H_
