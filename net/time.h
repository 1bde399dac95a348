// Wall-clock time for timers. Protocol classes are handed an Instant and never read a clock.

#ifndef LRD_NET_TIME_H_
#define LRD_NET_TIME_H_

#include <chrono>

namespace lrd {

using Duration = std::chrono::nanoseconds;
using Instant = std::chrono::steady_clock::time_point;

inline constexpr Instant kNever = Instant::max();

inline Instant Now() { return std::chrono::steady_clock::now(); }

inline double Seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

// `from + wait`, or kNever if that would overflow.
inline Instant After(Instant from, Duration wait) {
  return wait >= kNever - from ? kNever : from + wait;
}

}  // namespace lrd

#endif  // LRD_NET_TIME_H_
