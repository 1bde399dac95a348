#include "federates/dis/geometry.h"

#include <algorithm>

namespace lrd::dis {
namespace {

constexpr double kEquatorialRadius = 6378137;
constexpr double kFlattening = 1 / 298.257223563;
constexpr double kEccentricitySquared = kFlattening * (2 - kFlattening);

// The radii of curvature to the east and to the north.
double EastRadius(double latitude) {
  return kEquatorialRadius / std::sqrt(1 - kEccentricitySquared * std::pow(std::sin(latitude), 2));
}

double NorthRadius(double latitude) {
  return (1 - kEccentricitySquared) * std::pow(EastRadius(latitude), 3) /
         std::pow(kEquatorialRadius, 2);
}

}  // namespace

Axes Axes::FromEuler(const Vector& angles) {
  const auto [psi, theta, phi] = angles;
  const Vector forward{std::cos(theta) * std::cos(psi), std::cos(theta) * std::sin(psi),
                       -std::sin(theta)};
  const Vector unrolled{-std::sin(psi), std::cos(psi), 0};
  const Vector right = std::cos(phi) * unrolled + std::sin(phi) * Cross(forward, unrolled);
  return {forward, right, Cross(forward, right)};
}

Vector Axes::ToEuler() const {
  const double psi = std::atan2(forward.y, forward.x);
  const double theta = std::atan2(-forward.z, std::hypot(forward.x, forward.y));
  // Along the Earth's axis psi is arbitrary, so phi is measured from whatever it came to.
  const Axes unrolled = FromEuler({psi, theta, 0});
  return {psi, theta, std::atan2(Dot(right, unrolled.down), Dot(right, unrolled.right))};
}

double AngleBetween(const Axes& a, const Axes& b) {
  const double trace = Dot(a.forward, b.forward) + Dot(a.right, b.right) + Dot(a.down, b.down);
  return std::acos(std::clamp((trace - 1) / 2, -1.0, 1.0));
}

Vector ToGeocentric(const Geodetic& place) {
  const double radius = EastRadius(place.latitude);
  const double from_axis = (radius + place.height) * std::cos(place.latitude);
  return {from_axis * std::cos(place.longitude), from_axis * std::sin(place.longitude),
          (radius * (1 - kEccentricitySquared) + place.height) * std::sin(place.latitude)};
}

Axes LevelAxes(const Geodetic& place) {
  return Axes::FromEuler({place.longitude, -place.latitude - 90 * kDegree, 0});
}

Geodetic FromFlat(const Geodetic& origin, const Vector& flat) {
  const Axes level = LevelAxes(origin);
  const Vector tilt = level.ToWorld(
      {flat.y / NorthRadius(origin.latitude), flat.x / EastRadius(origin.latitude), 0});
  const double angle = Length(tilt);
  const Vector up = (angle > 0 ? std::sin(angle) / angle : 0) * tilt - std::cos(angle) * level.down;
  return {std::atan2(up.z, std::hypot(up.x, up.y)), std::atan2(up.y, up.x), origin.height + flat.z};
}

}  // namespace lrd::dis
