#ifndef LRD_FEDERATES_DIS_GEOMETRY_H_
#define LRD_FEDERATES_DIS_GEOMETRY_H_

// Vectors, orientations, and places on the WGS 84 ellipsoid. Units are metres and radians.

#include <cmath>
#include <numbers>

namespace lrd::dis {

inline constexpr double kDegree = std::numbers::pi / 180;

struct Vector {
  double x = 0;
  double y = 0;
  double z = 0;

  friend bool operator==(const Vector&, const Vector&) = default;
};

inline Vector operator+(const Vector& a, const Vector& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
inline Vector operator*(double k, const Vector& a) { return {k * a.x, k * a.y, k * a.z}; }
inline Vector operator-(const Vector& a, const Vector& b) { return a + -1 * b; }
inline double Dot(const Vector& a, const Vector& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline double Length(const Vector& a) { return std::sqrt(Dot(a, a)); }
inline Vector Cross(const Vector& a, const Vector& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// A body's axes, as geocentric unit vectors.
struct Axes {
  // From DIS's Euler angles (psi, theta, phi): turns about z, the new y and the newest x.
  static Axes FromEuler(const Vector& angles);
  Vector ToEuler() const;

  Vector ToWorld(const Vector& body) const {
    return body.x * forward + body.y * right + body.z * down;
  }

  Vector forward;
  Vector right;
  Vector down;
};

// The least turn that takes one orientation to the other.
double AngleBetween(const Axes& a, const Axes& b);

struct Geodetic {
  double latitude = 0;
  double longitude = 0;
  double height = 0;  // Above the ellipsoid.
};

Vector ToGeocentric(const Geodetic& place);
// Level, and facing north.
Axes LevelAxes(const Geodetic& place);

// Where (east, north, up) is, with flat ground wrapped round the Earth so that distances and
// bearings from `origin` are kept, and level flight stays level.
Geodetic FromFlat(const Geodetic& origin, const Vector& flat);

}  // namespace lrd::dis

#endif  // LRD_FEDERATES_DIS_GEOMETRY_H_
