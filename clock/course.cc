#include "clock/course.h"

#include <cmath>

namespace lrd::clock {
namespace {

using std::chrono_literals::operator""ms;

// Time for a course to reach the host's other members, even on a busy machine.
constexpr Duration kNotice = 25ms;
constexpr Duration kSlewTime = 150ms;
constexpr double kMostSlew = 0.01;

}  // namespace

bool Course::SteerTo(const Line& target, Duration now) {
  const Duration start = now + kNotice;
  if (&LineAt(now) != &LineAt(start)) return false;
  const Duration from = At(start);
  const Duration end =
      start + std::max(kSlewTime, Scale(abs(target.At(start) - from), 1 / kMostSlew));
  old = LineAt(now);
  slew = Line::Through(start, from, end, target.At(end));
  estimate = {end, slew.At(end), target.skew};
  return true;
}

void Course::Follow(const Course& leader, Duration now) {
  const Course own = *this;
  const Duration meeting = leader.slew.counter > now ? leader.slew.counter : now + kNotice;
  *this = leader;
  if (!own.was_locked || (own.At(now) == At(now) && own.At(meeting) == At(meeting))) return;
  // We have missed a course, or this one is late.
  was_locked = true;
  bound += abs(own.At(now) - At(now));
  const Line bridge = Line::Through(now, own.At(now), meeting, At(meeting));
  if (meeting == slew.counter && std::abs(bridge.skew - old.skew) < kMostSlew) {
    old = bridge;
    return;
  }
  old = own.old;
  slew = own.slew;
  estimate = own.estimate;
  SteerTo(leader.estimate, now);
}

}  // namespace lrd::clock
