#ifndef LRD_MULTICAST_PATH_CHECK_H_
#define LRD_MULTICAST_PATH_CHECK_H_

// Finds out what the network really carries to each peer, with no I/O.
//
// A sender multicasts a call on each of its channels, and each peer says in its echoes on which
// channels it has lately heard one. Only those get the channel by multicast; the rest get copies of
// their own. The calls go on for the whole run, because a snooping switch may forget a group.
//
// Calls by unicast are padded, and show whether a path is narrower than the interfaces at its ends.

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "multicast/frames.h"
#include "net/time.h"

namespace lrd::multicast {

class PathCheck {
 public:
  using Channels = uint16_t;  // A bit for each.

  struct Calls {
    Channels groups = 0;
    std::vector<std::pair<MemberId, size_t>> single;  // With the size of the datagram.
  };

  // `tick` is the time between two echoes from one peer. Without `multicast`, only sizes count.
  PathCheck(Duration tick, bool multicast) : tick_(tick), multicast_(multicast) {}

  // `size` is what both interfaces carry. A `distant` peer is on another host.
  void Add(MemberId id, size_t size, bool distant);
  void Remove(MemberId id) { peers_.erase(id); }

  // ---- As a sender.

  // The peer has joined the channel's group.
  void Want(MemberId id, Channel channel, Instant now);
  // The peer gets no more datagrams with stream bytes.
  void Excuse(MemberId id);
  // Returns whether Hears() or DatagramSize() has changed.
  bool OnEcho(MemberId id, const AliveFrame::Echo& echo, Instant now);
  // Call when next_time() has come, and make the calls. Hears() may have changed.
  Calls OnTime(Instant now);
  Instant next_time() const { return next_time_; }

  bool Hears(MemberId id, Channel channel) const {
    return (peers_.at(id).hears >> channel & 1) != 0;
  }
  // The largest that reaches every peer.
  size_t DatagramSize() const;
  // The peers that answer, and yet do not hear our multicast.
  std::vector<MemberId> Deaf() const;
  // The peers whose path drops datagrams that both interfaces carry, with the size that it takes.
  std::map<MemberId, size_t> Narrow() const;

  // ---- As a receiver.

  // Returns whether the caller is owed an echo at once.
  bool OnCall(MemberId id, Channel channel, size_t size);
  void Describe(AliveFrame::Echo& echo) const;
  // Call once in each tick.
  void Age();

 private:
  struct Peer {
    size_t full_size = 0;
    bool distant = false;

    bool excused = false;
    Channels wanted = 0;
    Channels hears = 0;
    Instant echoed;
    int unheard_calls = 0;
    int denials = 0;
    int size_calls = 0;
    size_t takes = 0;  // The largest of our calls that has reached it.
    bool narrow = false;

    std::array<Channels, 4> called{};  // In each of the last ticks, the newest first.
    size_t largest_call = 0;
  };

  Duration tick_;
  bool multicast_;
  Duration interval_{0};
  Instant last_time_;
  Instant next_time_ = kNever;
  std::map<MemberId, Peer> peers_;
};

}  // namespace lrd::multicast

#endif  // LRD_MULTICAST_PATH_CHECK_H_
