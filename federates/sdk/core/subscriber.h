#ifndef LRD_FEDERATES_SDK_CORE_SUBSCRIBER_H_
#define LRD_FEDERATES_SDK_CORE_SUBSCRIBER_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "federates/sdk/core/catch_up.h"
#include "federates/sdk/core/delivery.h"
#include "federates/sdk/core/peer.h"

namespace lrd::v1 {
class Handover;
class SavedSubscriber;
}  // namespace lrd::v1

namespace lrd::core {

// This member's subscriptions and the objects that it has discovered. It turns the events whose
// turn has come into what the model is given: each object is discovered once and removed once,
// however its owner comes and goes.
class Subscriber {
 public:
  struct Subscription {
    uint32_t id = 0;  // From 1, and not reused.
    std::optional<std::string> region;
    bool saved = false;    // It comes from a checkpoint...
    bool renewed = false;  // ...and the model has made it again.
  };
  using Subscriptions = std::map<std::string, Subscription, std::less<>>;

  // `heir`: whether it could take over what others leave behind.
  Subscriber(const std::string* own_name, bool observer, bool heir, Peers* peers)
      : own_name_(own_name), heir_(heir), peers_(*peers), careful_(observer) {}

  absl::StatusOr<Subscription> Subscribe(std::string_view class_name,
                                         std::optional<std::string> region);
  // With `told_at`, the model is told that the class's objects have left.
  absl::StatusOr<uint32_t> Unsubscribe(std::string_view class_name, std::optional<Tag> told_at);
  Subscriptions& subscriptions() { return subscriptions_; }
  const Subscriptions& subscriptions() const { return subscriptions_; }

  // Whether a peer's departure is itself of interest to the model.
  void set_wants_departures(bool wanted) { wants_departures_ = wanted; }

  [[gnu::always_inline]] void Accept(const Delivery& delivery, std::string_view payload) {
    if (delivery.kind == Kind::kInteraction || (delivery.kind == Kind::kUpdate && !careful_))
        [[likely]] {
      if (IsActive(delivery.subscription)) Give(delivery, payload);
    } else {
      AcceptChange(delivery.Copy(), payload);
    }
  }

  // The events accepted between these two are from before the start.
  void BeginCatchUp() { catch_up_.emplace(); }
  void EndCatchUp(Tag start) { std::exchange(catch_up_, std::nullopt)->Finish(start, ready_); }

  // The deliveries that the model has yet to take.
  net::ByteQueue& ready() { return ready_; }
  const net::ByteQueue& ready() const { return ready_; }
  uint64_t timestamped_given() const { return timestamped_given_; }

  // ---- Ownership.

  // Has the model given the events that Ownership takes.
  void FollowOwnership() { follows_ownership_ = true; }
  bool follows_ownership() const { return follows_ownership_; }
  // That member's objects outlive it.
  void AddBequeather(const std::string* name) {
    bequeathing_.insert(name);
    careful_ = true;
  }
  void AcceptOwnership(Delivery delivery, const v1::Handover& handover);
  // Keeps this member's own borrowed values as it does the others', without telling the model.
  // `told` has no `to` if the loan has ended.
  void AcceptOwnLoan(const v1::Handover& told);
  void KeepOwnLoan(uint32_t subscription, uint64_t object, std::string_view lender_and_fields);
  // An update of an object that this member holds, by the borrower of those attributes.
  void AcceptLentValues(Delivery delivery, std::string_view class_name, uint64_t object,
                        std::string_view fields);
  // Null unless it has been discovered.
  const std::string* ClassOf(uint64_t object) const;
  // Null unless the object has no owner.
  const std::string* LeftBehindBy(uint64_t object) const;

  // ---- Checkpoints.

  void Save(v1::SavedSubscriber& saved) const;
  void Load(const v1::SavedSubscriber& saved);

 private:
  // A restarted federate may give an object's name, and so its id, to one of another class.
  using Key = std::pair<uint32_t, uint64_t>;  // The subscription and the id.
  struct Object {
    std::string payload;  // Its name; and its values, if this member may come to inherit it.
    const std::string* owner_name = nullptr;
    MemberId owner = 0;
    Channel channel = 0;
    uint64_t serial = 0;
    bool timestamped = false;
    bool orphan = false;  // Its owner has gone.
  };

  bool IsActive(uint32_t id) const { return id < active_.size() && active_[id] != 0; }
  [[gnu::always_inline]] void Give(const Delivery& delivery, std::string_view payload) {
    if (catch_up_ && delivery.timestamped) [[unlikely]] {
      return catch_up_->Add(delivery.Copy(), payload);
    }
    PushDelivery(ready_, delivery, payload);
    timestamped_given_ += delivery.timestamped ? 1 : 0;
  }
  void GiveAs(Kind kind, Delivery delivery, std::string_view payload);
  void AcceptChange(Delivery delivery, std::string_view payload);
  void Discover(const Delivery& delivery, std::string_view payload);
  void Update(const Delivery& delivery, std::string_view fields);
  // Gives a removal or a kLeave, at the time of `cause`.
  void Remove(Kind kind, const Key& key, Delivery cause);
  // In the order of their discovery.
  std::vector<Key> Select(absl::FunctionRef<bool(const Key&, const Object&)> wanted) const;
  void OnDeparture(const Delivery& delivery, std::string_view payload);

  // Even before it follows ownership, since it may begin to after a discovery.
  bool KeepsValues() const { return heir_ && !bequeathing_.empty(); }
  void AcceptLoan(const Delivery& delivery, std::string_view fields);
  void OnClaim(Delivery delivery, const v1::Handover& claim);
  void HandOver(const Key& key, std::string_view to, const Delivery& cause);
  // Removes or offers an object whose owner has gone.
  void Dispose(const Key& key, Delivery cause);
  v1::Handover Describe(const Key& key, const Object& object) const;

  const std::string* own_name_;
  bool heir_;
  Peers& peers_;
  bool careful_;  // An update may be for an object that it does not know, or whose values it keeps.
  Subscriptions subscriptions_;
  std::vector<uint8_t> active_ = {0};  // By id.
  bool wants_departures_ = false;
  absl::flat_hash_map<Key, Object> objects_;
  uint64_t next_serial_ = 0;
  std::optional<CatchUp> catch_up_;
  net::ByteQueue ready_;
  uint64_t timestamped_given_ = 0;

  bool follows_ownership_ = false;
  // The values of lent attributes, by who has them. The holder's own copies lag behind.
  std::map<Key, std::map<std::string, std::string>> borrowed_;
  std::set<const std::string*> bequeathing_;
  std::set<const std::string*> departed_;
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_SUBSCRIBER_H_
