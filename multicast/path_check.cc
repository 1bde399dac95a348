#include "multicast/path_check.h"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <utility>

namespace lrd::multicast {
namespace {

constexpr Duration kFirstInterval = std::chrono::milliseconds(1);
// So many calls in a row are not lost by chance.
constexpr int kCallsForProof = 4;
constexpr int kDenialsForProof = 2;
// For the MTUs of Ethernet, VXLAN, most other tunnels, and the least of IPv6 and of IPv4.
constexpr size_t kCommonSizes[] = {1472, 1422, 1372, 1252, kMinDatagramSize};

}  // namespace

void PathCheck::Add(MemberId id, size_t size, bool distant) {
  peers_[id] = {.full_size = std::clamp(size, kMinDatagramSize, kMaxDatagramSize),
                .distant = distant};
}

void PathCheck::Want(MemberId id, Channel channel, Instant now) {
  Peer& peer = peers_.at(id);
  const auto bit = static_cast<Channels>(1u << channel);
  if (peer.excused || (peer.wanted & bit) != 0) return;
  peer.wanted |= bit;
  peer.unheard_calls = 0;
  interval_ = kFirstInterval;
  next_time_ = std::min(next_time_, std::max(now, last_time_ + kFirstInterval));
}

void PathCheck::Excuse(MemberId id) {
  Peer& peer = peers_.at(id);
  peer.excused = true;
  peer.wanted = 0;
}

bool PathCheck::OnEcho(MemberId id, const AliveFrame::Echo& echo, Instant now) {
  Peer& peer = peers_.at(id);
  const auto before = std::tuple(peer.hears, peer.takes, peer.narrow);
  peer.echoed = now;
  peer.hears = echo.channels;
  if (!peer.excused && (peer.wanted & ~peer.hears) == 0) peer.unheard_calls = peer.denials = 0;
  if (peer.unheard_calls > kCallsForProof)
    peer.denials = std::min(peer.denials + 1, kDenialsForProof);
  peer.takes = std::max<size_t>(peer.takes, echo.largest);
  peer.narrow = peer.size_calls >= kCallsForProof && peer.takes >= kMinDatagramSize &&
                peer.takes < peer.full_size;
  return before != std::tuple(peer.hears, peer.takes, peer.narrow);
}

PathCheck::Calls PathCheck::OnTime(Instant now) {
  Calls calls;
  bool settled = true;
  for (auto& [id, peer] : peers_) {
    if (now > peer.echoed + std::ssize(peer.called) * tick_) peer.hears = 0;
    if (peer.wanted == 0) continue;
    calls.groups |= multicast_ ? peer.wanted : 0;
    if (multicast_ && (peer.wanted & ~peer.hears) != 0) {
      settled = false;
      if (++peer.unheard_calls > kCallsForProof && peer.denials < kDenialsForProof) {
        calls.single.emplace_back(id, 0);
      }
    }
    if (!peer.distant || peer.takes >= peer.full_size) continue;
    settled = false;
    calls.single.emplace_back(id, peer.full_size);
    ++peer.size_calls;
    if (peer.size_calls == 1 || (peer.narrow && peer.size_calls > 2 * kCallsForProof)) continue;
    for (const size_t size : kCommonSizes) {
      if (size < peer.full_size) calls.single.emplace_back(id, size);
    }
  }
  last_time_ = now;
  next_time_ = calls.groups == 0 && settled ? kNever : now + (settled ? tick_ : interval_);
  interval_ = std::min(2 * interval_, tick_);
  return calls;
}

size_t PathCheck::DatagramSize() const {
  size_t size = kMaxDatagramSize;
  for (const auto& [id, peer] : peers_) {
    size = std::min(size, peer.narrow ? peer.takes : peer.full_size);
  }
  return size;
}

std::vector<MemberId> PathCheck::Deaf() const {
  std::vector<MemberId> deaf;
  for (const auto& [id, peer] : peers_) {
    if (peer.denials == kDenialsForProof) deaf.push_back(id);
  }
  return deaf;
}

std::map<MemberId, size_t> PathCheck::Narrow() const {
  std::map<MemberId, size_t> narrow;
  for (const auto& [id, peer] : peers_) {
    if (peer.narrow) narrow[id] = peer.takes;
  }
  return narrow;
}

bool PathCheck::OnCall(MemberId id, Channel channel, size_t size) {
  Peer& peer = peers_.at(id);
  if (channel == CallFrame::kByUnicast) {
    peer.largest_call = std::max(peer.largest_call, size);
    return true;
  }
  const auto has_it = [&](Channels channels) { return (channels >> channel & 1) != 0; };
  const bool news = std::ranges::none_of(peer.called, has_it);
  peer.called[0] |= 1u << channel;
  return news;
}

void PathCheck::Describe(AliveFrame::Echo& echo) const {
  const Peer& peer = peers_.at(echo.member);
  echo.channels = std::reduce(peer.called.begin(), peer.called.end(), 0, std::bit_or());
  echo.largest = peer.largest_call;
}

void PathCheck::Age() {
  for (auto& [id, peer] : peers_) {
    std::shift_right(peer.called.begin(), peer.called.end(), 1);
    peer.called[0] = 0;
  }
}

}  // namespace lrd::multicast
