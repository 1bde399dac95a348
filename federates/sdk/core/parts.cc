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

Tag Parts::OnLateEvent(const Peer& peer, Tag tag, Tag earliest) {
  // Nobody waits for an observer, so it can be overtaken. For anyone else this must not happen.
  if (!config.observer) {
    Fail(absl::InternalError(absl::StrCat(*peer.name, " sent an event for ", tag.ToString(),
                                          ", before ", earliest.ToString())));
  }
  return earliest;
}

void Parts::AcceptSubscription(Delivery delivery, std::string_view payload) {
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
  if (promise) combiner.Write(*promise, repeat, now);
}

}  // namespace lrd::core
