// What a federate's callbacks are given.

#ifndef LRD_MESSAGE_H_
#define LRD_MESSAGE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "lrd/error.h"
#include "lrd/time.h"
#include "lrd/values.h"

namespace lrd {

struct ClassSchema;

// Identifies an object throughout the federation, and in every run: it is a hash of the names of
// its federate and of itself.
using ObjectId = std::uint64_t;

// An interaction, or news of an object. It and all that it points to last as long as the callback.
struct LRD_API Message {
  enum class Kind {
    kInteraction,
    kDiscover,  // Also when an object enters the subscription's region.
    kUpdate,
    kRemove,
    kLeave,  // The object is still there, but no longer in the subscription's region.
  };

  // The value of that name, as Value::As() gives it. Throws kNotFound if the message has none; an
  // update carries only the attributes that it changes. With an object model, a message shows only
  // the values of the class that was subscribed to, and Find() and Get() throw kNotFound for a name
  // that this class does not have, even if given a fallback.
  template <typename T>
  T Get(std::string_view name) const {
    return At(name).As<T>();
  }
  template <typename T>
  ReadAs<T> Get(std::string_view name, const T& otherwise) const {
    const std::optional<Value> value = Find(name);
    return value ? value->As<ReadAs<T>>() : ReadAs<T>(otherwise);
  }
  std::optional<Value> Find(std::string_view name) const;
  Value At(std::string_view name) const;
  std::vector<Value> values() const;
  // The region that it was sent with, if any.
  std::optional<Region> region() const;
  // Keeps `schema` valid, for a copy of the message that outlives its federate.
  std::shared_ptr<const void> HoldSchema() const;

  Kind kind = Kind::kInteraction;
  std::string_view class_name;
  std::string_view sender;
  // Whether it was sent in timestamp order. If not, `time` is the receiver's own.
  bool timestamped = false;
  Time time{0};
  std::uint32_t microstep = 0;
  // In a paced run, how long ago it was sent, by the shared clock. It differs from run to run.
  std::optional<Time> age;
  ObjectId object = 0;
  // Set when the object is discovered, and when it is removed or leaves.
  std::string_view object_name;
  // The values, as they travel.
  std::string_view encoded;
  // The class as the subscriber sees it. Null without an object model.
  const ClassSchema* schema = nullptr;
};

// Another federate has gone, or an observer has missed some of what it sent.
struct Departure {
  enum class Kind {
    kResigned,
    kLost,        // Its objects have been removed.
    kRestarting,  // Lost too, but its objects stay for its next incarnation to take over.
    // Only for observers. The federate is still there: the objects concerned are removed next, and
    // then discovered afresh.
    kMissed,
  };

  Kind kind = Kind::kResigned;
  std::string_view name;
  Time time{0};
  // If it was lost: all that it sent for earlier times has been delivered. Of the rest, all
  // subscribers to a class get the same part.
  Time complete_before = kForever;
};

}  // namespace lrd

#endif  // LRD_MESSAGE_H_
