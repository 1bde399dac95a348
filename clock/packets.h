// What the members' clocks say to each other. docs/wire-format.md gives the layouts.

#ifndef LRD_CLOCK_PACKETS_H_
#define LRD_CLOCK_PACKETS_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "clock/course.h"
#include "net/time.h"

namespace lrd::clock {

// Beacons and requests go in bursts. The first of a burst warms the path for the others, whose
// delays then vary far less.
inline constexpr int kBurst = 3;
// Stands for a time that is not known.
inline constexpr Duration kNoTime(-(int64_t{1} << 60));
using BurstTimes = std::array<Duration, kBurst>;
inline constexpr BurstTimes kNoTimes = {kNoTime, kNoTime, kNoTime};

struct BeaconPacket {
  uint32_t term = 0;  // Each new sender takes a higher one, and the highest is followed.
  uint32_t round = 0;
  uint8_t index = 0;
  Duration time{0};              // At the start of the round.
  Duration delay{0};             // From then until this was sent.
  Duration last_mean = kNoTime;  // Of all members' clocks at the start of the round before.
};

struct RequestPacket {
  uint32_t round = 0;
  uint8_t index = 0;

  bool wild = false;
  bool slow_path = false;
  Duration time = kNoTime;  // The member's clock at the start of the round.
};

// By the sender's clock, when the round's beacons left and when the requests arrived.
struct ResponsePacket {
  uint32_t round = 0;
  BurstTimes departures = kNoTimes;
  BurstTimes arrivals = kNoTimes;
};

// Asks the receiver to become the beacon sender.
struct HandoverPacket {
  uint32_t term = 0;
};

// A Course goes from a host's leader to its other members.
using Packet = std::variant<BeaconPacket, RequestPacket, ResponsePacket, HandoverPacket, Course>;
inline constexpr size_t kMaxPacketSize = 128;

std::string Serialize(Packet packet);
std::optional<Packet> ParsePacket(std::string_view bytes);

}  // namespace lrd::clock

#endif  // LRD_CLOCK_PACKETS_H_
