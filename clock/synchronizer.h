#ifndef LRD_CLOCK_SYNCHRONIZER_H_
#define LRD_CLOCK_SYNCHRONIZER_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "clock/estimator.h"

namespace lrd::clock {

enum class State {
  kAcquiring,
  kLocked,    // Ten rounds in a row have been within the bound.
  kHoldover,  // It was locked, and the beacons have stopped or the rounds have gone bad.
};

struct Reading {
  Duration time{0};  // Since the first beacon.
  Duration error_bound = Duration::max();
  State state = State::kAcquiring;
};

// What the members' clocks say to each other. Only the fields that a kind needs are set.
struct Packet {
  enum class Kind : uint8_t { kBeacon = 1, kRequest, kResponse };
  static constexpr size_t kSize = 25;

  std::string Serialize() const;
  static std::optional<Packet> Parse(std::string_view bytes);

  Kind kind = Kind::kBeacon;
  Duration t1{0};
  Duration t2{0};
  Duration t3{0};
};

// One member's part in keeping the compounded clock, with no I/O. All times passed in are readings
// of the host's raw counter.
//
// One member sends beacons, and its clock is the reference. Each beacon starts a round, in which
// every other member makes one exchange with it and corrects its own zero point and frequency.
class Synchronizer {
 public:
  static constexpr Duration kDefaultLockBound = std::chrono::milliseconds(1);

  Synchronizer(uint32_t self, Duration lock_bound) : self_(self), lock_bound_(lock_bound) {}

  // Names the beacon sender. One that takes over carries on from its own estimate.
  void SetSender(uint32_t sender, Duration now);

  // The beacon to send to all, if it is time for one.
  std::optional<Packet> MaybeBeacon(Duration now);
  std::optional<Duration> next_beacon() const;

  // The answer to send back, if there is one. `arrived` may be later than the truth, never earlier.
  std::optional<Packet> OnPacket(uint32_t from, const Packet& packet, Duration arrived,
                                 Duration now);

  Reading Read(Duration now) const;

 private:
  uint32_t self_;
  Duration lock_bound_;
  uint32_t sender_ = 0;
  Estimator estimator_;
  std::optional<Mapping> mapping_;
  bool was_locked_ = false;
  int good_rounds_ = 0;
  Duration last_round_{0};
  int64_t beacons_ = 0;
  Duration next_beacon_{0};
};

}  // namespace lrd::clock

#endif  // LRD_CLOCK_SYNCHRONIZER_H_
