#ifndef LRD_FEDERATES_SDK_CORE_BORROWED_VALUES_H_
#define LRD_FEDERATES_SDK_CORE_BORROWED_VALUES_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "federates/sdk/core/fields.h"

namespace lrd::core {

// The newest values of the attributes that this member has borrowed.
class BorrowedValues {
 public:
  struct Object {
    uint32_t class_id = 0;
    bool timestamped = false;
    std::string payload;  // As in a kShared: the lender's name, and the fields.

    std::string_view fields() const { return SplitName(payload).second; }
  };

  // Applies one of this member's messages, if it is about them. Returns whether it was.
  bool Apply(const Event& event, std::string_view payload) {
    const bool returned = event.kind == Kind::kHandover && SplitName(payload).first.empty();
    const bool ended = event.kind == Kind::kUnshared && payload.empty();
    if (event.kind != Kind::kShared && !returned && !ended) return false;
    Object& object =
        objects_.try_emplace(event.object, Object{event.class_id, event.timestamped}).first->second;
    if (event.kind == Kind::kShared) {
      MergeShared(payload, object.payload);
    } else if (ended || !StripValues(SplitName(payload).second, object.payload)) {
      objects_.erase(event.object);
    }
    return true;
  }

  const std::map<uint64_t, Object>& objects() const { return objects_; }

 private:
  std::map<uint64_t, Object> objects_;
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_BORROWED_VALUES_H_
