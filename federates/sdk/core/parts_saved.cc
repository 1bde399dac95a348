// How the parts stand still for a checkpoint, go into it, and come out of it.

#include <map>

#include "federates/sdk/core/parts.h"
#include "federates/sdk/core/protos.h"

namespace lrd::core {

void Parts::Freeze() {
  frozen = true;
  outbox.Freeze();
}

void Parts::Thaw() {
  frozen = false;
  outbox.Thaw();
  size_t next = 0;
  VisitDeliveries(deferred_, next, [&](const Delivery& delivery, std::string_view payload) {
    Accept(delivery, payload);
  });
  deferred_.Clear();
}

void Parts::Save(v1::SavedEngine& saved) const {
  *saved.mutable_granted() = ToProto(time.granted());
  *saved.mutable_firm() = ToProto(time.firm());
  saved.set_lookahead_ns(time.lookahead().count());
  publisher.Save(*saved.mutable_publisher(), [&](MemberId member) {
    const Peer* peer = peers.Find(member);
    return peer == nullptr || peer->observer ? nullptr : peer->name;
  });
  outbox.Save(*saved.mutable_outbox());
  subscriber.Save(*saved.mutable_subscriber());
  inbox.ForEach([&](const Delivery& delivery, std::string_view payload) {
    *saved.add_inbox() = ToProto(delivery, payload);
  });
  size_t next = 0;
  VisitDeliveries(deferred_, next, [&](const Delivery& delivery, std::string_view payload) {
    *saved.add_deferred() = ToProto(delivery, payload);
  });
}

void Parts::Load(const v1::SavedEngine& saved) {
  restored = true;
  time.Restore(FromProto(saved.granted()));
  publisher.Load(saved.publisher(), time.granted());
  outbox.Load(saved.outbox());
  subscriber.Load(saved.subscriber());
  std::map<const std::string*, Inbox::Source*> sources;
  for (const v1::SavedEvent& entry : saved.inbox()) {
    Delivery delivery = DeliveryOf(entry, peers.Intern(entry.sender()));
    Inbox::Source*& source = sources[delivery.sender];
    // Two incarnations of one name each have their own order.
    if (source != nullptr && delivery.tag < source->Last(delivery))
      inbox.Close(std::exchange(source, nullptr));
    if (source == nullptr) source = inbox.Open(delivery.sender);
    inbox.Push(*source, delivery, entry.payload());
  }
  for (const auto& [name, source] : sources) inbox.Close(source);
  for (const v1::SavedEvent& entry : saved.deferred())
    PushDelivery(deferred_, DeliveryOf(entry, peers.Intern(entry.sender())), entry.payload());
  Freeze();
}

}  // namespace lrd::core
