#ifndef LRD_FEDERATES_SDK_CORE_OUTBOX_H_
#define LRD_FEDERATES_SDK_CORE_OUTBOX_H_

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "federates/sdk/core/object_table.h"
#include "federates/sdk/core/publisher.h"
#include "federates/sdk/core/time_keeper.h"

namespace lrd::v1 {
class SavedOutbox;
}

namespace lrd::core {

// What is kept of an object that is not simply this member's.
struct Share {
  std::string lender;       // Empty if this member holds the object.
  std::string object_name;  // If it does not.
  // The attributes that it has lent, to whom; or those that it has borrowed.
  std::map<std::string, std::string, std::less<>> loans;
  std::set<std::string> offered;
  bool offered_whole = false;
  std::set<std::string, std::less<>> askers;

  bool Owns(std::string_view attribute) const {
    return loans.contains(attribute) != lender.empty();
  }
};

// Checks what the model sends, gives it a tag, and passes it to the publisher when its turn comes.
//
// An event for a later time than this member's promise is held until the promise reaches it. So
// every stream is in tag order, and a receiver needs only to merge queues.
class Outbox {
 public:
  struct Object {
    uint32_t class_id = 0;
    bool adopted = false;  // Another registered it.
    Tag born;
    Tag last;  // Of its latest event.
  };

  // `max_bytes` bounds what is held here and in the publisher's history. Ids are made from
  // `id_prefix`.
  Outbox(std::string name, std::string id_prefix, bool regulating, size_t max_bytes,
         const TimeKeeper* time, Publisher* publisher);

  // `at` is the time of the event; by default, the earliest legal one.
  absl::Status Send(uint32_t class_id, Fields fields, const std::optional<Duration>& at);
  // An empty name stands for the next number. Returns the object's id.
  absl::StatusOr<uint64_t> Register(uint32_t class_id, std::string_view name, Fields fields);
  absl::Status Update(uint64_t object, Fields fields, const std::optional<Duration>& at);
  absl::Status Remove(uint64_t object);
  // An event that belongs to no class.
  void Announce(Kind kind, uint32_t id = 0, std::string_view payload = "");

  // ---- For Ownership.

  // Null unless this member owns some of it.
  const Object* Find(uint64_t object) { return objects_.Find(object); }
  std::map<uint64_t, Share>& shares() { return shares_; }
  // Starts to own some of an object, if it did not.
  void Adopt(uint64_t object, uint32_t class_id);
  void Disown(uint64_t object);
  // Sends a message or an ownership event about an object of ours. With `last`, it follows all that
  // has been sent for the object.
  void Post(Kind kind, uint64_t object, std::string_view payload, bool last);

  // ---- Checkpoints.

  // While it is frozen, nothing is written.
  void Freeze() { frozen_ = true; }
  void Thaw();
  void Save(v1::SavedOutbox& saved) const;
  // Until EndSetUp(), the model only repeats how it set itself up, and its messages are dropped.
  void Load(const v1::SavedOutbox& saved);
  void EndSetUp() { repeated_registrations_.reset(); }
  bool is_repeating() const { return repeated_registrations_.has_value(); }

  // What the compounded clock reads for the next sends, or zero.
  void set_clock_time(Duration time) { clock_time_ = time; }

  // The earliest tag that a send may name.
  Tag Earliest() const;
  bool last_was_timestamped() const { return last_was_timestamped_; }
  // Of the last event. Stamp() may yet raise it.
  Tag last_tag() const { return last_tag_; }
  // The name of the last object that was registered without one.
  std::string LastNumber() const;

  // Before the start, and while waiting for the next event, the time of a send is not yet known.
  // This gives such events their tag, once it is.
  void Stamp(Tag earliest);
  // Writes the events up to and including `tag`.
  void ReleaseThrough(Tag tag) {
    if (!held_.empty() && !frozen_) Release(tag);
  }
  Tag NextHeld() const { return held_.empty() ? Tag::Forever() : held_.begin()->first; }

  // Writes everything, and then a goodbye no earlier than `last`.
  void Close(Tag last);

 private:
  struct Stored {
    Event event;
    std::string payload;

    size_t size() const { return payload.size() + 128; }
  };

  // Checks a message, and sets its order and tag.
  absl::Status Prepare(Event& event, Fields fields, const std::optional<Duration>& at) const;
  absl::Status CheckTime(Event& event, Duration at) const;
  absl::Status CheckShare(const Share& share, Fields fields) const;
  void Submit(const Event& event, Fields fields);
  void Store(const Event& event, Fields fields, bool stamped);
  void Place(Stored stored);
  void Release(Tag through);

  std::string name_;
  std::string id_prefix_;
  bool regulating_;
  size_t max_bytes_;
  const TimeKeeper* time_;
  Publisher* publisher_;

  std::vector<Stored> unstamped_;
  std::multimap<Tag, Stored> held_;  // Equal tags keep the order in which they were sent.
  size_t stored_bytes_ = 0;
  Duration clock_time_{0};
  bool last_was_timestamped_ = false;
  Tag last_tag_;

  ObjectTable<Object> objects_;
  // Objects whose removal is held, so that one registered under the same name comes after it.
  absl::flat_hash_map<uint64_t, Tag> dying_;
  uint64_t unnamed_objects_ = 0;
  std::map<uint64_t, Share> shares_;
  std::set<uint64_t> given_;  // Registered here and given away, so that their names stay taken.

  bool frozen_ = false;
  std::optional<uint64_t> repeated_registrations_;  // Of those with no name.
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_OUTBOX_H_
