#ifndef LRD_FEDERATES_SDK_CORE_PUBLISHER_H_
#define LRD_FEDERATES_SDK_CORE_PUBLISHER_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "federates/sdk/core/history.h"
#include "federates/sdk/core/record_writer.h"

namespace lrd::core {

// This member's published classes and their subscribers. It writes each message to its class's
// channel, and brings new subscribers up to date.
class Publisher {
 public:
  struct Class {
    std::string name;
    bool timestamped = false;
    Channel channel = kCommonChannel;
    const std::map<MemberId, uint32_t>* subscribers = nullptr;
  };
  struct Subscription {
    MemberId member = 0;
    uint32_t id = 0;
    std::string class_name;
  };
  using Routes = std::map<std::string, Channel, std::less<>>;

  explicit Publisher(RecordWriter* writer) : writer_(writer) {}

  // Returns the class's id, from 1 up; the same one for the same name.
  absl::StatusOr<uint32_t> Publish(std::string_view name, bool timestamped, Instant now);
  // Null if there is no such class.
  const Class* Find(uint32_t id) const {
    return id - 1 < classes_.size() ? &classes_[id - 1] : nullptr;
  }
  const std::vector<Class>& classes() const { return classes_; }

  // Must come before the first subscriber.
  void SetRoutes(Routes routes);

  // Writes an event whose turn has come.
  void Write(const Event& event, Fields fields);
  void OnGrant(Tag tag) { history_.FoldThrough(tag); }
  size_t kept_bytes() const { return history_.log_size(); }

  // Starts sending to these subscriptions, beginning with the objects as they stand.
  //
  // A member that has not started gets the objects as of our grant, and all that we sent for later.
  // One that holds our promise cannot be given anything before it: pass that as `floor`.
  void AddSubscriptions(const std::vector<Subscription>& subscriptions, std::optional<Tag> floor,
                        Instant now);
  void RemoveSubscription(MemberId member, uint32_t id);
  void RemoveMember(MemberId member);

  // Starts afresh with an observer that missed part of a channel.
  void Resume(MemberId observer, Channel channel, Instant now);

 private:
  // Member to class id to subscription id.
  using Entrants = std::map<MemberId, std::map<uint32_t, uint32_t>>;

  void Enter(const Entrants& entrants, std::optional<Tag> floor, Instant now);
  Channel ChannelOf(std::string_view name) const;

  RecordWriter* writer_;
  Routes routes_;
  std::vector<Class> classes_;
  std::map<std::string, uint32_t, std::less<>> class_ids_;
  // Class name to member to subscription id, also for classes that this member does not publish.
  std::map<std::string, std::map<MemberId, uint32_t>, std::less<>> subscribers_;
  History history_;
  net::ByteQueue scratch_;
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_PUBLISHER_H_
