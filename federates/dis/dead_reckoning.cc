#include "federates/dis/dead_reckoning.h"

namespace lrd::dis {
namespace {

using enum Algorithm;

// A steady turn. What it does to a vector is given in the axes that the body had at the start.
class Turn {
 public:
  Turn(const Vector& angular_velocity, double seconds)
      : seconds_(seconds), angle_(Length(angular_velocity) * seconds) {
    if (angle_ != 0) axis_ = (seconds / angle_) * angular_velocity;
  }

  // Where a vector that is fixed in the body has come to point.
  Vector Apply(const Vector& v) const { return Mix(v, 1, std::cos(angle_), std::sin(angle_)); }

  // The integral over time of Apply(velocity + time * acceleration).
  Vector Travel(const Vector& velocity, const Vector& acceleration) const {
    const double a = angle_;
    const double t = seconds_;
    // Near zero the closed forms cancel to noise, and the series' first terms are enough.
    const bool slight = std::abs(a) < 1e-4;
    const double cosine = slight ? 1 : std::sin(a) / a;
    const double sine = slight ? a / 2 : (1 - std::cos(a)) / a;
    return t * Mix(velocity, 1, cosine, sine) +
           t * t *
               Mix(acceleration, 0.5, slight ? 0.5 : cosine - sine / a,
                   slight ? a / 3 : (cosine - std::cos(a)) / a);
  }

 private:
  // Weighs v's part along the axis, its part across it, and that part turned by a right angle.
  Vector Mix(const Vector& v, double along, double across, double turned) const {
    const Vector axial = Dot(axis_, v) * axis_;
    return along * axial + across * (v - axial) + turned * Cross(axis_, v);
  }

  double seconds_;
  double angle_;
  Vector axis_;
};

}  // namespace

bool Moves(Algorithm algorithm) { return algorithm >= kFpw && algorithm <= kFvb; }

bool Accelerates(Algorithm algorithm) {
  return algorithm == kRvw || algorithm == kFvw || algorithm == kRvb || algorithm == kFvb;
}

bool Rotates(Algorithm algorithm) {
  return algorithm == kRpw || algorithm == kRvw || algorithm == kRpb || algorithm == kRvb;
}

Motion Extrapolate(Motion motion, double seconds) {
  if (motion.frozen || !Moves(motion.algorithm) || seconds == 0) return motion;
  const Vector acceleration = Accelerates(motion.algorithm) ? motion.acceleration : Vector();
  const Turn turn(Rotates(motion.algorithm) ? motion.angular_velocity : Vector(), seconds);
  const Axes axes = Axes::FromEuler(motion.orientation);
  motion.location =
      motion.location + (motion.algorithm >= kFpb
                             ? axes.ToWorld(turn.Travel(motion.velocity, acceleration))
                             : seconds * (motion.velocity + seconds / 2 * acceleration));
  motion.velocity = motion.velocity + seconds * acceleration;
  if (Rotates(motion.algorithm)) {
    const auto turned = [&](const Vector& axis) { return axes.ToWorld(turn.Apply(axis)); };
    motion.orientation = Axes{turned({1, 0, 0}), turned({0, 1, 0}), turned({0, 0, 1})}.ToEuler();
  }
  return motion;
}

Motion SpeedUp(Motion motion, double factor) {
  motion.velocity = factor * motion.velocity;
  motion.acceleration = factor * factor * motion.acceleration;
  motion.angular_velocity = factor * motion.angular_velocity;
  return motion;
}

}  // namespace lrd::dis
