// The subscriber in a checkpoint.

#include "federates/sdk/core/protos.h"
#include "federates/sdk/core/subscriber.h"

namespace lrd::core {

void Subscriber::Save(v1::SavedSubscriber& saved) const {
  for (const auto& [class_name, subscription] : subscriptions_) {
    v1::SavedSubscription& entry = *saved.add_subscriptions();
    entry.set_class_name(class_name);
    entry.set_id(subscription.id);
    if (subscription.region) entry.set_region(*subscription.region);
  }
  saved.set_last_subscription(active_.size() - 1);
  for (const auto& [key, object] : objects_) {
    v1::SavedSubscriber::Object& entry = *saved.add_objects();
    entry.set_subscription(key.first);
    entry.set_id(key.second);
    entry.set_payload(object.payload);
    entry.set_owner(*object.owner_name);
    entry.set_serial(object.serial);
    entry.set_timestamped(object.timestamped);
    entry.set_orphan(object.orphan);
  }
  for (const auto& [key, borrowers] : borrowed_) {
    for (const auto& [name, values] : borrowers)
      *saved.add_borrowed() = ToProto(
          Delivery{.subscription = key.first, .sender = &name, .object = key.second}, values);
  }
  size_t next = 0;
  VisitDeliveries(ready_, next, [&](const Delivery& delivery, std::string_view payload) {
    *saved.add_ready() = ToProto(delivery, payload);
  });
  for (const std::string* name : departed_) saved.add_departed(*name);
  for (const std::string* name : bequeathing_) saved.add_bequeathing(*name);
}

void Subscriber::Load(const v1::SavedSubscriber& saved) {
  active_.resize(saved.last_subscription() + 1);
  for (const v1::SavedSubscription& entry : saved.subscriptions()) {
    subscriptions_[entry.class_name()] = {entry.id(), RegionOf(entry),
                                          /*saved=*/true};
    active_.at(entry.id()) = 1;
  }
  for (const v1::SavedSubscriber::Object& entry : saved.objects()) {
    objects_[{entry.subscription(), entry.id()}] = {.payload = entry.payload(),
                                                    .owner_name = peers_.Intern(entry.owner()),
                                                    .serial = entry.serial(),
                                                    .timestamped = entry.timestamped(),
                                                    .orphan = entry.orphan()};
    next_serial_ = std::max(next_serial_, entry.serial() + 1);
  }
  for (const v1::SavedEvent& entry : saved.borrowed())
    borrowed_[{entry.id(), entry.object()}][entry.sender()] = entry.payload();
  for (const v1::SavedEvent& entry : saved.ready())
    PushDelivery(ready_, DeliveryOf(entry, peers_.Intern(entry.sender())), entry.payload());
  for (const std::string& name : saved.departed()) departed_.insert(peers_.Intern(name));
  for (const std::string& name : saved.bequeathing()) AddBequeather(peers_.Intern(name));
}

}  // namespace lrd::core
