#include "federates/sdk/core/combiner.h"

#include <algorithm>
#include <set>

namespace lrd::core {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;
using std::chrono_literals::operator""us;

// Soon enough that a long wait names the right members; and far longer than it takes all to tell
// all, or that alone would make the next step as slow.
Duration LongestQuiet(int64_t peers) {
  return std::clamp<Duration>(peers * peers * 30us, 200ms, 2s);
}

// Each takes a datagram of its own. For more, one multicast is cheaper.
constexpr size_t kMostListeners = 8;
// A slow subscriber can hold a sender back only after a promise that all have been told.
constexpr uint64_t kMostQuietBytes = 128 << 10;

}  // namespace

void Combiner::Attach(MemberId self, multicast::Transport* transport) {
  self_ = self;
  transport_ = transport;
}

void Combiner::OnView(std::vector<MemberId> candidates, MemberId newest) {
  candidates_ = std::move(candidates);
  if (newest > newest_) {
    newest_ = newest;
    // A joiner has seen none of the earlier combined promises.
    combined_ = Tag::BeforeStart();
    for (auto& [id, peer] : peers_) peer.listed = 0;
  }
  Elect();
}

void Combiner::Elect() {
  const auto hub = std::ranges::find_if(
      candidates_, [&](MemberId id) { return id == self_ || !peers_.Find(id)->goodbye; });
  const MemberId elected = hub == candidates_.end() ? 0 : *hub;
  if (std::exchange(hub_, elected) != elected) quiet_from_.reset();
}

bool Combiner::CanBeQuiet() const {
  return hub_ != 0 && !all_hear_all_ && quiet_from_ == transport_->Head(kCommonChannel);
}

bool Combiner::FindListeners(Instant now) {
  std::set<MemberId> listeners;
  if (hub_ != self_) listeners.insert(hub_);
  for (const Channel channel : transport_->channels()) {
    if (channel == kCommonChannel) continue;
    for (const auto& receiver : transport_->Receivers(channel)) listeners.insert(receiver.id);
  }
  if (listeners.size() > kMostListeners) return false;
  for (const MemberId id : listeners) transport_->AddReceiver(kTimeChannel, id, now);
  return true;
}

void Combiner::Write(const Promise& promise, bool to_all, Instant now) {
  promised_ = promise.firm;
  OnPromise(promise, kCommonChannel);
  uint64_t written = 0;
  for (const Channel channel : transport_->channels()) written += transport_->Head(channel);
  if (!to_all && CanBeQuiet() && !promise.firm.IsForever() &&
      written < written_before_ + kMostQuietBytes) {
    if (!has_few_listeners_) has_few_listeners_ = FindListeners(now);
    if (*has_few_listeners_) {
      writer_.WriteQuietPromise(promise);
      OnPromise(promise, kTimeChannel);
      quiet_until_ = now + LongestQuiet(peers_.size());
      return;
    }
  }
  // A new listener is announced on the common channel.
  if (quiet_from_ != transport_->Head(kCommonChannel)) has_few_listeners_.reset();
  writer_.WritePromise(promise);
  written_before_ = written;
  quiet_from_ = transport_->Head(kCommonChannel);
  quiet_until_ = kNever;
}

bool Combiner::HasRead(MemberId member, uint64_t position) const {
  const Peer* peer = peers_.Find(member);
  if (peer == nullptr) return member <= newest_;
  return peer->loss || transport_->ReadPosition(member, kCommonChannel) >= position;
}

void Combiner::ApplyWaiting() {
  for (; !waiting_.empty(); waiting_.pop_front()) {
    auto& [bound, newest, positions] = waiting_.front();
    while (!positions.empty() && HasRead(positions.back().first, positions.back().second))
      positions.pop_back();
    if (!positions.empty()) return;
    time_.OnCombined(bound, newest);
  }
}

void Combiner::WriteCombined() {
  CombinedPromise combined{std::min(time_.Bound(), promised_), newest_};
  if (combined.bound <= combined_ || promised_.IsForever()) return;
  combined_ = combined.bound;
  for (auto& [id, peer] : peers_) {
    if (!peer.regulating || peer.listed == peer.common_read) continue;
    combined.positions.emplace_back(id, peer.listed = peer.common_read);
  }
  const bool quiet = quiet_from_ == transport_->Head(kCommonChannel);
  AppendCombined(transport_->Writer(kCommonChannel), combined);
  if (quiet) quiet_from_ = transport_->Head(kCommonChannel);
}

}  // namespace lrd::core
