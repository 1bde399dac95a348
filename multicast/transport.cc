// Peers, and the sending half of the transport. transport_receive.cc has the other half.

#include "multicast/transport.h"

#include <algorithm>

namespace lrd::multicast {
namespace {

constexpr uint64_t kMinWindow = 32 << 10;
constexpr uint64_t kMaxWindow = 1 << 20;

}  // namespace

Transport::Transport(const Options& options, Link* link, Reader* reader, Instant now)
    : options_(options),
      link_(link),
      reader_(reader),
      sender_(options.self, options.key, link, &counters_),
      liveness_(options.self, options.silence_timeout, options.joined, now),
      next_time_(now) {
  link_->JoinGroup(kCommonChannel);
}

Transport::Peer* Transport::Find(MemberId id) const {
  const auto found = peers_.find(id);
  return found == peers_.end() ? nullptr : found->second.get();
}

void Transport::AddPeer(MemberId id, const PeerOptions& options, Instant now) {
  auto peer = std::make_unique<Peer>(id, options);
  peer->life = liveness_.Add(id, now);
  peers_[id] = std::move(peer);
  peer_ids_.insert(std::ranges::upper_bound(peer_ids_, id), id);
  OnPeersChanged();
  AddReceiver(kCommonChannel, id, now);
}

void Transport::RemovePeer(MemberId id) {
  StopSendingTo(id);
  liveness_.Remove(id);
  peers_.erase(id);
  std::erase(peer_ids_, id);
  OnPeersChanged();
}

void Transport::OnPeersChanged() {
  size_t datagram_size = SIZE_MAX;
  for (const auto& [id, peer] : peers_) {
    datagram_size = std::min(datagram_size, peer->options.datagram_size);
  }
  sender_.set_datagram_size(datagram_size);
  // The kernel charges a datagram about twice its size, and all peers may send at once.
  window_ = std::clamp<uint64_t>(
      options_.socket_buffer_size / 2 / std::max<size_t>(peers_.size(), 1), kMinWindow, kMaxWindow);
}

bool Transport::AddReceiver(Channel channel, MemberId id, Instant now) {
  OutgoingStream& out = Outgoing(channel);
  out.audience_stale = true;
  return out.stream.AddReceiver(id, Find(id)->options.observer, now);
}

void Transport::StopSendingTo(MemberId id) {
  for (OutgoingStream& out : outgoing_) {
    out.stream.RemoveReceiver(id);
    out.audience_stale = true;
  }
}

Audience Transport::AudienceOf(Channel channel, const std::vector<MemberId>& members) const {
  const auto hears_group = [&](MemberId id) { return Find(id)->options.multicast; };
  Audience audience{.channel = channel};
  audience.group =
      std::ranges::count_if(members, hears_group) > (options_.always_multicast ? 0 : 1);
  for (const MemberId id : members) {
    if (!audience.group || !hears_group(id)) audience.peers.push_back(id);
  }
  return audience;
}

std::vector<SendStream::Receiver> Transport::Blockers() const {
  std::vector<SendStream::Receiver> blockers;
  for (const OutgoingStream& out : outgoing_) {
    if (out.stream.sent() == out.stream.head()) continue;
    for (const SendStream::Receiver& receiver : out.stream.receivers()) {
      if (!receiver.observer && receiver.limit <= out.stream.sent()) blockers.push_back(receiver);
    }
  }
  return blockers;
}

std::vector<SendStream::Receiver> Transport::Unacknowledged() const {
  std::vector<SendStream::Receiver> behind;
  for (const OutgoingStream& out : outgoing_) {
    for (const SendStream::Receiver& receiver : out.stream.receivers()) {
      if (receiver.held < out.stream.head()) behind.push_back(receiver);
    }
  }
  return behind;
}

void Transport::RequestAcks(Instant now) {
  for (int channel = 0; channel < channel_count_; ++channel) {
    Transmit(channel, now);
    outgoing_[channel].stream.ProbeSoon(now);
  }
}

void Transport::Flush(Instant now) {
  if (now >= liveness_.next_time()) SendAlive(now);
  if (now >= gap_time_) FindDueGaps(now);
  if (!acks_owed_.empty()) SendAcks(now);
  next_time_ = std::min(liveness_.next_time(), gap_time_);
  // The common channel goes last, because its records wait for those of the others.
  for (int channel = channel_count_ - 1; channel >= 0; --channel) {
    const SendStream& stream = outgoing_[channel].stream;
    Transmit(channel, now);
    if (now >= stream.probe_time()) SendProbe(channel, now);
    next_time_ = std::min(next_time_, stream.probe_time());
  }
}

void Transport::Transmit(Channel channel, Instant now) {
  OutgoingStream& out = outgoing_[channel];
  SendStream& stream = out.stream;
  if (out.audience_stale) {
    std::vector<MemberId> members;
    for (const SendStream::Receiver& receiver : stream.receivers()) members.push_back(receiver.id);
    out.audience = AudienceOf(channel, members);
    out.audience_stale = false;
  }
  if (stream.sent() == stream.head()) return;
  std::string_view bytes = stream.Sendable();
  if (channel == kCommonChannel) {
    const auto is_open = [&](const PendingFence& f) {
      return outgoing_[f.channel].stream.sent() >= f.position;
    };
    while (!fences_.empty() && is_open(fences_.front())) fences_.pop_front();
    if (!fences_.empty()) bytes = bytes.substr(0, fences_.front().common_position - stream.sent());
  }
  if (!bytes.empty()) {
    if (!stream.receivers().empty()) {
      sender_.SendData(out.audience, {channel, stream.sent(), stream.stable(), bytes});
    }
    if (out.audience.group) counters_.multicast_bytes += bytes.size();
    counters_.unicast_bytes += bytes.size() * out.audience.peers.size();
    stream.OnSent(bytes.size(), now);
  } else if (stream.probe_time() == kNever) {
    stream.ProbeSoon(now);  // The acknowledgement that gives credit may have been lost.
  }
}

void Transport::SendProbe(Channel channel, Instant now) {
  OutgoingStream& out = outgoing_[channel];
  SendStream& stream = out.stream;
  const SendStream::Probe probe = stream.OnProbeTime(now);
  if (probe == SendStream::Probe::kNone) return;
  ++counters_.probes_sent;
  if (probe == SendStream::Probe::kRepeatTail) {
    const uint64_t size = std::min(stream.sent() - stream.tail(), sender_.datagram_payload());
    Range tail{stream.sent() - size, stream.sent()};
    const std::string_view bytes = stream.Kept(tail);
    sender_.SendData(out.audience, {channel, tail.begin, stream.stable(), bytes});
    return;
  }
  // By unicast, and only to those who owe an answer: this also works where multicast does not.
  for (const SendStream::Receiver& receiver : stream.receivers()) {
    if (stream.ShouldOpen(receiver)) {
      sender_.Send(receiver.id, OpenFrame{channel, receiver.start});
    } else if (receiver.opened && (receiver.held < stream.sent() ||
                                   (receiver.limit <= stream.sent() && !receiver.observer))) {
      sender_.Send(receiver.id, ProbeFrame{channel, stream.sent(), stream.stable()});
    }
  }
}

void Transport::SendAlive(Instant now) {
  std::vector<MemberId> members = peer_ids_;
  std::erase_if(members, [&](MemberId id) { return Find(id)->life == nullptr; });
  const Audience everyone = AudienceOf(kCommonChannel, members);
  for (AliveFrame& frame : liveness_.OnTime(now)) sender_.Send(everyone, std::move(frame));
}

void Transport::OnFrame(Peer& peer, const AckFrame& frame, Instant now) {
  const auto repair_from = [&](const auto& stream) {
    for (Range range : frame.missing) {
      const std::string_view bytes = stream.Kept(range);
      sender_.SendRepair(peer.id, {frame.channel, frame.origin, range.begin, frame.stamp, bytes});
    }
  };
  if (frame.origin == options_.self) {
    SendStream& stream = outgoing_[frame.channel].stream;
    const bool observer_back = stream.OnAck(peer.id, frame, now);
    repair_from(stream);
    if (observer_back) reader_->OnObserverBack(peer.id, frame.channel);
  } else if (const Peer* lost = Find(frame.origin); lost && lost->incoming[frame.channel]) {
    repair_from(lost->incoming[frame.channel]->stream);
  }
}

}  // namespace lrd::multicast
