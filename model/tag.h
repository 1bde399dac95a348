// Logical time.

#ifndef LRD_MODEL_TAG_H_
#define LRD_MODEL_TAG_H_

#include <compare>
#include <cstdint>
#include <limits>
#include <string>

#include "net/time.h"

namespace lrd::model {

inline constexpr Duration kForever = Duration::max();

// An instant of logical time. Microsteps order what happens at one nanosecond: a message sent with
// no lookahead lands one microstep after its cause.
struct Tag {
  static constexpr uint32_t kLastMicrostep = std::numeric_limits<uint32_t>::max();

  static constexpr Tag BeforeStart() { return {Duration(-1), kLastMicrostep}; }
  static constexpr Tag Forever() { return {kForever, 0}; }

  constexpr bool IsForever() const { return time == kForever; }

  constexpr Tag Next() const {
    if (IsForever()) return *this;
    return microstep == kLastMicrostep ? Tag{time + Duration(1), 0} : Tag{time, microstep + 1};
  }

  // Where a message lands that is sent at this tag. Saturates at Forever().
  constexpr Tag After(Duration lookahead) const {
    if (lookahead == Duration(0)) return Next();
    return time >= kForever - lookahead ? Forever() : Tag{time + lookahead, 0};
  }

  // As std::min and std::max, but `other` can stay in registers.
  constexpr void LowerTo(Tag other) {
    if (other < *this) *this = {other.time, other.microstep};
  }
  constexpr void RaiseTo(Tag other) {
    if (other > *this) *this = {other.time, other.microstep};
  }

  // "1.5s", or "1.5s+2" at the second microstep.
  std::string ToString() const;

  friend constexpr auto operator<=>(const Tag&, const Tag&) = default;

  Duration time{0};
  uint32_t microstep = 0;
};

// A step of `length / parts`. The time of a step is computed from its number, so that 60 Hz and
// 20 Hz meet exactly, however long they run.
struct StepGrid {
  // Saturates at kForever.
  Duration TimeOf(int64_t step) const;
  // The number of the first step at or after `time`, which must not be negative.
  int64_t FirstAtOrAfter(Duration time) const;

  Duration length{0};
  int64_t parts = 1;
};

}  // namespace lrd::model

#endif  // LRD_MODEL_TAG_H_
