#ifndef LRD_TIME_H_
#define LRD_TIME_H_

#include <chrono>
#include <cmath>
#include <cstdint>

namespace lrd {

// Logical time since the start of the run, and any length of time, in whole nanoseconds.
using Time = std::chrono::nanoseconds;

inline constexpr Time kForever = Time::max();

// To the nearest nanosecond. Anything past 290 years is forever.
inline Time FromSeconds(double seconds) {
  return seconds < 9.2e9 ? Time(std::llround(seconds * 1e9)) : kForever;
}
inline double ToSeconds(Time time) { return std::chrono::duration<double>(time).count(); }

// The distance between steps: any std::chrono duration, or Hertz().
struct StepSize {
  StepSize() = default;
  template <typename Rep, typename Period>
  StepSize(std::chrono::duration<Rep, Period> step)  // NOLINT(google-explicit-constructor)
      : length(std::chrono::round<Time>(step)) {}

  // Step n is at n * length / parts, rounded down.
  Time length{0};
  std::int64_t parts = 1;
};

// So many steps a second, without rounding error: every third step of 60 Hz is one of 20 Hz.
inline StepSize Hertz(std::int64_t steps_per_second) {
  StepSize step(std::chrono::seconds(1));
  step.parts = steps_per_second;
  return step;
}

}  // namespace lrd

#endif  // LRD_TIME_H_
