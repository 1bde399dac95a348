// One member's reliable, ordered byte streams to and from all of its peers.
//
// The transport does no I/O and reads no clock. Its owner passes in datagrams and the time, calls
// Flush() after each batch of events, and again no later than next_time():
//
//   transport.Writer(channel).Append(bytes);
//   transport.OnDatagram(datagram, now);  // May call Reader::OnBytes().
//   transport.Flush(now);                 // Calls the Link.
//
// A stream is only bytes, so small messages share datagrams and large ones span many.
//
// Neighbours, the peers on this host, read the same streams from shared memory. The rare frames
// that open, acknowledge and repair a stream still go by datagram.

#ifndef LRD_MULTICAST_TRANSPORT_H_
#define LRD_MULTICAST_TRANSPORT_H_

#include <algorithm>
#include <array>
#include <chrono>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"
#include "multicast/counters.h"
#include "multicast/frame_sender.h"
#include "multicast/frames.h"
#include "multicast/link.h"
#include "multicast/liveness.h"
#include "multicast/path_check.h"
#include "multicast/receive_stream.h"
#include "multicast/repair_log.h"
#include "multicast/segment.h"
#include "multicast/send_stream.h"
#include "net/seal.h"
#include "net/time.h"

namespace lrd::multicast {

class Transport {
 public:
  // Receives the streams. It may write, and add or remove receivers, but not peers.
  class Reader {
   public:
    virtual ~Reader() = default;

    // Offers a stream's unread bytes, and returns how many were used. The rest are offered again
    // when more arrive on this channel; on the common and the time channel, when more arrive on
    // any.
    virtual size_t OnBytes(MemberId sender, Channel channel, uint64_t position,
                           std::string_view bytes) = 0;

    // This member is an observer that lagged, and the stream has skipped ahead.
    virtual void OnSkipped(MemberId sender, Channel channel) = 0;

    // An observer that missed part of our stream is listening again.
    virtual void OnObserverBack(MemberId observer, Channel channel) = 0;
  };

  struct Options {
    MemberId self = 0;
    std::string key;  // This member's sending key.
    size_t socket_buffer_size = 0;
    bool multicast = false;  // Whether to use it, for the peers that prove to hear it.

    // Multicast even to a single receiver, for whom unicast is otherwise cheaper.
    bool always_multicast = false;
    Duration silence_timeout{};
    Instant joined;                  // When the registry was asked to let this member in.
    std::optional<Segment> segment;  // Without one, it has no neighbours.
  };

  struct PeerOptions {
    std::string key;  // The peer's sending key.
    size_t datagram_size = 0;
    bool distant = false;  // On another host.
    bool observer = false;
  };

  Transport(const Options& options, Link* link, Reader* reader, Instant now);

  // ---- Peers.

  // The peer becomes a receiver of the common channel.
  void AddPeer(MemberId id, const PeerOptions& options, Instant now);
  void RemovePeer(MemberId id);

  // The peer becomes a neighbour once it has our segment too. Does nothing for an unknown peer.
  void AddSegment(MemberId id, const Segment& segment, Instant now);

  size_t neighbour_count() const { return neighbour_count_; }
  // Whether only a neighbour, who rings, can have sent a datagram.
  bool has_only_neighbours() const { return neighbour_count_ == peers_.size(); }

  // The peer gets what is written to `channel` from now on. Returns false if it did already.
  bool AddReceiver(Channel channel, MemberId id, Instant now);
  // As SendStream::Excuse(), on every channel.
  void Excuse(MemberId id);
  // Sends no more to the peer on any channel, and stops waiting for its acknowledgements.
  void StopSendingTo(MemberId id);

  // ---- Sending.

  // Append to this queue to write to the channel.
  net::ByteQueue& Writer(Channel channel) { return Outgoing(channel).stream.buffer(); }
  // What is written to the common channel from now on leaves only after all that `channel` has now.
  void Fence(Channel channel) { fences_.push_back({Head(kCommonChannel), channel, Head(channel)}); }
  // The position after the last byte written.
  uint64_t Head(Channel channel) const { return outgoing_[channel].stream.head(); }
  // The channels in use, with the common one last.
  const std::vector<Channel>& channels() const { return channels_; }
  const std::vector<SendStream::Receiver>& Receivers(Channel channel) const {
    return outgoing_[channel].stream.receivers();
  }

