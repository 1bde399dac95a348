#include "cli/monitor/place.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "absl/strings/match.h"

namespace lrd::monitor {
namespace {

using absl::EqualsIgnoreCase;

// Far enough for any model, and near enough that the page can subtract and scale.
constexpr double kFarthest = 1e30;

std::optional<double> NumberOf(const Datum* datum) {
  if (datum == nullptr || datum->kind() < Datum::Kind::kInteger ||
      datum->kind() > Datum::Kind::kReal)
    return std::nullopt;
  return datum->As<double>();
}

std::optional<double> NumberOf(const Value& value) {
  if (IsNumber(value.type)) return value.As<double>();
  const std::optional<Datum> datum = value.encoding == nullptr ? std::nullopt : DatumOf(value);
  return NumberOf(datum ? &*datum : nullptr);
}

const Datum* FieldOf(const Datum& record, std::string_view name) {
  if (record.kind() != Datum::Kind::kRecord) return nullptr;
  for (const auto& [each, field] : record.fields()) {
    if (EqualsIgnoreCase(each, name)) return &field;
  }
  return nullptr;
}

std::optional<Point> PointOf(const Datum* x, const Datum* y) {
  const std::optional<double> east = NumberOf(x);
  const std::optional<double> north = NumberOf(y);
  if (!east || !north) return std::nullopt;
  return Point{*east, *north};
}

// Bowring's formula on WGS 84, which is good to a millimetre for all that flies.
Point ToDegrees(double x, double y, double z) {
  constexpr double kMajor = 6378137;
  constexpr double kMinor = 6356752.314245;
  constexpr double kFocus = kMajor * kMajor - kMinor * kMinor;
  const double from_axis = std::hypot(x, y);
  const double reduced = std::atan2(z * kMajor, from_axis * kMinor);
  const double latitude = std::atan2(z + kFocus / kMinor * std::pow(std::sin(reduced), 3),
                                     from_axis - kFocus / kMajor * std::pow(std::cos(reduced), 3));
  return {std::atan2(y, x) * 180 / std::numbers::pi, latitude * 180 / std::numbers::pi};
}

// Where it is after one second at `velocity`, if that is given.
std::optional<Point> GeocentricPoint(const Datum& location, const Datum* velocity) {
  double sum[3];
  for (int axis = 0; axis < 3; ++axis) {
    constexpr std::string_view kRates[] = {"XVelocity", "YVelocity", "ZVelocity"};
    const std::optional<double> part = NumberOf(FieldOf(location, kRates[axis].substr(0, 1)));
    if (!part) return std::nullopt;
    sum[axis] = *part;
    if (velocity != nullptr) sum[axis] += NumberOf(FieldOf(*velocity, kRates[axis])).value_or(0);
  }
  // Zeros stand for a place that is not known.
  const double radius = std::hypot(sum[0], sum[1], sum[2]);
  if (!(radius > 1e5 && radius < kFarthest)) return std::nullopt;
  return ToDegrees(sum[0], sum[1], sum[2]);
}

}  // namespace

std::optional<Datum> DatumOf(const Value& value) {
  try {
    return value.As<Datum>();
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<Location> FromGeocentric(const Datum& world_location) {
  const std::optional<Point> point = GeocentricPoint(world_location, nullptr);
  if (!point) return std::nullopt;
  return Location{Space::kGlobe, *point};
}

bool Place::Read(const Message& message, std::span<const Value> values, Time time) {
  bool read = false;
  for (const Value& value : values) read |= ReadValue(value);
  if (!stated_) {
    if (const std::optional<Region> region = message.region()) read = ReadRegion(*region);
  }
  if (read) time_ = time;
  return read;
}

Point& Place::State(Space space) {
  if (!stated_ || space != space_) point_ = {kUnknown, kUnknown};
  stated_ = true;
  space_ = space;
  velocity_ = {};
  return point_;
}

bool Place::ReadValue(const Value& value) {
  struct Coordinate {
    std::string_view name;
    Space space;
    double Point::* axis;
  };
  static constexpr Coordinate kCoordinates[] = {{"x", Space::kFlat, &Point::x},
                                                {"y", Space::kFlat, &Point::y},
                                                {"longitude", Space::kGlobe, &Point::x},
                                                {"latitude", Space::kGlobe, &Point::y}};
  for (const auto& [name, space, axis] : kCoordinates) {
    if (!EqualsIgnoreCase(value.name, name)) continue;
    // An object that has both kinds stays with the first.
    const std::optional<double> number = NumberOf(value);
    if (!number || (stated_ && space != space_)) return false;
    State(space).*axis = *number;
    return true;
  }

  const bool is_position = EqualsIgnoreCase(value.name, "position");
  constexpr size_t kLargestPosition = 256;
  if ((!is_position && value.name != "Spatial" && value.name != "WorldLocation") ||
      value.bytes.size() > kLargestPosition)
    return false;
  const Datum datum = DatumOf(value).value_or(Datum());
  if (value.name == "Spatial") return ReadSpatial(datum);
  const std::optional<Point> point = !is_position ? GeocentricPoint(datum, nullptr)
                                     : datum.kind() == Datum::Kind::kList && datum.size() >= 2
                                         ? PointOf(&datum.elements()[0], &datum.elements()[1])
                                         : PointOf(FieldOf(datum, "x"), FieldOf(datum, "y"));
  if (point) State(is_position ? Space::kFlat : Space::kGlobe) = *point;
  return point.has_value();
}

bool Place::ReadSpatial(const Datum& spatial) {
  if (spatial.kind() != Datum::Kind::kRecord) return false;
  for (const auto& [name, alternative] : spatial.fields()) {
    const Datum* location = FieldOf(alternative, "WorldLocation");
    const std::optional<Point> point =
        location == nullptr ? std::nullopt : GeocentricPoint(*location, nullptr);
    if (!point) continue;
    State(Space::kGlobe) = *point;
    // Such an entity is updated only when it strays from its course. The alternatives whose names
    // end in B give the velocity in the body's axes, and are left where they were.
    const Datum* frozen = FieldOf(alternative, "IsFrozen");
    if (name.ends_with('W') && (frozen == nullptr || *frozen == Datum(false))) {
      const Point next =
          GeocentricPoint(*location, FieldOf(alternative, "VelocityVector")).value_or(*point);
      velocity_ = {std::remainder(next.x - point->x, 360), next.y - point->y};
    }
    return true;
  }
  return false;
}

bool Place::ReadRegion(const Region& region) {
  point_ = {kUnknown, kUnknown};
  const std::vector<Region::Box> boxes = region.boxes();
  if (boxes.empty() || boxes[0].size() < 2) return true;
  const Region::Box& box = boxes[0];
  auto x = std::ranges::find(box, "x", &Region::Range::dimension);
  auto y = std::ranges::find(box, "y", &Region::Range::dimension);
  if (x == box.end() || y == box.end()) {
    x = box.begin();
    y = x + 1;
  }
  point_ = {(x->lower + x->upper) / 2, (y->lower + y->upper) / 2};
  return true;
}

std::optional<Location> Place::At(Time now) const {
  const double seconds = now > time_ ? ToSeconds(now - time_) : 0;
  const Point point{point_.x + velocity_.x * seconds, point_.y + velocity_.y * seconds};
  if (!(std::abs(point.x) < kFarthest && std::abs(point.y) < kFarthest)) return std::nullopt;
  return Location{space_, point};
}

}  // namespace lrd::monitor
