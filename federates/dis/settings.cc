#include "federates/dis/settings.h"

#include "absl/strings/str_cat.h"
#include "model/yaml.h"
#include "net/status.h"

namespace lrd::dis {
namespace {

using model::Yaml;
using std::chrono_literals::operator""h;
using std::chrono_literals::operator""ms;

// Each of these leaves the value as it is if the key is not there.
void Read(const Yaml& map, const std::string& key, std::string& value) {
  if (map.Has(key)) value = map[key].Text();
}

void Read(const Yaml& map, const std::string& key, bool& value) {
  if (map.Has(key)) value = map[key].Bool();
}

void Read(const Yaml& map, const std::string& key, Duration& value) {
  if (!map.Has(key)) return;
  value = map[key].Time();
  if (value < 10ms || value > 1h)
    map[key].Fail(absl::StrCat("'", key, "' must be from 10ms to 1h"));
}

void Read(const Yaml& map, const std::string& key, std::integral auto& value, uint64_t min,
          uint64_t max) {
  if (map.Has(key)) value = map[key].Integer(min, max);
}

void Read(const Yaml& map, const std::string& key, double& value, double min, double max,
          double unit = 1) {
  if (map.Has(key)) value = map[key].Number(min, max) * unit;
}

Geodetic ReadOrigin(const Yaml& map) {
  map.Expect({"latitude", "longitude", "height_m"});
  Geodetic origin{map["latitude"].Number(-90, 90) * kDegree,
                  map["longitude"].Number(-180, 180) * kDegree};
  Read(map, "height_m", origin.height, -1e5, 1e5);
  return origin;
}

FlatClass ReadClass(const std::string& name, const Yaml& map) {
  map.Expect({"type", "force", "east", "north", "up", "unit", "altitude_m"});
  FlatClass flat{.name = name};
  const absl::StatusOr<EntityType> type = EntityType::Parse(map["type"].Text());
  map["type"].Check(type.status());
  flat.type = type.value_or(EntityType());
  if (map.Has("force"))
    flat.force = map["force"].Choice({"other", "friendly", "opposing", "neutral"});
  Read(map, "east", flat.east);
  Read(map, "north", flat.north);
  Read(map, "up", flat.up);
  constexpr double kMetres[] = {1, 1000, 0.3048, 1852};
  if (map.Has("unit")) flat.unit = kMetres[map["unit"].Choice({"m", "km", "ft", "nmi"})];
  Read(map, "altitude_m", flat.altitude, -1e5, 1e8);
  return flat;
}

}  // namespace

absl::StatusOr<Settings> ReadSettings(const std::string& path) {
  LRD_ASSIGN_OR_RETURN(const Yaml file, Yaml::Load(path));
  file.Expect({"interface",
               "address",
               "port",
               "version",
               "exercise",
               "site",
               "application",
               "direction",
               "bundle",
               "obey_freeze",
               "announce_freeze",
               "heartbeat",
               "timeout",
               "position_threshold_m",
               "orientation_threshold_deg",
               "extrapolate_every",
               "max_entities",
               "max_pdus_per_second",
               "origin",
               "classes"});
  Settings settings;
  Read(file, "interface", settings.interface);
  Read(file, "address", settings.address);
  Read(file, "port", settings.port, 1, 65535);
  Read(file, "version", settings.version, 6, 7);
  Read(file, "exercise", settings.exercise, 1, 255);
  Read(file, "site", settings.site, 1, Settings::kLastAddress);
  Read(file, "application", settings.application, 1, Settings::kLastAddress);
  if (file.Has("direction"))
    settings.direction = static_cast<Direction>(file["direction"].Choice(DirectionNames()));
  Read(file, "bundle", settings.bundle);
  Read(file, "obey_freeze", settings.obey_freeze);
  Read(file, "announce_freeze", settings.announce_freeze);
  Read(file, "heartbeat", settings.heartbeat);
  settings.timeout = settings.heartbeat * 12 / 5;
  Read(file, "timeout", settings.timeout);
  Read(file, "position_threshold_m", settings.position_threshold, 0.001, 1e6);
  Read(file, "orientation_threshold_deg", settings.orientation_threshold, 0.001, 180, kDegree);
  Read(file, "extrapolate_every", settings.extrapolate_every);
  Read(file, "max_entities", settings.max_entities, 1, 1'000'000);
  Read(file, "max_pdus_per_second", settings.max_pdus_per_second, 1, 1'000'000);
  if (file.Has("origin") || file.Has("classes")) settings.origin = ReadOrigin(file["origin"]);
  if (file.Has("classes")) {
    for (const auto& [name, map] : file["classes"].Entries())
      settings.classes.push_back(ReadClass(name, map));
  }
  LRD_RETURN_IF_ERROR(file.status());
  return settings;
}

}  // namespace lrd::dis
