// Peers, and the sending half of the transport. transport_receive.cc has the other half,
// transport_shared.cc what is particular to neighbours, and transport_paths.cc the signs of life.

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
      liveness_(options.silence_timeout, options.joined, now),
      paths_(Liveness::TickFor(options.silence_timeout), options.multicast),
      next_time_(now) {
  Outgoing(kCommonChannel);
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
  paths_.Add(id, options.datagram_size, options.distant);
  peer_ids_.insert(std::ranges::upper_bound(peer_ids_, id), id);
  OnPeersChanged();
  AddReceiver(kCommonChannel, id, now);
}

void Transport::RemovePeer(MemberId id) {
  StopSendingTo(id);
  DropSegment(*Find(id));
  liveness_.Remove(id);
  paths_.Remove(id);
  peers_.erase(id);
  std::erase(peer_ids_, id);
  OnPeersChanged();
}

void Transport::OnPeersChanged() {
  OnPathsChanged();
  // The kernel charges a datagram about twice its size, and all peers may send at once.
  window_ = std::clamp<uint64_t>(
      options_.socket_buffer_size / 2 / std::max<size_t>(peers_.size(), 1), kMinWindow, kMaxWindow);
}

bool Transport::AddReceiver(Channel channel, MemberId id, Instant now) {
  OutgoingStream& out = Outgoing(channel);
  out.audience_stale = true;
  const Peer& peer = *Find(id);
  if (!out.stream.AddReceiver(id, peer.options.observer, now)) return false;
  if (peer.neighbour) out.stream.SetNeighbour(id);
  return true;
}

void Transport::Excuse(MemberId id) {
  for (const Channel channel : channels_) outgoing_[channel].stream.Excuse(id);
}

void Transport::StopSendingTo(MemberId id) {
  paths_.Excuse(id);
  for (OutgoingStream& out : outgoing_) {
    out.stream.RemoveReceiver(id);
    out.audience_stale = true;
  }
}

Audience Transport::AudienceOf(Channel channel, const std::vector<MemberId>& members) const {
  const auto hears_group = [&](MemberId id) {
    return channel < kGroupChannels && paths_.Hears(id, channel);
  };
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
  for (const Channel channel : channels_) {
    const OutgoingStream& out = outgoing_[channel];
    if (out.stream.sent() == out.stream.head()) continue;
    for (const SendStream::Receiver& receiver : out.stream.receivers()) {
      if (!receiver.observer && receiver.limit <= out.stream.sent()) blockers.push_back(receiver);
    }
  }
  return blockers;
}

std::vector<SendStream::Receiver> Transport::Unacknowledged() const {
  std::vector<SendStream::Receiver> behind;
  for (const Channel channel : channels_) {
    const OutgoingStream& out = outgoing_[channel];
    for (const SendStream::Receiver& receiver : out.stream.receivers()) {
      if (receiver.held < out.stream.head()) behind.push_back(receiver);
    }
  }
  return behind;
}

void Transport::RequestAcks(Instant now) {
  for (const Channel channel : channels_) {
    Transmit(channel, now);
    outgoing_[channel].stream.ProbeSoon(now);
  }
}

void Transport::Flush(Instant now) {
  may_be_behind_ = false;
  if (now >= liveness_.next_time()) SendAlive(now);
  if (!echoes_owed_.empty()) SendOwedEchoes(now);
  if (now >= paths_.next_time()) SendCalls(now);
  if (now >= gap_time_) FindDueGaps(now);
  if (!acks_owed_.empty()) SendAcks(now);
  next_time_ = std::min({liveness_.next_time(), paths_.next_time(), gap_time_});
  // The common channel goes last, because its records wait for those of the others.
  for (const Channel channel : channels_) {
    const SendStream& stream = outgoing_[channel].stream;
    Transmit(channel, now);
    if (now >= stream.probe_time()) SendProbe(channel, now);
    next_time_ = std::min(next_time_, stream.probe_time());
  }
}

void Transport::FindAudience(Channel channel) {
  OutgoingStream& out = outgoing_[channel];
  std::vector<MemberId> remote;
  out.neighbours.clear();
  for (const SendStream::Receiver& receiver : out.stream.receivers()) {
    if (receiver.neighbour) {
      out.neighbours.push_back(Find(receiver.id));
    } else {
      remote.push_back(receiver.id);
    }
  }
  out.audience = AudienceOf(channel, remote);
  out.audience_stale = false;
}

void Transport::Transmit(Channel channel, Instant now) {
  const OutgoingStream& out = outgoing_[channel];
  if (out.audience_stale) FindAudience(channel);
  while (out.stream.sent() != out.stream.head() && TransmitSome(channel, now)) {
  }
}

