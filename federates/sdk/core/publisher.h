#ifndef LRD_FEDERATES_SDK_CORE_PUBLISHER_H_
#define LRD_FEDERATES_SDK_CORE_PUBLISHER_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "federates/sdk/core/history.h"
#include "federates/sdk/core/record_writer.h"
#include "federates/sdk/core/scopes.h"

namespace lrd::v1 {
class SavedPublisher;
}

namespace lrd::core {

// This member's published classes and their subscribers. It writes each message to its class's
// channel, and brings new subscribers up to date.
class Publisher {
 public:
  struct Audience {
    std::map<MemberId, uint32_t> whole;  // To the subscription's id.
    Watchers watchers;
  };
  struct Class {
    std::string name;
    bool timestamped = false;
    bool best_effort = false;
    Channel channel = kCommonChannel;
    const Audience* audience = nullptr;
  };
  struct Subscription {
    MemberId member = 0;
    uint32_t id = 0;
    std::string class_name;
    std::optional<std::string> region;
  };
  using Routes = std::map<std::string, Channel, std::less<>>;

  // `loop_back` is given what this member writes that it must also hear, in its turn: its claims,
  // and the values that it has borrowed.
  Publisher(RecordWriter* writer, std::function<void(const Event&)> loop_back)
      : writer_(writer), loop_back_(std::move(loop_back)) {}

  // Returns the class's id, from 1 up; the same one for the same name.
  absl::StatusOr<uint32_t> Publish(std::string_view name, bool timestamped, bool best_effort,
                                   Instant now);
  // Null if there is no such class.
  const Class* Find(uint32_t id) const {
    return id - 1 < classes_.size() ? &classes_[id - 1] : nullptr;
  }
  // 0 if there is none.
  uint32_t IdOf(std::string_view name) const;
  const std::vector<Class>& classes() const { return classes_; }

  // Must come before the first subscriber.
  void SetRoutes(Routes routes);

  // Writes an event whose turn has come.
  void Write(const Event& event, Fields fields);
  void OnGrant(Tag tag) { history_.FoldThrough(tag); }
  size_t kept_bytes() const { return history_.log_size(); }
  // Empty if the object's discovery has not been written.
  std::string_view NameOf(uint64_t object);
  // Its encoded fields, as they stand.
  std::string_view ValuesOf(uint64_t object);
  // As of its grant.
  const BorrowedValues& borrowed() const { return history_.borrowed(); }
  // Takes values that a borrower has sent, and so tells nobody.
  void Absorb(uint64_t object, std::string_view fields);

  // Starts sending to these subscriptions, beginning with the objects as they stand.
  //
  // A member that has not started gets the objects as of our grant, and all that we sent for later.
  // One that holds our promise cannot be given anything before it: pass that as `floor`.
  void AddSubscriptions(const std::vector<Subscription>& subscriptions, std::optional<Tag> floor,
                        Instant now);
  void RemoveSubscription(MemberId member, uint32_t id);
  void RemoveMember(MemberId member);
  // What comes of these two lands at `floor`.
  void MoveRegion(const Subscription& moved, Tag floor);
  void SendValues(uint64_t object, MemberId to, Tag floor);

  // Starts afresh with an observer that missed part of a channel.
  void Resume(MemberId observer, Channel channel, Instant now);

  // ---- Checkpoints.

  // `name_of` gives nothing for a member that is not saved.
  void Save(v1::SavedPublisher& saved,
            absl::FunctionRef<const std::string*(MemberId)> name_of) const;
  void Load(const v1::SavedPublisher& saved, Tag granted);
  // Goes on sending to a restored member where the saved run left off.
  void Reconnect(MemberId member, const std::string& name, Instant now);

 private:
  // Member to class id to subscription id.
  using Entrants = std::map<MemberId, std::map<uint32_t, uint32_t>>;

  Entrants Add(const std::vector<Subscription>& subscriptions);
  void Introduce(const Entrants& entrants, Instant now);
  void Enter(const Entrants& entrants, std::optional<Tag> floor, Instant now);
  Channel ChannelOf(std::string_view name) const;
  const Watcher* FindWatcher(uint32_t class_id, MemberId member) const;

  // Made when first needed, so that a member with no use for it does not pay for it.
  Scopes& scopes();
  void WriteScoped(Event event, Fields fields);
  void WriteOwnership(Event event);
  void TellOfLoan(const Event& event);
  inline void Keep(const Event& event, const EventBytes& bytes);
  auto Teller() {
    return [this](const Watcher& watcher, Event event) {
      event.to = watcher.member;
      writer_->WriteMessage(watcher.lane, event);
    };
  }

  RecordWriter* writer_;
  std::function<void(const Event&)> loop_back_;
  Routes routes_;
  std::vector<Class> classes_;
  std::map<std::string, uint32_t, std::less<>> class_ids_;
  // Also for classes that this member does not publish.
  std::map<std::string, Audience, std::less<>> audiences_;
  std::map<std::string, std::vector<Subscription>> saved_subscriptions_;  // By subscriber.
  History history_;
  Shape::Dimensions dimensions_;
  std::optional<Scopes> scopes_;
  net::ByteQueue scratch_;
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_PUBLISHER_H_
