// What a sealed datagram holds: exactly one frame. docs/wire-format.md gives the layouts.

#ifndef LRD_MULTICAST_FRAMES_H_
#define LRD_MULTICAST_FRAMES_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "net/bytes.h"

namespace lrd::multicast {

// Issued by the registry from 1 up, and never reused within a federation.
using MemberId = uint32_t;

// Each member sends one stream on each channel. Everyone receives channel 0.
using Channel = uint8_t;
inline constexpr Channel kCommonChannel = 0;
inline constexpr int kGroupChannels = 16;
// The rest are lanes, which have no group: each carries what is meant for one receiver, or a few.
inline constexpr int kMaxChannels = 64;
// For the promises of a large federation. It has few receivers, and no multicast group.
inline constexpr Channel kTimeChannel = kGroupChannels - 1;

// Stream positions count bytes from the start of the stream. A range excludes its end.
struct Range {
  uint64_t begin = 0;
  uint64_t end = 0;

  friend bool operator==(const Range&, const Range&) = default;
};

// Stream bytes, on their way to all receivers.
struct DataFrame {
  static constexpr size_t kHeaderSize = 18;
  Channel channel = 0;
  uint64_t position = 0;
  uint64_t stable = 0;  // Every receiver holds the stream up to here.
  std::string_view bytes;
};

// Stream bytes that one receiver asked for. The sender need not be the stream's origin.
struct RepairFrame {
  // No longer than a DataFrame's, so that one lost datagram takes one repair.
  static constexpr size_t kHeaderSize = 18;
  Channel channel = 0;
  MemberId origin = 0;
  uint64_t position = 0;
  uint32_t echo = 0;  // The stamp of the request, or 0 if several asked.
  std::string_view bytes;
};

// Tells a new receiver where its share of the stream starts.
struct OpenFrame {
  Channel channel = 0;
  uint64_t start = 0;
};

// Says how far the stream has been sent, and asks for an acknowledgement.
struct ProbeFrame {
  Channel channel = 0;
  uint64_t sent = 0;
  uint64_t stable = 0;
};

// A cumulative acknowledgement, with credit and a request for repairs.
struct AckFrame {
  static constexpr size_t kMaxRanges = 24;
  Channel channel = 0;
  MemberId origin = 0;
  uint64_t held = 0;
  uint64_t seen = 0;        // The end of the furthest bytes that have come.
  uint64_t limit = 0;       // The sender may send up to here.
  uint8_t stall_depth = 0;  // See Transport::set_stall_depth().
  uint32_t stamp = 0;       // Microseconds, which wrap.
  std::vector<Range> missing;
};

// Proof of life, with the newest stamp heard from each peer.
struct AliveFrame {
  static constexpr size_t kMaxEchoes = 31;
  struct Echo {
    MemberId member = 0;
    int64_t stamp = 0;
    uint16_t channels = 0;  // A bit for each on which that member's multicast calls are heard.
    uint16_t largest = 0;   // The size of its largest call by unicast that has come.
  };
  int64_t stamp = 0;
  std::vector<Echo> echoes;
};

// Tests a path; see PathCheck.
struct CallFrame {
  static constexpr size_t kHeaderSize = 2;
  static constexpr Channel kByUnicast = kTimeChannel;
  Channel channel = kByUnicast;
  std::string_view padding;
};

using Frame =
    std::variant<DataFrame, RepairFrame, OpenFrame, ProbeFrame, AckFrame, AliveFrame, CallFrame>;

// Any frame but those with stream bytes fits a datagram of this size, the least that IPv4 carries.
inline constexpr size_t kMinDatagramSize = 548;
// A jumbo frame. Larger datagrams, which only loopback could carry, gain nothing over trains.
inline constexpr size_t kMaxDatagramSize = 8972;

void WriteFrame(const Frame& frame, net::ByteWriter& out);

// Empty if `bytes` are not one valid frame. The result points into them.
std::optional<Frame> ParseFrame(std::string_view bytes);

}  // namespace lrd::multicast

#endif  // LRD_MULTICAST_FRAMES_H_
