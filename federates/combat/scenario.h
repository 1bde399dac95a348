// The scenario file. scenario.yaml explains each value.

#ifndef LRD_FEDERATES_COMBAT_SCENARIO_H_
#define LRD_FEDERATES_COMBAT_SCENARIO_H_

#include <chrono>
#include <string>
#include <vector>

#include "federates/combat/physics.h"

namespace combat {

struct Wave {
  std::string name;
  int aircraft = 0;
  std::chrono::nanoseconds start{};
  std::chrono::nanoseconds spacing{};
  double speed_mps = 0;
  double spread_km = 0;
  std::vector<Point> waypoints;
};

struct Radar {
  std::string name;
  Point position;
  double range_km = 0;
  std::chrono::nanoseconds scan{};
  double detection_probability = 0;
};

struct Battery {
  std::string name;
  Point position;
  double range_km = 0;
  int missiles = 0;
  int channels = 0;
  double missile_speed_mps = 0;
  double kill_probability = 0;
};

struct Scenario {
  std::vector<Wave> waves;
  std::vector<Radar> radars;
  std::vector<Battery> batteries;
};

// Throws std::runtime_error, with the line, if the file has a mistake.
Scenario ReadScenario(const std::string& path);

}  // namespace combat

#endif  // LRD_FEDERATES_COMBAT_SCENARIO_H_
