#ifndef LRD_FEDERATES_SDK_CORE_SUBSCRIBER_H_
#define LRD_FEDERATES_SDK_CORE_SUBSCRIBER_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "federates/sdk/core/catch_up.h"
#include "federates/sdk/core/delivery.h"

namespace lrd::core {

// This member's subscriptions and the objects that it has discovered. It turns the events whose
// turn has come into what the model is given: each object is discovered once and removed once,
// however its owner comes and goes.
class Subscriber {
 public:
  using Subscriptions = std::map<std::string, uint32_t, std::less<>>;

  explicit Subscriber(bool observer) : observer_(observer) {}

  // Both return the subscription's id. Ids count from 1, and are not reused.
  absl::StatusOr<uint32_t> Subscribe(std::string_view class_name);
  absl::StatusOr<uint32_t> Unsubscribe(std::string_view class_name);
  const Subscriptions& subscriptions() const { return subscriptions_; }

  // Whether a peer's departure is itself of interest to the model.
  void set_wants_departures(bool wanted) { wants_departures_ = wanted; }

  [[gnu::always_inline]] void Accept(const Delivery& delivery, std::string_view payload) {
    if (delivery.kind == Kind::kInteraction || (delivery.kind == Kind::kUpdate && !observer_))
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

 private:
  // A restarted federate may give an object's name, and so its id, to one of another class.
  using Key = std::pair<uint32_t, uint64_t>;  // The subscription and the id.
  struct Object {
    std::string encoded_name;
    const std::string* owner_name = nullptr;
    MemberId owner = 0;
    Channel channel = 0;
    uint64_t serial = 0;
    bool timestamped = false;
  };

  bool IsActive(uint32_t id) const { return id < active_.size() && active_[id] != 0; }
  [[gnu::always_inline]] void Give(const Delivery& delivery, std::string_view payload) {
    if (catch_up_ && delivery.timestamped) [[unlikely]] {
      return catch_up_->Add(delivery.Copy(), payload);
    }
    PushDelivery(ready_, delivery, payload);
    timestamped_given_ += delivery.timestamped ? 1 : 0;
  }
  void AcceptChange(Delivery delivery, std::string_view payload);
  void Discover(Delivery delivery, std::string_view payload);
  // Gives a removal, at the time of `cause`.
  void Remove(const Key& key, Delivery cause);
  void RemoveIf(const Delivery& cause, absl::FunctionRef<bool(const Object&)> doomed);

  bool observer_;
  Subscriptions subscriptions_;
  std::vector<uint8_t> active_ = {0};  // By id.
  bool wants_departures_ = false;
  absl::flat_hash_map<Key, Object> objects_;
  uint64_t next_serial_ = 0;
  std::optional<CatchUp> catch_up_;
  net::ByteQueue ready_;
  uint64_t timestamped_given_ = 0;
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_SUBSCRIBER_H_
