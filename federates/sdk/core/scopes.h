#ifndef LRD_FEDERATES_SDK_CORE_SCOPES_H_
#define LRD_FEDERATES_SDK_CORE_SCOPES_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "federates/sdk/core/borrowed_values.h"
#include "federates/sdk/core/object_table.h"
#include "federates/sdk/core/records.h"
#include "federates/sdk/core/shape.h"

namespace lrd::core {

// A subscription with a region.
struct Watcher {
  MemberId member = 0;
  uint32_t id = 0;
  Channel lane = 0;  // Where its messages go, each addressed to it.
  std::string region;
  Shape shape;
};
using Watchers = std::vector<Watcher>;

// A publisher's objects as its last message left them, and what each watcher is told of them. An
// object is in a watcher's scope exactly while their regions overlap, so nothing is kept for a
// pair.
class Scopes {
 public:
  using Tell = absl::FunctionRef<void(const Watcher&, const Event&)>;

  struct Object {
    Shape shape;
    uint32_t class_id = 0;
    std::string payload;  // As in a discovery.
  };

  explicit Scopes(Shape::Dimensions* dimensions) : dimensions_(dimensions) {}

  // Takes the next message, and tells the watchers of its class what it means to them. For a
  // kLeave, it tells those who are not to see the object.
  void Apply(const Event& event, const Watchers& watchers, Tell tell);
  // Tells a watcher of the objects that enter and leave as it moves. `when` has the class and tag.
  void Move(const Watcher& watcher, const Shape& from, Event when, Tell tell) const;

  // Changes an object's values, with no message.
  void Merge(uint64_t id, std::string_view fields) {
    if (Object* object = objects_.Find(id)) MergeValues(fields, object->payload);
  }

  // Null if there is none.
  const Object* Find(uint64_t id) { return objects_.Find(id); }
  // The fields of the attributes that it has borrowed.
  std::string_view Borrowed(uint64_t id) const;

 private:
  Shape ShapeOf(std::string_view fields) const;
  void Update(const Event& event, const Watchers& watchers, Tell tell);

  Shape::Dimensions* dimensions_;
  ObjectTable<Object> objects_;
  BorrowedValues borrowed_;
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_SCOPES_H_
