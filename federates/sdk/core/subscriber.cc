#include "federates/sdk/core/subscriber.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace lrd::core {

absl::StatusOr<uint32_t> Subscriber::Subscribe(std::string_view class_name) {
  const uint32_t id = active_.size();
  if (!subscriptions_.emplace(class_name, id).second) {
    return absl::AlreadyExistsError(
        absl::StrCat("this federate already subscribes to '", class_name, "'"));
  }
  active_.push_back(1);
  return id;
}

absl::StatusOr<uint32_t> Subscriber::Unsubscribe(std::string_view class_name) {
  const auto found = subscriptions_.find(class_name);
  if (found == subscriptions_.end()) {
    return absl::NotFoundError(
        absl::StrCat("this federate does not subscribe to '", class_name, "'"));
  }
  const uint32_t id = found->second;
  subscriptions_.erase(found);
  active_[id] = 0;
  absl::erase_if(objects_, [id](const auto& entry) { return entry.first.first == id; });
  return id;
}

void Subscriber::AcceptChange(Delivery delivery, std::string_view payload) {
  // A restarted federate's objects outlive it, so they may belong to any earlier incarnation.
  const auto owned_up_to = [&](MemberId last) {
    return [&, last](const Object& object) {
      return object.owner_name == delivery.sender && object.owner <= last;
    };
  };
  const Key key(delivery.subscription, delivery.object);
  switch (delivery.kind) {
    case Kind::kDiscover:
      if (IsActive(delivery.subscription)) Discover(delivery, payload);
      break;
    // An observer may have more of a lost owner's events than the survivors agreed on.
    case Kind::kUpdate:
      if (objects_.contains(key)) Give(delivery, payload);
      break;
    case Kind::kRemove:
      if (objects_.contains(key)) Remove(key, delivery);
      break;
    case Kind::kRestarted:
      RemoveIf(delivery, owned_up_to(delivery.member - 1));
      break;
    case Kind::kGoodbye:
    case Kind::kLost: {
      const auto detail = net::ByteReader(payload).Fixed<LossDetail>();
      if (!detail.restarting) RemoveIf(delivery, owned_up_to(delivery.member));
      if (wants_departures_ && detail.started) Give(delivery, payload);
      break;
    }
    case Kind::kMissed:
      Give(delivery, payload);
      RemoveIf(delivery, [&](const Object& object) {
        return object.owner == delivery.member && object.channel == delivery.channel;
      });
      break;
    default:
      break;
  }
}

void Subscriber::Discover(Delivery delivery, std::string_view payload) {
  net::ByteReader fields(payload);
  fields.String();
  const Key key(delivery.subscription, delivery.object);
  if (const auto known = objects_.find(key); known != objects_.end()) {
    // Its owner was restarted, and has taken it over.
    known->second.owner = delivery.member;
    delivery.kind = Kind::kUpdate;
    delivery.size = fields.rest().size();
    Give(delivery, fields.rest());
    return;
  }
  objects_[key] = {std::string(payload.substr(0, payload.size() - fields.rest().size())),
                   delivery.sender,
                   delivery.member,
                   delivery.channel,
                   next_serial_++,
                   delivery.timestamped};
  Give(delivery, payload);
}

void Subscriber::Remove(const Key& key, Delivery cause) {
  const Object object = std::move(objects_.extract(key).mapped());
  cause.kind = Kind::kRemove;
  std::tie(cause.subscription, cause.object) = key;
  // What came in no fixed order must not go among the events that repeat.
  cause.timestamped &= object.timestamped;

  cause.size = object.encoded_name.size();
  Give(cause, object.encoded_name);
}

void Subscriber::RemoveIf(const Delivery& cause, absl::FunctionRef<bool(const Object&)> doomed) {
  // In the order of discovery, because that of the table differs from run to run.
  std::vector<std::pair<uint64_t, Key>> ordered;
  for (const auto& [key, object] : objects_) {
    if (doomed(object)) ordered.emplace_back(object.serial, key);
  }
  std::ranges::sort(ordered);
  for (const auto& [serial, key] : ordered) Remove(key, cause);
}

}  // namespace lrd::core