  // The most bytes that wait to be sent on any one channel.
  uint64_t MostUnsent() const {
    uint64_t most = 0;
    for (const Channel channel : channels_) {
      most = std::max(most, Head(channel) - outgoing_[channel].stream.sent());
    }
    return most;
  }
  // How many bytes one system call can send.
  size_t train_payload() const { return sender_.train_payload(); }
  // Whether so much is waiting for credit that the writer should wait too.
  bool IsBacklogged() const { return MostUnsent() > kMaxBacklog; }
  // The receivers whose credit is used up.
  std::vector<SendStream::Receiver> Blockers() const;
  // The receivers that have not acknowledged all that was written.
  std::vector<SendStream::Receiver> Unacknowledged() const;
  // Asks for acknowledgements without the usual wait.
  void RequestAcks(Instant now);

  // ---- Receiving.

  // Takes one datagram from the network, and overwrites it.
  void OnDatagram(absl::Span<char> datagram, Instant now);

  // Takes what the neighbours have rung for, apart from datagrams. Returns whether there was any.
  bool ReadNeighbours(Instant now);
  // Asks them to wake us with their next ring. Returns false if there is news already.
  bool PrepareToSleep(Segment::Sleep sleep);

  // The position up to which the Reader has used a peer's stream.
  uint64_t ReadPosition(MemberId id, Channel channel) const;
  // Offers the peer's unread bytes again.
  void Reoffer(MemberId id);

  // A throttled peer gets no more credit. What it has already may still arrive.
  void SetThrottled(MemberId id, bool throttled);
  // A number that acknowledgements carry to our senders: how long a chain of blocked members this
  // one is waiting behind. It grows without end in a cycle, which is how a cycle is found.
  void set_stall_depth(uint8_t depth) { stall_depth_ = depth; }

  // ---- A lost peer's last bytes.

  // Takes nothing more from the peer, and drops what lies beyond a gap. Returns how much of each
  // stream is held. They are served to other survivors until RemovePeer().
  std::map<Channel, uint64_t> Freeze(MemberId id);
  // Gets a frozen stream, up to `end`, from another survivor. Returns true once it is all held, or
  // if this member never received that stream.
  bool Fetch(MemberId id, Channel channel, uint64_t end, MemberId holder);

  // ---- Driving.

  // Sends what credit allows, the acknowledgements that are owed, and whatever timers call for.
  void Flush(Instant now);
  // Whether it is waiting for a repair.
  bool has_gaps() const { return gap_time_ != kNever; }
  // Whether a probe may have overtaken data that is yet to be read. If so, read before Flush().
  bool may_be_behind() const { return may_be_behind_; }
  Instant next_time() const { return next_time_; }

  Liveness& liveness() { return liveness_; }
  const Liveness& liveness() const { return liveness_; }
  const PathCheck& paths() const { return paths_; }
  const Counters& counters() const { return counters_; }

 private:
  static constexpr uint64_t kMaxBacklog = 256 << 10;

  struct Incoming {
    explicit Incoming(uint64_t start) : stream(start) {}
    ReceiveStream stream;
    MemberId holder = 0;  // Whom to ask for repairs: the origin, unless it is lost.
    uint64_t acknowledged = 0;
    bool ack_owed = false;
  };
  struct Peer {
    Peer(MemberId peer_id, const PeerOptions& peer_options)
        : id(peer_id), options(peer_options), opener(options.key) {}
    MemberId id;
    PeerOptions options;
    net::Opener opener;
    Liveness::Peer* life = nullptr;  // Null once frozen.
    bool heard = false;
    bool echo_owed = false;
    bool throttled = false;
    Duration round_trip = std::chrono::microseconds(100);
    Duration round_trip_spread{0};
    std::optional<Segment> segment;
    bool neighbour = false;
    int64_t note_stamp = 0;
    uint64_t open_channels = 0;  // A bit for each.
    std::array<std::unique_ptr<Incoming>, kMaxChannels> incoming;
  };
  struct OutgoingStream {
    SendStream stream;
    Audience audience;
    std::vector<Peer*> neighbours;
    bool audience_stale = true;
    bool used = false;
    RepairLog repairs;
  };

