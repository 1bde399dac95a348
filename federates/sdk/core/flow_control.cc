#include "federates/sdk/core/flow_control.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace lrd::core {
namespace {

// The stall depth of a member that waits for all the others, and so closes any cycle.
constexpr int kEndless = 255;
// A longer chain of blocked senders than this is taken for a cycle.
constexpr size_t kLongestChain = 32;

}  // namespace

bool FlowControl::ShouldThrottle(const Peer& peer) const {
  if (parts_.resigned) return false;
  if (parts_.subscriber.ready().size() > Allowance(peer)) return true;
  if (peer.source->bytes() <= Allowance(peer)) return false;
  // What we are waiting for may be queued behind its data.
  const bool needed = blocked_ == Blocked::kOnOthers || parts_.frozen || !parts_.time.started() ||
                      membership_.IsChanging() || parts_.pacer.pace().changing() ||
                      (peer.id == parts_.combiner.hub() ? parts_.time.Bound() : peer.promised) <=
                          parts_.time.Target(parts_.inbox.Earliest());
  return !needed;
}

void FlowControl::Reconsider(Peer& peer) {
  const bool throttled = ShouldThrottle(peer);
  if (std::exchange(peer.throttled, throttled) != throttled) {
    parts_.transport->SetThrottled(peer.id, throttled);
  }
  throttling_ |= throttled || peer.extra_allowance > 0;
}

void FlowControl::Update() {
  multicast::Transport& transport = *parts_.transport;
  const bool pending = parts_.time.pending();
  const bool stuck = blocked_ == Blocked::kSending || (pending && transport.IsBacklogged());
  int depth = 0;
  if (stuck) {
    for (const auto& blocker : transport.Blockers())
      depth = std::max(depth, blocker.stall_depth + 1);
  }
  transport.set_stall_depth(pending && !stuck ? kEndless : std::min(depth, kEndless));
  if (!throttling_) return;

  const bool cycle = std::cmp_greater(depth, std::min(parts_.peers.size() + 1, kLongestChain));
  const Tag own_rank = parts_.config.regulating ? parts_.time.firm() : Tag::BeforeStart();
  throttling_ = false;
  for (auto& [id, peer] : parts_.peers) {
    if (cycle && peer.throttled && peer.promised <= own_rank) {
      // Doubling gets a large step through in a few rounds.
      peer.extra_allowance = 2 * std::max(peer.source->bytes(), parts_.subscriber.ready().size());
    } else if (std::max(peer.source->bytes(), parts_.subscriber.ready().size()) <=
               parts_.config.inbox_allowance) {
      peer.extra_allowance = 0;
    }
    Reconsider(peer);
  }
}

void FlowControl::Overflow(const Peer& peer) {
  const Peer* worst = &peer;
  for (const auto& [id, other] : parts_.peers) {
    if (other.source->bytes() > worst->source->bytes()) worst = &other;
  }
  parts_.Fail(absl::ResourceExhaustedError(
      absl::StrCat("more than ", parts_.config.max_step_bytes >> 20,
                   " MiB of messages, mostly from ", *worst->name, ", arrived before ",
                   parts_.config.name, " could advance from ", parts_.time.granted().ToString(),
                   "; send less in a step, or raise the option max_step_bytes")));
}

}  // namespace lrd::core
