#ifndef LRD_MULTICAST_LINK_H_
#define LRD_MULTICAST_LINK_H_

#include <cstddef>
#include <string_view>

#include "multicast/frames.h"
#include "multicast/segment.h"

namespace lrd::multicast {

// The network under a Transport: sockets in production, a model in the simulator.
//
// A train is a run of datagrams of `datagram_size` bytes, of which the last may be shorter. Sending
// never blocks, and returns false if the train is known not to have left.
class Link {
 public:
  virtual ~Link() = default;

  virtual bool SendToPeer(MemberId peer, std::string_view train, size_t datagram_size) = 0;
  virtual bool SendToGroup(Channel channel, std::string_view train, size_t datagram_size) = 0;

  // Wakes a neighbour.
  virtual void Wake(MemberId peer, const Segment& segment, Segment::Sleep sleep) = 0;

  // Starts hearing what others send to the channel's group.
  virtual void JoinGroup(Channel channel) = 0;
};

}  // namespace lrd::multicast

#endif  // LRD_MULTICAST_LINK_H_