  struct PendingFence {
    uint64_t common_position = 0;
    Channel channel = 0;
    uint64_t position = 0;
  };

  OutgoingStream& Outgoing(Channel channel) {
    if (!std::exchange(outgoing_[channel].used, true)) channels_.insert(channels_.begin(), channel);
    return outgoing_[channel];
  }
  Peer* Find(MemberId id) const;
  Audience AudienceOf(Channel channel, const std::vector<MemberId>& members) const;
  void OnPeersChanged();

  void OnFrame(Peer& peer, const DataFrame& frame, Instant now);
  void OnFrame(Peer& peer, const RepairFrame& frame, Instant now);
  void OnFrame(Peer& peer, const OpenFrame& frame, Instant now);
  void OnFrame(Peer& peer, const ProbeFrame& frame, Instant now);
  void OnFrame(Peer& peer, const AckFrame& frame, Instant now);
  void OnFrame(Peer& peer, const AliveFrame& frame, Instant now);
  void OnFrame(Peer& peer, const CallFrame& frame, Instant now);
  void OnArrival(Peer& peer, Channel channel);
  void Offer(Peer& peer, Channel channel);
  // Offers the channels whose records may have been waiting for `moved`.
  void OfferFenced(Peer& peer, Channel moved);
  uint64_t CreditFor(const Peer& peer) const {
    return peer.neighbour ? peer.segment->ring_size() : window_;
  }
  void OweAck(Peer& peer, Channel channel);

  void Repair(Peer& peer, const AckFrame& request, Instant now);

  template <typename Visit>
  void ForEachRinger(uint64_t bits, Visit visit);
  bool ReadRings(Peer& peer);
  void ReadNote(Peer& peer, Instant now);
  void WriteNote(Peer& peer, Instant now);
  void Ring(const Peer& peer, Segment::News news);
  void DropSegment(Peer& peer);
  // Sends a frame to one peer, and has it look at its socket.
  void Send(const Peer& peer, const Frame& frame);

  void FindAudience(Channel channel);
  void Transmit(Channel channel, Instant now);
  bool TransmitSome(Channel channel, Instant now);
  void SendProbe(Channel channel, Instant now);
  void AskForAck(Channel channel, const SendStream::Receiver& receiver);
  void SendAcks(Instant now);
  void FindDueGaps(Instant now);

  void SendAlive(Instant now);
  AliveFrame::Echo EchoFor(MemberId id) const;
  void SendOwedEchoes(Instant now);
  void SendCalls(Instant now);
  void OnPathsChanged();

  Options options_;
  Link* link_;
  Reader* reader_;
  Counters counters_;
  FrameSender sender_;
  Liveness liveness_;
  PathCheck paths_;
  std::vector<MemberId> echoes_owed_;
  absl::flat_hash_map<MemberId, std::unique_ptr<Peer>> peers_;
  std::vector<MemberId> peer_ids_;  // In order, so that a seeded run repeats.
  std::array<OutgoingStream, kMaxChannels> outgoing_;
  std::vector<Channel> channels_;
  std::array<std::vector<Peer*>, Segment::kBits>
      ringers_;                  // The peers with a segment, by their bit.
  uint64_t unread_ringers_ = 0;  // Taken from the bell, but not yet read.
  unsigned bell_reads_ = 0;
  size_t neighbour_count_ = 0;
  std::deque<PendingFence> fences_;
  uint64_t window_ = 0;  // The credit given to each stream that comes by datagram.
  uint8_t stall_depth_ = 0;
  std::vector<std::pair<MemberId, Channel>> acks_owed_;
  Instant gap_time_ = kNever;
  bool may_be_behind_ = false;
  Instant next_time_;
};

}  // namespace lrd::multicast

#endif  // LRD_MULTICAST_TRANSPORT_H_
