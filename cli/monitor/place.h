// Where things are, as far as the names of their values tell. docs/monitor.md has the rules.

#ifndef LRD_CLI_MONITOR_PLACE_H_
#define LRD_CLI_MONITOR_PLACE_H_

#include <cstdint>
#include <limits>
#include <optional>
#include <span>

#include "lrd/message.h"

namespace lrd::monitor {

// Flat ground has the model's own units. On the globe, x is the longitude and y the latitude, in
// degrees.
enum class Space : uint8_t { kFlat, kGlobe };

struct Point {
  double x = 0;
  double y = 0;

  friend bool operator==(const Point&, const Point&) = default;
};

struct Location {
  Space space = Space::kFlat;
  Point point;
};

// The value as a tree, unless it cannot be decoded.
std::optional<Datum> DatumOf(const Value& value);

// Reads a record of X, Y and Z, in metres from the centre of the Earth, as the RPR FOM has them.
std::optional<Location> FromGeocentric(const Datum& world_location);

// Follows one object through its messages, each of which may carry only part of a position.
class Place {
 public:
  // `values` are the message's. Returns whether they, or its region, said anything of the place.
  bool Read(const Message& message, std::span<const Value> values, Time time);

  // Carried forward to `now`, if a velocity is known. Empty while there is no finite position.
  std::optional<Location> At(Time now) const;
  // Whether it comes from values, rather than from a region.
  bool is_stated() const { return stated_; }
  // When it was last read.
  Time time() const { return time_; }

 private:
  static constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

  bool ReadValue(const Value& value);
  bool ReadSpatial(const Datum& spatial);
  bool ReadRegion(const Region& region);
  // Forgets a position of another kind, so that its parts are not mixed with the new one's.
  Point& State(Space space);

  Space space_ = Space::kFlat;
  bool stated_ = false;
  Point point_{kUnknown, kUnknown};
  Point velocity_;  // For each logical second.
  Time time_{0};
};

}  // namespace lrd::monitor

#endif  // LRD_CLI_MONITOR_PLACE_H_
