// The receiving half of the transport.

#include <algorithm>
#include <bit>

#include "multicast/transport.h"

namespace lrd::multicast {
namespace {

constexpr Duration kMinRepairTimeout = std::chrono::microseconds(100);
constexpr Duration kMaxRoundTrip = std::chrono::milliseconds(500);

uint32_t StampOf(Instant time) { return time.time_since_epoch() / std::chrono::microseconds(1); }

}  // namespace

void Transport::OnDatagram(absl::Span<char> datagram, Instant now) {
  const std::optional<net::SealHeader> header = net::PeekHeader(datagram);
  if (!header) {
    ++counters_.malformed;

    return;
  }
  if (header->sender == options_.self) return;  // Our own multicast, looped back.
  Peer* peer = Find(header->sender);
  if (peer == nullptr || peer->life == nullptr ||
      (header->destination != options_.self && header->destination < kChannelDestination)) {
    ++counters_.strangers;
    return;
  }
  std::string_view contents;
  if (const auto result = peer->opener.Open(*header, datagram, contents);
      result != net::Opener::Result::kOpened) {
    ++(result == net::Opener::Result::kForged ? counters_.forged : counters_.replayed);
    return;
  }
  const std::optional<Frame> frame = ParseFrame(contents);
  if (!frame) {
    ++counters_.malformed;
    return;
  }
  ++counters_.received;
  counters_.received_bytes += datagram.size();
  liveness_.OnHeard(*peer->life, header->destination == options_.self, now);
  // Until now it may not have known us, and so have dropped our opening.
  if (!std::exchange(peer->heard, true)) {
    const auto& receivers = Receivers(kCommonChannel);
    const auto found = std::ranges::find(receivers, peer->id, &SendStream::Receiver::id);
    if (found != receivers.end()) AskForAck(kCommonChannel, *found);
  }
  std::visit([&](const auto& f) { OnFrame(*peer, f, now); }, *frame);
}

void Transport::OnFrame(Peer& peer, const DataFrame& frame, Instant /*now*/) {
  Incoming* in = peer.incoming[frame.channel].get();
  if (in == nullptr) return;
  in->stream.OnStable(frame.stable);
  in->stream.OnBytes(frame.position, frame.bytes);
  OnArrival(peer, frame.channel);
}

void Transport::OnFrame(Peer& peer, const RepairFrame& frame, Instant now) {
  if (frame.echo != 0) {
    const Duration sample =
        std::min<Duration>(std::chrono::microseconds(StampOf(now) - frame.echo), kMaxRoundTrip);
    peer.round_trip_spread += (abs(sample - peer.round_trip) - peer.round_trip_spread) / 8;
    peer.round_trip += (sample - peer.round_trip) / 8;
  }
  Peer* origin = Find(frame.origin);
  if (origin == nullptr || origin->incoming[frame.channel] == nullptr) return;
  origin->incoming[frame.channel]->stream.OnBytes(frame.position, frame.bytes);
  OnArrival(*origin, frame.channel);
}

void Transport::OnFrame(Peer& peer, const OpenFrame& frame, Instant /*now*/) {
  std::unique_ptr<Incoming>& in = peer.incoming[frame.channel];
  if (in == nullptr || frame.start > in->stream.start()) {
    if (in != nullptr) {
      reader_->OnSkipped(peer.id, frame.channel);
    } else if (frame.channel < kTimeChannel) {
      link_->JoinGroup(frame.channel);
    }
    peer.open_channels |= uint64_t{1} << frame.channel;
    in = std::make_unique<Incoming>(frame.start);
    in->holder = peer.id;
    OfferFenced(peer, frame.channel);
  }
  OweAck(peer, frame.channel);
}

void Transport::OnFrame(Peer& peer, const ProbeFrame& frame, Instant /*now*/) {
  Incoming* in = peer.incoming[frame.channel].get();
  if (in == nullptr) return;
  if (peer.segment) ReadRings(peer);  // Or what waits there would seem lost.
  in->stream.OnStable(frame.stable);
  may_be_behind_ |= frame.sent > in->stream.end();
  in->stream.OnEnd(frame.sent);
  OweAck(peer, frame.channel);
}

void Transport::OnArrival(Peer& peer, Channel channel) {
  const Incoming& in = *peer.incoming[channel];
  Offer(peer, channel);
  OfferFenced(peer, channel);
  if (in.stream.has_new_gap() ||
      in.stream.held() >= in.acknowledged + std::min(window_, CreditFor(peer)) / 4) {
    OweAck(peer, channel);
  }
}

void Transport::Offer(Peer& peer, Channel channel) {
  if (peer.incoming[channel] == nullptr) return;
  ReceiveStream& stream = peer.incoming[channel]->stream;
  const std::string_view unread = stream.Unread();
  if (!unread.empty()) stream.OnRead(reader_->OnBytes(peer.id, channel, stream.read(), unread));
}

void Transport::OfferFenced(Peer& peer, Channel moved) {
  if (moved == kTimeChannel) return;
  if (moved != kCommonChannel) Offer(peer, kCommonChannel);
  Offer(peer, kTimeChannel);
}

void Transport::Reoffer(MemberId id) {
  Peer& peer = *Find(id);
  for (int channel = kMaxChannels - 1; channel >= 0; --channel) Offer(peer, channel);
}

uint64_t Transport::ReadPosition(MemberId id, Channel channel) const {
  const Incoming* in = Find(id)->incoming[channel].get();
  return in == nullptr ? 0 : in->stream.read();
}

void Transport::SetThrottled(MemberId id, bool throttled) {
  Peer& peer = *Find(id);
  peer.throttled = throttled;
  if (throttled) return;
  for (Channel channel = 0; channel < kMaxChannels; ++channel) {
    if (peer.incoming[channel] != nullptr) OweAck(peer, channel);
  }
}

void Transport::OweAck(Peer& peer, Channel channel) {
  if (!std::exchange(peer.incoming[channel]->ack_owed, true)) {
    acks_owed_.emplace_back(peer.id, channel);
  }
}

void Transport::SendAcks(Instant now) {
  for (const auto& [id, channel] : acks_owed_) {
    const Peer* peer = Find(id);
    if (peer == nullptr) continue;
    Incoming& in = *peer->incoming[channel];
    in.ack_owed = false;
    const Peer* holder = Find(in.holder);
    if (holder == nullptr || holder->life == nullptr) continue;

    ReceiveStream& stream = in.stream;
    if (holder == peer && !peer->throttled) stream.Allow(stream.held() + CreditFor(*peer));
    AckFrame ack{channel,
                 id,
                 stream.held(),
                 stream.end(),
                 stream.limit(),
                 stall_depth_,
                 StampOf(now),
                 stream.TakeDueGaps(
                     now, std::max(holder->round_trip +
                                       std::max(holder->round_trip, 4 * holder->round_trip_spread),
                                   kMinRepairTimeout))};
    if (!ack.missing.empty()) ++counters_.naks_sent;
    in.acknowledged = ack.held;
    gap_time_ = std::min(gap_time_, stream.NextGapTime());
    Send(*holder, std::move(ack));
  }
  acks_owed_.clear();
}

void Transport::FindDueGaps(Instant now) {
  gap_time_ = kNever;
  for (const MemberId id : peer_ids_) {
    Peer& peer = *Find(id);
    for (uint64_t bits = peer.open_channels; bits != 0; bits &= bits - 1) {
      const Channel channel = std::countr_zero(bits);
      const Instant due = peer.incoming[channel]->stream.NextGapTime();
      if (due <= now) {
        OweAck(peer, channel);
      } else {
        gap_time_ = std::min(gap_time_, due);
      }
    }
  }
}

std::map<Channel, uint64_t> Transport::Freeze(MemberId id) {
  StopSendingTo(id);
  Peer& peer = *Find(id);
  DropSegment(peer);
  peer.life = nullptr;
  liveness_.Remove(id);
  std::map<Channel, uint64_t> held;
  for (Channel channel = 0; channel < kMaxChannels; ++channel) {
    if (peer.incoming[channel] == nullptr) continue;
    peer.incoming[channel]->stream.Freeze();
    held[channel] = peer.incoming[channel]->stream.held();
  }
  return held;
}

bool Transport::Fetch(MemberId id, Channel channel, uint64_t end, MemberId holder) {
  Peer& peer = *Find(id);
  Incoming* in = peer.incoming[channel].get();
  if (in == nullptr || in->stream.held() >= end) return true;
  in->holder = holder;
  in->stream.Allow(end);
  in->stream.OnEnd(end);
  if (in->stream.has_new_gap()) OweAck(peer, channel);
  return false;
}

}  // namespace lrd::multicast
