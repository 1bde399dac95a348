#include "federates/dis/flat_track.h"

#include <algorithm>

namespace lrd::dis {
namespace {

// So that a small step's updates are not overdue merely because their sender was a little late.
constexpr Duration kLeastPatience = std::chrono::milliseconds(500);

}  // namespace

void FlatTrack::MoveTo(const Geodetic& place, Duration time) {
  const Axes level = LevelAxes(place);
  if (!last_) motion_.orientation = level.ToEuler();
  if (last_ && time > last_->time) earlier_ = last_;
  motion_.location = ToGeocentric(place);
  last_ = {motion_.location, time};
  if (!earlier_ || time <= earlier_->time) return;
  motion_.velocity = 1 / Seconds(time - earlier_->time) * (last_->location - earlier_->location);
  // Standing still, or going straight up or down, it faces as before.
  const Vector right = Cross(level.down, motion_.velocity);
  if (Length(right) < 1e-6) return;
  Axes axes{1 / Length(motion_.velocity) * motion_.velocity, 1 / Length(right) * right};
  axes.down = Cross(axes.forward, axes.right);
  motion_.orientation = axes.ToEuler();
}

bool FlatTrack::MaybeHalt(Duration now) {
  if (motion_.velocity == Vector() ||
      now - last_->time <= std::max(2 * (last_->time - earlier_->time), kLeastPatience))
    return false;
  motion_.velocity = {};
  return true;
}

}  // namespace lrd::dis
