// The part of the transport that deals with neighbours.

#include <algorithm>
#include <bit>

#include "multicast/transport.h"

namespace lrd::multicast {

void Transport::AddSegment(MemberId id, const Segment& segment, Instant now) {
  Peer* peer = Find(id);
  if (peer == nullptr || peer->life == nullptr || peer->segment ||
      std::max(id, options_.self) > Segment::kLastMember)
    return;
  peer->segment = segment;
  ringers_[Segment::BitOf(id)].push_back(peer);
  WriteNote(*peer, now);
  ReadNote(*peer, now);
}

void Transport::DropSegment(Peer& peer) {
  std::erase(ringers_[Segment::BitOf(peer.id)], &peer);
  peer.segment.reset();
  if (std::exchange(peer.neighbour, false)) --neighbour_count_;
}

bool Transport::ReadNeighbours(Instant now) {
  if (!options_.segment) return false;
  const auto each_ringer = [&](uint64_t bits, auto visit) {
    for (; bits != 0; bits &= bits - 1) {
      for (Peer* peer : ringers_[std::countr_zero(bits)]) visit(*peer);
    }
  };
  const uint64_t notes = options_.segment->Take(Segment::kNote);
  each_ringer(notes, [&](Peer& peer) { ReadNote(peer, now); });
  const uint64_t rung = options_.segment->Take(Segment::kBytes);
  each_ringer(rung, [](const Peer& peer) {
    if (const Incoming* in = peer.incoming[kCommonChannel].get()) {
      peer.segment->PrefetchRing(kCommonChannel, in->stream.end());
      in->stream.PrefetchEnd();
    }
  });
  each_ringer(rung, [&](Peer& peer) { ReadRings(peer); });
  return (notes | rung) != 0;
}

void Transport::ReadRings(Peer& peer) {
  for (uint64_t bits = peer.open_channels; bits != 0; bits &= bits - 1) {
    const Channel channel = std::countr_zero(bits);
    if (peer.segment->Read(channel, peer.incoming[channel]->stream)) OnArrival(peer, channel);
  }
}

void Transport::WriteNote(Peer& peer, Instant now) {
  Segment::Note& note = peer.segment->NoteFrom(options_.self);
  note.echo = peer.life->stamp;
  note.stamp = now.time_since_epoch().count();
  // A sleeper's own timer is soon enough for this, or each would wake all the others in turn.
  peer.segment->Mark(Segment::kNote, options_.self);
}

void Transport::ReadNote(Peer& peer, Instant now) {
  const Segment::Note& note = options_.segment->NoteFrom(peer.id);
  const int64_t stamp = note.stamp;
  if (stamp == std::exchange(peer.note_stamp, stamp)) return;
  liveness_.OnHeard(*peer.life, /*addressed_to_us=*/true, now);
  liveness_.OnAlive(*peer.life, stamp, note.echo, now);
  if (std::exchange(peer.neighbour, true)) return;
  ++neighbour_count_;
  paths_.Excuse(peer.id);
  for (const Channel channel : channels_) {
    outgoing_[channel].stream.SetNeighbour(peer.id);
    outgoing_[channel].audience_stale = true;
  }
}

void Transport::Ring(const Peer& peer, Segment::News news) {
  const Segment::Sleep sleep = peer.segment->Ring(news, options_.self);
  if (sleep != Segment::kAwake) link_->Wake(peer.id, *peer.segment, sleep);
}

void Transport::Send(const Peer& peer, const Frame& frame) {
  sender_.Send(peer.id, frame);
  if (peer.segment) Ring(peer, Segment::kDatagram);
}

}  // namespace lrd::multicast
