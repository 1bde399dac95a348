#ifndef LRD_FEDERATES_SDK_CORE_OUTBOX_H_
#define LRD_FEDERATES_SDK_CORE_OUTBOX_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "federates/sdk/core/object_table.h"
#include "federates/sdk/core/publisher.h"
#include "federates/sdk/core/time_keeper.h"

namespace lrd::core {

// Checks what the model sends, gives it a tag, and passes it to the publisher when its turn comes.
//
// An event for a later time than this member's promise is held until the promise reaches it. So
// every stream is in tag order, and a receiver needs only to merge queues.
class Outbox {
 public:
  // `max_bytes` bounds what is held here and in the publisher's history.
  Outbox(std::string name, bool regulating, size_t max_bytes, const TimeKeeper* time,
         Publisher* publisher);

  // `at` is the time of the event; by default, the earliest legal one.
  absl::Status Send(uint32_t class_id, Fields fields, const std::optional<Duration>& at);
  // An empty name stands for the next number. Returns the object's id.
  absl::StatusOr<uint64_t> Register(uint32_t class_id, std::string_view name, Fields fields);
  absl::Status Update(uint64_t object, Fields fields, const std::optional<Duration>& at);
  absl::Status Remove(uint64_t object);
  // An event that belongs to no class.
  void Announce(Kind kind, uint32_t id = 0, std::string_view payload = "");

  // What the compounded clock reads for the next sends, or zero.
  void set_clock_time(Duration time) { clock_time_ = time; }

  // The earliest tag that a send may name.
  Tag Earliest() const;
  bool last_was_timestamped() const { return last_was_timestamped_; }

  // Before the start, and while waiting for the next event, the time of a send is not yet known.
  // This gives such events their tag, once it is.
  void Stamp(Tag earliest);
  // Writes the events up to and including `tag`.
  void ReleaseThrough(Tag tag) {
    if (!held_.empty()) Release(tag);
  }
  Tag NextHeld() const { return held_.empty() ? Tag::Forever() : held_.begin()->first; }

  // Writes everything, and then a goodbye no earlier than `last`.
  void Close(Tag last);

 private:
  struct Stored {
    Event event;
    std::string payload;
  };
  struct Object {
    uint32_t class_id = 0;
    Tag born;
    Tag last;  // Of its latest event.
  };

  // Checks a message, and sets its order and tag.
  absl::Status Prepare(Event& event, Fields fields, const std::optional<Duration>& at) const;
  absl::Status CheckTime(Event& event, Duration at) const;
  void Submit(const Event& event, Fields fields);
  void Place(Stored stored);
  void Release(Tag through);

  std::string name_;
  bool regulating_;
  size_t max_bytes_;
  const TimeKeeper* time_;
  Publisher* publisher_;

  std::vector<Stored> unstamped_;
  std::multimap<Tag, Stored> held_;  // Equal tags keep the order in which they were sent.
  size_t stored_bytes_ = 0;
  Duration clock_time_{0};
  bool last_was_timestamped_ = false;

  ObjectTable<Object> objects_;
  // Objects whose removal is held, so that one registered under the same name comes after it.
  absl::flat_hash_map<uint64_t, Tag> dying_;
  uint64_t unnamed_objects_ = 0;
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_OUTBOX_H_
