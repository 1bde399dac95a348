// The part of the transport that deals with neighbours.

#include <algorithm>
#include <bit>
#include <utility>

#include "multicast/transport.h"

namespace lrd::multicast {

// The rings of those who have fallen silent are looked at no more than this many times.
constexpr unsigned kReadsPerClearing = 128;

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

template <typename Visit>
void Transport::ForEachRinger(uint64_t bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) {
    for (Peer* peer : ringers_[std::countr_zero(bits)]) visit(*peer);
  }
}

bool Transport::ReadNeighbours(Instant now) {
  if (!options_.segment) return false;
  const Segment& own = *options_.segment;
  const uint64_t notes = own.Take(Segment::kNote);
  ForEachRinger(notes, [&](Peer& peer) { ReadNote(peer, now); });
  // Where members share bits, one that is left standing has several rings looked at in vain.
  const bool clears =
      ++bell_reads_ % kReadsPerClearing == 0 || std::cmp_greater(neighbour_count_, Segment::kBits);
  const uint64_t rung = std::exchange(unread_ringers_, 0) |
                        (clears ? own.Take(Segment::kBytes) : own.Peek(Segment::kBytes));
  ForEachRinger(rung, [](const Peer& peer) {
    if (const Incoming* in = peer.incoming[kCommonChannel].get()) {
      peer.segment->PrefetchRing(kCommonChannel, in->stream.end());
      in->stream.PrefetchEnd();
    }
  });
  bool arrived = notes != 0;
  ForEachRinger(rung, [&](Peer& peer) { arrived |= ReadRings(peer); });
  return arrived;
}

bool Transport::PrepareToSleep(Segment::Sleep sleep) {
  ForEachRinger(options_.segment->Take(Segment::kBytes), [&](const Peer& peer) {
    for (uint64_t bits = peer.open_channels; bits != 0; bits &= bits - 1) {
      const Channel channel = std::countr_zero(bits);
      if (peer.segment->HasNews(channel, peer.incoming[channel]->stream))
        unread_ringers_ |= uint64_t{1} << Segment::BitOf(peer.id);
    }
  });
  return unread_ringers_ == 0 && options_.segment->PrepareToSleep(sleep);
}

bool Transport::ReadRings(Peer& peer) {
  bool arrived = false;
  for (uint64_t bits = peer.open_channels; bits != 0; bits &= bits - 1) {
    const Channel channel = std::countr_zero(bits);
    if (!peer.segment->Read(channel, peer.incoming[channel]->stream)) continue;
    OnArrival(peer, channel);
    arrived = true;
  }
  return arrived;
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
