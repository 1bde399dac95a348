#include "federates/sdk/core/greeter.h"

#include <algorithm>
#include <chrono>

namespace lrd::core {
namespace {

constexpr Duration kObserverGrace = std::chrono::milliseconds(200);

}  // namespace

v1::Subscription ToProto(std::string_view class_name,
                         const Subscriber::Subscription& subscription) {
  v1::Subscription proto;
  proto.set_id(subscription.id);
  proto.set_class_name(class_name);
  if (subscription.region) proto.set_region(*subscription.region);
  return proto;
}

void Greeter::Greet(const std::vector<MemberId>& new_peers) {
  if (new_peers.empty()) return;
  if (observer_deadline_ == kNever && !earliest_start_) {
    observer_deadline_ = parts_.now + kObserverGrace;
  }
  v1::PeerRecord record;
  v1::Hello& hello = *record.mutable_hello();
  hello.mutable_to()->Assign(new_peers.begin(), new_peers.end());
  hello.set_restored(parts_.restored);
  if (!parts_.resigned) {
    for (const auto& [class_name, subscription] : parts_.subscriber.subscriptions())
      *hello.add_subscriptions() = ToProto(class_name, subscription);
  }
  parts_.writer.WritePeerRecord(record);
}

void Greeter::OnHello(Peer& peer, const v1::Hello& hello) {
  if (parts_.config.observer || peer.answered || std::ranges::count(hello.to(), parts_.self) == 0) {
    return;
  }
  peer.hello.emplace();
  unanswered_ = true;
  peer.restored = hello.restored() && parts_.restored;
  if (peer.restored) return;
  for (const v1::Subscription& subscription : hello.subscriptions()) {
    peer.hello->push_back(
        {peer.id, subscription.id(), subscription.class_name(), RegionOf(subscription)});
  }
}

void Greeter::OnWelcome(Peer& peer, const v1::Welcome& welcome) {
  if (std::ranges::count(welcome.to(), parts_.self) == 0) return;
  peer.welcome = FromProto(welcome.earliest());
  if (!parts_.time.started()) parts_.save_round = std::max(parts_.save_round, welcome.save_round());
}

void Greeter::OnObserverBack(Peer& observer, Channel channel) {
  if (!observer.answered) return;
  if (!parts_.resigned) parts_.publisher.Resume(observer.id, channel, parts_.now);
  if (channel == kCommonChannel) WriteWelcome({&observer});
}

void Greeter::OnDeparture(const Peer& peer, Tag tag) {
  departures_[peer.name] = std::max(departures_[peer.name], tag);
}

bool Greeter::ShouldAnswer() {
  if (parts_.resigned) return true;
  const bool grace_over = parts_.now >= observer_deadline_;
  bool all_heard = true;
  for (const auto& [id, peer] : parts_.peers) {
    if (peer.loss) {
      // The lost member's successor must start after the tag that is still being agreed.
      if (!peer.loss->settled) return false;
    } else if (!peer.hello && !peer.answered && !(peer.dispensable && grace_over)) {
      all_heard = false;
    }
  }
  // At the start, one answer serves everybody.
  return all_heard || earliest_start_ || parts_.config.observer;
}

void Greeter::Update() {
  if (!ShouldAnswer()) return;
  std::vector<const Peer*> answered;
  std::vector<Publisher::Subscription> subscriptions;
  for (auto& [id, peer] : parts_.peers) {
    if (!peer.hello) continue;
    if (!peer.loss && !peer.goodbye) {
      subscriptions.insert(subscriptions.end(), peer.hello->begin(), peer.hello->end());
      answered.push_back(&peer);
      if (peer.restored) parts_.publisher.Reconnect(id, *peer.name, parts_.now);
    }
    peer.hello.reset();
    peer.answered = true;
  }
  unanswered_ = false;
  if (!parts_.resigned) parts_.publisher.AddSubscriptions(subscriptions, std::nullopt, parts_.now);
  if (!answered.empty()) WriteWelcome(answered);

  if (earliest_start_) return;
  std::optional<Tag> earliest = answer_of_leavers_;
  for (const auto& [id, peer] : parts_.peers) {
    if (peer.observer || peer.loss) continue;
    if (!peer.welcome) return;
    earliest = std::max(earliest.value_or(Tag{}), *peer.welcome);
  }
  // With nobody left to ask, it must not run the same stretch of time again alone.
  earliest_start_ = earliest.value_or(reached_);
}

void Greeter::WriteWelcome(const std::vector<const Peer*>& to) {
  const Config& config = parts_.config;
  Tag earliest = config.regulating || config.constrained ? parts_.time.EarliestInput() : Tag{};
  v1::PeerRecord record;
  for (const Peer* peer : to) {
    record.mutable_welcome()->add_to(peer->id);
    if (const auto last = departures_.find(peer->name); last != departures_.end()) {
      earliest = std::max(earliest, last->second);
    }
  }
  *record.mutable_welcome()->mutable_earliest() = ToProto(earliest);
  record.mutable_welcome()->set_save_round(parts_.save_round);
  parts_.writer.WriteFences();
  parts_.WritePromise(/*repeat=*/true);
  parts_.writer.WritePeerRecord(record);
}

Wait Greeter::Explain() const {
  Wait unheard{.why = "to be heard; if this lasts, UDP between the hosts is blocked"};
  Wait unanswered{.why = "to answer this federate's greeting"};
  for (const auto& [id, peer] : parts_.peers) {
    if (peer.observer || peer.loss || peer.welcome) continue;
    (peer.hello || peer.answered ? unanswered : unheard).who.push_back(*peer.name);
  }
  return unheard.who.empty() ? unanswered : unheard;
}

}  // namespace lrd::core
