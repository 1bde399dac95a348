#include "federates/combat/scenario.h"

#include <set>
#include <stdexcept>

#include "model/text.h"
#include "model/yaml.h"

namespace combat {
namespace {

using lrd::model::Yaml;

constexpr double kMaxKm = 20'000;
constexpr int kMaxAircraft = 1'000'000;

Point ReadPoint(const Yaml& yaml) {
  const std::vector<Yaml> parts = yaml.List();
  if (parts.size() == 2)
    return {parts[0].Number(-kMaxKm, kMaxKm), parts[1].Number(-kMaxKm, kMaxKm)};
  yaml.Fail("a position is two numbers, [east, north], with a point for decimals");
  return {};
}

std::chrono::nanoseconds ReadTime(const Yaml& yaml) {
  if (yaml.Time() > std::chrono::hours(2)) yaml.Fail("a time here may be at most 2h");
  return yaml.Time();
}

Wave ReadWave(const Yaml& yaml) {
  yaml.Expect({"name", "aircraft", "start", "spacing", "speed_mps", "spread_km", "waypoints"});
  Wave wave{.aircraft = static_cast<int>(yaml["aircraft"].Integer(0, kMaxAircraft)),
            .start = ReadTime(yaml["start"]),
            .spacing = ReadTime(yaml["spacing"]),
            .speed_mps = yaml["speed_mps"].Number(1, 10'000),
            .spread_km = yaml["spread_km"].Number(0, kMaxKm)};
  for (const Yaml& point : yaml["waypoints"].List()) wave.waypoints.push_back(ReadPoint(point));
  if (wave.waypoints.size() < 2) yaml["waypoints"].Fail("a wave needs at least two waypoints");
  return wave;
}

Radar ReadRadar(const Yaml& yaml) {
  yaml.Expect({"name", "position", "range_km", "scan", "detection_probability"});
  return {.position = ReadPoint(yaml["position"]),
          .range_km = yaml["range_km"].Number(0.001, kMaxKm),
          .scan = ReadTime(yaml["scan"]),
          .detection_probability = yaml["detection_probability"].Number(0, 1)};
}

Battery ReadBattery(const Yaml& yaml) {
  yaml.Expect({"name", "position", "range_km", "missiles", "channels", "missile_speed_mps",
               "kill_probability"});
  return {.position = ReadPoint(yaml["position"]),
          .range_km = yaml["range_km"].Number(0, kMaxKm),
          .missiles = static_cast<int>(yaml["missiles"].Integer(0, kMaxAircraft)),
          .channels = static_cast<int>(yaml["channels"].Integer(1, kMaxAircraft)),
          .missile_speed_mps = yaml["missile_speed_mps"].Number(1, 10'000),
          .kill_probability = yaml["kill_probability"].Number(0, 1)};
}

template <typename T>
std::vector<T> ReadNamed(const Yaml& list, T (*read)(const Yaml&)) {
  std::vector<T> all;
  std::set<std::string> names;
  for (const Yaml& entry : list.List()) {
    T& item = all.emplace_back(read(entry));
    item.name = entry["name"].Text();
    entry["name"].Check(lrd::model::CheckName("the name", item.name));
    if (!names.insert(item.name).second)
      entry["name"].Fail("the name '" + item.name + "' is used twice");
  }
  return all;
}

}  // namespace

Scenario ReadScenario(const std::string& path) {
  const absl::StatusOr<Yaml> file = Yaml::Load(path);
  if (!file.ok()) throw std::runtime_error(std::string(file.status().message()));
  file->Expect({"waves", "radars", "batteries"});
  Scenario scenario{ReadNamed((*file)["waves"], ReadWave), ReadNamed((*file)["radars"], ReadRadar),
                    ReadNamed((*file)["batteries"], ReadBattery)};
  if (!file->status().ok()) throw std::runtime_error(std::string(file->status().message()));
  return scenario;
}

}  // namespace combat
