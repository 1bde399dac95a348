// The combat case's textbook models. Nothing here knows of LRD.

#ifndef LRD_FEDERATES_COMBAT_PHYSICS_H_
#define LRD_FEDERATES_COMBAT_PHYSICS_H_

#include <cmath>
#include <cstdint>
#include <random>

namespace combat {

// In km.
struct Point {
  double x = 0;
  double y = 0;
};

inline double Distance(Point a, Point b) {
  return std::sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

// Moves `point` up to `km` toward `goal`. Returns what is left of `km`, which is negative if the
// goal was not reached.
inline double MoveToward(Point& point, Point goal, double km) {
  const double distance = Distance(point, goal);
  if (distance <= km) {
    point = goal;
  } else {
    point.x += (goal.x - point.x) * km / distance;
    point.y += (goal.y - point.y) * km / distance;
  }
  return km - distance;
}

// An echo weakens with the fourth power of distance. For a fluctuating target (Swerling I), the
// chance of detection is then about p ^ ((distance / reference) ^ 4), where p holds at the
// reference.
inline double DetectionProbability(double distance, double range, double p_at_half_range) {
  if (distance > range) return 0;
  const double ratio = 2 * distance / range;
  return std::pow(p_at_half_range, ratio * ratio * ratio * ratio);
}

// Random numbers that are the same with every standard library, unlike its distributions.
class Dice {
 public:
  // Goes on after so many rolls.
  explicit Dice(uint64_t seed = 0, uint64_t rolls = 0) : seed_(seed), rolls_(rolls), engine_(seed) {
    engine_.discard(rolls);
  }

  double Between(double low, double high) {
    ++rolls_;
    return low + (high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53;
  }
  bool Chance(double probability) { return Between(0, 1) < probability; }

  uint64_t seed() const { return seed_; }
  uint64_t rolls() const { return rolls_; }

 private:
  uint64_t seed_;
  uint64_t rolls_;
  std::mt19937_64 engine_;
};

}  // namespace combat

#endif  // LRD_FEDERATES_COMBAT_PHYSICS_H_
