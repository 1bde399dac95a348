#ifndef LRD_FEDERATES_DIS_DEAD_RECKONING_H_
#define LRD_FEDERATES_DIS_DEAD_RECKONING_H_

// The dead reckoning algorithms of IEEE 1278.1.

#include <cstdint>

#include "federates/dis/geometry.h"

namespace lrd::dis {

// Fixed or Rotating; a constant rate of Position or of Velocity; in World or Body axes.
enum class Algorithm : uint8_t { kOther, kStatic, kFpw, kRpw, kRvw, kFvw, kFpb, kRpb, kRvb, kFvb };

// Which of a motion's rates an algorithm uses. One that is not known uses none.
bool Moves(Algorithm algorithm);
bool Accelerates(Algorithm algorithm);
bool Rotates(Algorithm algorithm);

struct Motion {
  Algorithm algorithm = Algorithm::kStatic;
  bool frozen = false;
  Vector location;     // Geocentric.
  Vector orientation;  // Psi, theta and phi.
  // In world or body axes, by the algorithm. The acceleration is the rate at which the velocity's
  // components change, so in body axes it has no centripetal part.
  Vector velocity;
  Vector acceleration;
  Vector angular_velocity;  // Always in body axes.

  friend bool operator==(const Motion&, const Motion&) = default;
};

// The motion so many seconds later.
Motion Extrapolate(Motion motion, double seconds);

// The same path, travelled `factor` times as fast.
Motion SpeedUp(Motion motion, double factor);

}  // namespace lrd::dis

#endif  // LRD_FEDERATES_DIS_DEAD_RECKONING_H_
