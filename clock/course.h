// The compounded clock as a function of the host's counter.

#ifndef LRD_CLOCK_COURSE_H_
#define LRD_CLOCK_COURSE_H_

#include <algorithm>
#include <cstdint>
#include <functional>

#include "net/time.h"

namespace lrd::clock {

enum class State {
  kAcquiring,  // The time may still jump.
  kLocked,     // Ten rounds in a row have been within the bound.
  kHoldover,   // It was locked, and the beacons have stopped or the rounds have gone bad.
};

struct Reading {
  Duration time{0};  // Since the first beacon.
  // How far `time` may be from the beacon sender's, however uneven the two directions of the path.
  Duration error_bound = Duration::max();
  State state = State::kAcquiring;
  bool wild = false;  // This host's oscillator is far off, or unsteady.
};

inline Duration Scale(Duration duration, double factor) {
  return Duration(static_cast<int64_t>(static_cast<double>(duration.count()) * factor));
}

// A zero point and a frequency.
struct Line {
  static Line Through(Duration counter, Duration time, Duration later_counter,
                      Duration later_time) {
    const Duration span = later_counter - counter;
    return {counter, time, Seconds(later_time - time - span) / Seconds(span)};
  }

  Duration At(Duration now) const { return time + (now - counter) + Scale(now - counter, skew); }

  Duration counter{0};
  Duration time{0};
  double skew = 0;  // The frequency, less one.
};

// Three lines that join: the old one, a slew, and the estimate that the slew leads to. A course is
// made a little before its slew begins, so that all members on a host can follow it exactly.
struct Course {
  static Course Along(const Line& line) { return {.old = line, .slew = line, .estimate = line}; }

  // These two pass each field that they need through `load`, so that a course which another thread
  // writes need not be copied whole.
  template <typename Load = std::identity>
  const Line& LineAt(Duration now, Load load = {}) const {
    return now < load(slew.counter) ? old : now < load(estimate.counter) ? slew : estimate;
  }
  template <typename Load = std::identity>
  Reading Read(Duration now, Load load = {}) const {
    const Line& line = LineAt(now, load);
    const auto since = static_cast<double>(std::max(now - load(measured), Duration(0)).count());
    const double growth = since * (load(skew_bound) + since * (kMostWander / 2e9));
    return {Line{load(line.counter), load(line.time), load(line.skew)}.At(now),
            load(known) ? load(bound) + Duration(static_cast<int64_t>(std::min(growth, 1e15)))
                        : Duration::max(),
            now < load(locked_until) ? State::kLocked
            : load(was_locked)       ? State::kHoldover
                                     : State::kAcquiring,
            load(wild)};
  }
  Duration At(Duration now) const { return LineAt(now).At(now); }

  // Leads smoothly to `target`. Changes nothing, and returns false, if a bend is too close.
  bool SteerTo(const Line& target, Duration now);
  // Takes over the course of another member on this host, without a step once locked.
  void Follow(const Course& leader, Duration now);

  // How fast a working oscillator's frequency can change, per second.
  static constexpr double kMostWander = 2e-6;

  // Passes each field of all the courses to `visit`.
  static void ForEachField(auto visit, auto&... courses) {
    const auto line = [&](auto&... lines) {
      visit(lines.counter...);
      visit(lines.time...);
      visit(lines.skew...);
    };
    line(courses.old...);
    line(courses.slew...);
    line(courses.estimate...);
    visit(courses.measured...);
    visit(courses.bound...);
    visit(courses.skew_bound...);
    visit(courses.locked_until...);
    visit(courses.known...);
    visit(courses.was_locked...);
    visit(courses.wild...);
  }

  Line old;
  Line slew;
  Line estimate;

  Duration measured{0};  // When `bound` held.
  Duration bound{0};
  double skew_bound = 0;
  Duration locked_until = Duration::min();
  bool known = false;
  bool was_locked = false;
  bool wild = false;
};

}  // namespace lrd::clock

#endif  // LRD_CLOCK_COURSE_H_
