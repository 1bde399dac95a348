#include "multicast/liveness.h"

#include <algorithm>
#include <utility>

namespace lrd::multicast {

Liveness::Liveness(Duration timeout, Instant joined, Instant now)
    : timeout_(timeout),
      registry_heard_us_(joined),

      awake_since_(now),
      next_time_(now + TickFor(timeout)) {}

Liveness::Peer* Liveness::Add(MemberId id, Instant now) {
  Peer* peer = &(peers_[id] = {.heard = now});
  lease_end_ = std::min(lease_end_, After(registry_heard_us_, LeaseFor(timeout_)));
  return peer;
}

void Liveness::Remove(MemberId id) {
  peers_.erase(id);
  Renew();
}

void Liveness::SetStanding(MemberId id, Standing standing) {
  const auto peer = peers_.find(id);
  if (peer != peers_.end() && std::exchange(peer->second.standing, standing) != standing) Renew();
}

void Liveness::OnAlive(Peer& peer, int64_t stamp, int64_t echo, Instant now) {
  if (now < peer.doubted_until) return;
  peer.stamp = std::max(peer.stamp, stamp);
  peer.heard_us = std::max(peer.heard_us, Instant(Duration(echo)));
  // That takes a look at every peer, so it is left to OnTime() unless it is urgent.
  if (now + timeout_ / 4 >= lease_end_ && echo != 0) Renew();
}

void Liveness::OnRegistryRenewal(Instant asked) {
  registry_heard_us_ = std::max(registry_heard_us_, asked);
  Renew();
}

void Liveness::Renew() {
  Instant all_heard_us = kNever;
  Instant known_heard_us = kNever;
  for (const auto& [id, peer] : peers_) {
    if (peer.standing == Standing::kIgnored) continue;
    all_heard_us = std::min(all_heard_us, peer.heard_us);
    // One that we have not met may be waiting for the registry itself.
    if (peer.standing == Standing::kJudge)
      known_heard_us = std::min(known_heard_us, std::max(peer.heard_us, peer.met));
  }
  cut_off_time_ =
      After(std::max(registry_heard_us_, known_heard_us), LeaseFor(timeout_) + timeout_ / 2);
  lease_end_ = After(std::max(registry_heard_us_, all_heard_us), LeaseFor(timeout_));
}

void Liveness::OnTime(Instant now) {
  if (WasAsleep(now)) awake_since_ = now;
  next_time_ = now + TickFor(timeout_);
  Renew();
}

bool Liveness::IsCutOff(Instant now) const {
  return !WasAsleep(now) && now > cut_off_time_ && now > awake_since_ + timeout_;
}

std::vector<Liveness::Silence> Liveness::Silent(Instant now) const {
  std::vector<Silence> silent;
  if (WasAsleep(now)) return silent;
  for (const auto& [id, peer] : peers_) {
    const Duration length = now - std::max(peer.heard, awake_since_);
    if (length >= timeout_ / 2) silent.push_back({id, length});
  }
  return silent;
}

}  // namespace lrd::multicast