bool Transport::TransmitSome(Channel channel, Instant now) {
  OutgoingStream& out = outgoing_[channel];
  SendStream& stream = out.stream;

  std::string_view bytes = stream.Sendable();
  if (channel == kCommonChannel) {
    const auto is_open = [&](const PendingFence& f) {
      return outgoing_[f.channel].stream.sent() >= f.position;
    };
    while (!fences_.empty() && is_open(fences_.front())) fences_.pop_front();
    if (!fences_.empty()) bytes = bytes.substr(0, fences_.front().common_position - stream.sent());
  }
  if (bytes.empty()) {
    // The acknowledgement that gives credit may have been lost.
    if (stream.probe_time() == kNever) stream.ProbeSoon(now);
    return false;
  }
  const DataFrame frame{channel, stream.sent(), stream.stable(), bytes};
  if (!out.neighbours.empty()) {
    for (const Peer* neighbour : out.neighbours) neighbour->segment->PrefetchBell();
    options_.segment->Write(frame);
    for (const Peer* neighbour : out.neighbours) Ring(*neighbour, Segment::kBytes);
    counters_.shared_bytes += bytes.size();
  }
  if (out.audience.group || !out.audience.peers.empty()) {
    sender_.SendData(out.audience, frame);
    if (out.audience.group) counters_.multicast_bytes += bytes.size();
    counters_.unicast_bytes += bytes.size() * out.audience.peers.size();
  }
  stream.OnSent(bytes.size(), now);
  if (stream.TakeAckRequest())
    sender_.Send(out.audience, ProbeFrame{channel, stream.sent(), stream.stable()});
  return true;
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
    if (probe == SendStream::Probe::kAskForAcks || !receiver.opened) AskForAck(channel, receiver);
  }
}

void Transport::AskForAck(Channel channel, const SendStream::Receiver& receiver) {
  const SendStream& stream = outgoing_[channel].stream;
  if (stream.ShouldOpen(receiver)) {
    Send(*Find(receiver.id), OpenFrame{channel, receiver.start});
  } else if (receiver.opened && (receiver.held < stream.sent() ||
                                 (receiver.limit <= stream.sent() && !receiver.observer))) {
    Send(*Find(receiver.id), ProbeFrame{channel, stream.sent(), stream.stable()});
  }
}

void Transport::OnFrame(Peer& peer, const AckFrame& frame, Instant now) {
  if (frame.origin == options_.self) {
    const bool observer_back = outgoing_[frame.channel].stream.OnAck(peer.id, frame, now);
    // An acknowledgement shows that it has joined the group.
    if (!peer.neighbour && frame.channel < kTimeChannel) paths_.Want(peer.id, frame.channel, now);
    Repair(peer, frame, now);
    if (observer_back) reader_->OnObserverBack(peer.id, frame.channel);
  } else if (const Peer* lost = Find(frame.origin); lost && lost->incoming[frame.channel]) {
    for (Range range : frame.missing) {
      const std::string_view bytes = lost->incoming[frame.channel]->stream.Kept(range);
      sender_.SendRepair(peer.id, {frame.channel, frame.origin, range.begin, frame.stamp, bytes});
    }
  }
  if (peer.neighbour && !frame.missing.empty()) Ring(peer, Segment::kDatagram);
}

void Transport::Repair(Peer& peer, const AckFrame& request, Instant now) {
  OutgoingStream& out = outgoing_[request.channel];
  const SendStream& stream = out.stream;
  out.repairs.Forget(stream.stable());
  if (out.audience_stale) FindAudience(request.channel);
  const bool can_multicast =
      out.audience.group && !peer.neighbour && paths_.Hears(peer.id, request.channel);
  uint64_t allowed = stream.window().size();  // The receiver will ask again for the rest.
  for (Range range : request.missing) {
    const std::string_view bytes = stream.Kept(range).substr(0, allowed);
    if (bytes.empty()) continue;
    allowed -= bytes.size();
    range.end = range.begin + bytes.size();
    const RepairFrame repair{request.channel, options_.self, range.begin, request.stamp, bytes};
    switch (out.repairs.OnRequest(range, peer.id, can_multicast, stream.window().queueing(), now)) {
      case RepairLog::Answer::kToOne:
        sender_.SendRepair(peer.id, repair);
        break;
      case RepairLog::Answer::kToAll:
        sender_.SendRepairToGroup(repair);
        break;
      case RepairLog::Answer::kAlreadySent:
        ++counters_.naks_merged;
    }
  }
}

}  // namespace lrd::multicast
