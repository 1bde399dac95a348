#include "federates/sdk/core/parts.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace lrd::core {

Parts::Parts(Config given)
    : config(std::move(given)),
      time(config.constrained, config.lookahead),
      publisher(&writer),
      outbox(config.name, config.regulating, config.max_step_bytes, &time, &publisher),
      subscriber(config.observer) {}

void Parts::Receive(Peer& peer, Delivery& delivery, std::string_view payload) {
  // Nothing happens at forever: nobody waits for it, so only some would see it.
  if (resigned || (delivery.tag.IsForever() && config.constrained)) return;
  delivery.member = peer.id;
  delivery.sender = peer.name;
  delivery.size = payload.size();
  if (!delivery.timestamped || !config.constrained) {
    Accept(delivery, payload);
    return;
  }
  const Tag earliest = std::max(time.granted().Next(), peer.source->Last(delivery));
  if (delivery.tag < earliest) [[unlikely]] {
    // Nobody waits for an observer, so it can be overtaken. For anyone else this must not happen.
    if (!config.observer) {
      Fail(absl::InternalError(absl::StrCat(*peer.name, " sent an event for ",
                                            delivery.tag.ToString(), ", before ",
                                            earliest.ToString())));
    }
    delivery.tag = earliest;
  }
  inbox.Push(*peer.source, delivery, payload);
}

void Parts::Accept(const Delivery& delivery, std::string_view payload) {
  if (delivery.kind != Kind::kSubscribe && delivery.kind != Kind::kUnsubscribe) [[likely]] {
    subscriber.Accept(delivery, payload);
    return;
  }
  Peer* peer = peers.Find(delivery.member);
  if (peer == nullptr || peer->loss || peer->goodbye) return;
  const Publisher::Subscription subscription{peer->id, delivery.subscription, std::string(payload)};
  if (delivery.kind == Kind::kUnsubscribe) {
    publisher.RemoveSubscription(peer->id, subscription.id);
    if (peer->hello)
      std::erase_if(*peer->hello, [&](const auto& s) { return s.id == subscription.id; });
  } else if (peer->hello) {
    peer->hello->push_back(subscription);
  } else {
    publisher.AddSubscriptions({subscription}, std::max(time.firm(), Tag{}), now);
  }
}

void Parts::WritePromise(bool repeat) {
  if (!config.regulating) return;
  outbox.ReleaseThrough(time.firm());
  const auto promise = time.TakePromise(inbox.Earliest(), outbox.NextHeld(), writer.sent(), repeat);
  if (promise) writer.WritePromise(*promise);
}

}  // namespace lrd::core
