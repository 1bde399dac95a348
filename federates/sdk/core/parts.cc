#include "federates/sdk/core/parts.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "federates/sdk/core/fields.h"
#include "federates/sdk/core/protos.h"
#include "proto/peer.pb.h"

namespace lrd::core {

Parts::Parts(Config given)
    : config(std::move(given)),
      time(config.constrained, config.lookahead),
      publisher(&writer, [this](const Event& event) { LoopBack(event); }),
      // An earlier federate of its name may have left objects to others.
      outbox(config.name,
             config.incarnation == 1 || config.restarts
                 ? config.name
                 : absl::StrCat(config.name, " ", config.incarnation),
             config.regulating, config.max_step_bytes, &time, &publisher),
      subscriber(peers.Intern(config.name), config.observer,
                 config.regulating && config.constrained, &peers) {}

Tag Parts::OnLateEvent(const Peer& peer, Tag tag, Tag earliest) {
  // Nobody waits for an observer, so it can be overtaken. For anyone else this must not happen.
  if (!config.observer) {
    Fail(absl::InternalError(absl::StrCat(*peer.name, " sent an event for ", tag.ToString(),
                                          ", before ", earliest.ToString())));
  }
  return earliest;
}

Peer* Parts::SenderOf(const Delivery& delivery) {
  Peer* sender = peers.Find(delivery.member);
  if (delivery.member == 0) {
    for (auto& [id, peer] : peers) {
      if (peer.name == delivery.sender && peer.restored) sender = &peer;
    }
  }
  return sender == nullptr || sender->loss || sender->goodbye ? nullptr : sender;
}

void Parts::AcceptAnnouncement(Delivery delivery, std::string_view payload) {
  v1::Handover handover;
  if (delivery.kind == Kind::kOwnership && !handover.ParseFromString(payload)) return;
  if (handover.verb() == v1::Handover::VERB_KEEP_VALUES) {
    if (*delivery.sender == config.name) subscriber.AcceptOwnLoan(handover);
    return;
  }
  if (handover.verb() == v1::Handover::VERB_TELL_VALUES) {
    if (handover.to() == config.name) AcceptLentValues(delivery, handover);
    return;
  }
  if (delivery.kind == Kind::kOwnership && handover.verb() != v1::Handover::VERB_ASK_VALUES)
    return subscriber.AcceptOwnership(delivery, handover);
  if (frozen) return PushDelivery(deferred_, delivery, payload);
  Peer* peer = SenderOf(delivery);
  if (peer == nullptr) return;
  if (delivery.kind != Kind::kOwnership) return AcceptSubscription(*peer, delivery, payload);
  publisher.SendValues(handover.object(), peer->id, std::max(time.firm(), Tag{}));
}

void Parts::AcceptLentValues(const Delivery& delivery, const v1::Handover& told) {
  const auto share = outbox.shares().find(told.object());
  if (share == outbox.shares().end() || !share->second.lender.empty()) return;
  const auto& loans = share->second.loans;
  const std::string fields = SelectValues(told.values(), [&](std::string_view name) {
    const auto loan = loans.find(name);
    return loan != loans.end() && loan->second == *delivery.sender;
  });
  if (fields.empty()) return;
  publisher.Absorb(told.object(), fields);
  subscriber.AcceptLentValues(delivery, publisher.Find(outbox.Find(told.object())->class_id)->name,
                              told.object(), fields);
}

void Parts::AcceptSubscription(Peer& peer, const Delivery& delivery, std::string_view payload) {
  v1::Subscription proto;
  proto.ParseFromString(payload);
  const Publisher::Subscription subscription{peer.id, delivery.subscription, proto.class_name(),
                                             RegionOf(proto)};
  const Tag floor = std::max(time.firm(), Tag{});
  if (delivery.kind == Kind::kUnsubscribe) publisher.RemoveSubscription(peer.id, subscription.id);
  if (peer.hello) {
    std::erase_if(*peer.hello, [&](const auto& s) { return s.id == subscription.id; });
    if (delivery.kind != Kind::kUnsubscribe) peer.hello->push_back(subscription);
  } else if (delivery.kind == Kind::kSubscribe) {
    publisher.AddSubscriptions({subscription}, floor, now);
  } else if (delivery.kind == Kind::kMoveRegion && subscription.region) {
    publisher.MoveRegion(subscription, floor);
  }
}

// It takes its turn among the others' events, here as everywhere.
void Parts::LoopBack(const Event& event) {
  if (resigned || event.tag.IsForever()) return;
  const Delivery delivery{.kind = event.kind,
                          .timestamped = event.timestamped,
                          .size = static_cast<uint32_t>(event.payload.size()),
                          .sender = peers.Intern(config.name),
                          .tag = event.tag};
  if (!event.timestamped || !config.constrained) return AcceptAnnouncement(delivery, event.payload);
  if (looped_back_ == nullptr) looped_back_ = inbox.Open(delivery.sender);
  inbox.Push(*looped_back_, delivery, event.payload);
}

void Parts::WritePromise(bool repeat) {
  if (!config.regulating || frozen) return;
  outbox.ReleaseThrough(time.firm());
  const auto promise = time.TakePromise(inbox.Earliest(), outbox.NextHeld(), writer.sent(), repeat);
  if (promise) combiner.Write(*promise, repeat, now);
}

}  // namespace lrd::core
