// The part of the transport that shows that it is alive, and tests its paths.

#include <algorithm>

#include "multicast/transport.h"

namespace lrd::multicast {

AliveFrame::Echo Transport::EchoFor(MemberId id) const {
  AliveFrame::Echo echo{id, Find(id)->life->stamp};
  paths_.Describe(echo);
  return echo;
}

void Transport::SendAlive(Instant now) {
  liveness_.OnTime(now);
  paths_.Age();
  std::vector<MemberId> remote;
  for (const MemberId id : peer_ids_) {
    Peer& peer = *Find(id);
    if (peer.neighbour) WriteNote(peer, now);
    if (!peer.neighbour && peer.life != nullptr) remote.push_back(id);
  }
  const Audience audience = AudienceOf(kCommonChannel, remote);
  const int64_t stamp = now.time_since_epoch().count();
  for (const MemberId id : audience.peers) sender_.Send(id, AliveFrame{stamp, {EchoFor(id)}});
  for (size_t next = 0; audience.group && next < remote.size();) {
    AliveFrame frame{stamp};
    while (next < remote.size() && frame.echoes.size() < AliveFrame::kMaxEchoes)
      frame.echoes.push_back(EchoFor(remote[next++]));
    sender_.Send(Audience{.group = true}, std::move(frame));
  }
}

void Transport::OnFrame(Peer& peer, const AliveFrame& frame, Instant now) {
  const auto ours = std::ranges::find(frame.echoes, options_.self, &AliveFrame::Echo::member);
  liveness_.OnAlive(*peer.life, frame.stamp, ours == frame.echoes.end() ? 0 : ours->stamp, now);
  if (ours != frame.echoes.end() && paths_.OnEcho(peer.id, *ours, now)) OnPathsChanged();
}

void Transport::SendCalls(Instant now) {
  const PathCheck::Calls calls = paths_.OnTime(now);
  for (const Channel channel : channels_) {
    if (channel >= kGroupChannels || (calls.groups >> channel & 1) == 0) continue;
    sender_.Send(Audience{.channel = channel, .group = true}, CallFrame{channel});
  }
  for (const auto& [id, size] : calls.single) sender_.SendCall(id, size);
  OnPathsChanged();
}

void Transport::OnFrame(Peer& peer, const CallFrame& frame, Instant /*now*/) {
  const size_t size = net::kSealOverhead + CallFrame::kHeaderSize + frame.padding.size();
  if (frame.channel >= kGroupChannels || !paths_.OnCall(peer.id, frame.channel, size)) return;
  // Or we might deny a multicast call that is waiting in the other socket.
  may_be_behind_ = true;
  if (!std::exchange(peer.echo_owed, true)) echoes_owed_.push_back(peer.id);
}

void Transport::SendOwedEchoes(Instant now) {
  for (const MemberId id : std::exchange(echoes_owed_, {})) {
    Peer* peer = Find(id);
    if (peer == nullptr || peer->life == nullptr) continue;
    peer->echo_owed = false;
    Send(*peer, AliveFrame{now.time_since_epoch().count(), {EchoFor(id)}});
  }
}

void Transport::OnPathsChanged() {
  sender_.set_datagram_size(paths_.DatagramSize());
  for (OutgoingStream& out : outgoing_) out.audience_stale = true;
}

}  // namespace lrd::multicast
