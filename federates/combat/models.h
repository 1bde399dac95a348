// The five models of the combat case. They know nothing of LRD: each is told what has happened, and
// says what it does. Their public members are all the state that a checkpoint needs.

#ifndef LRD_FEDERATES_COMBAT_MODELS_H_
#define LRD_FEDERATES_COMBAT_MODELS_H_

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "federates/combat/physics.h"
#include "federates/combat/scenario.h"

namespace combat {

using Time = std::chrono::nanoseconds;
inline constexpr std::chrono::seconds kStep(1);

// Aircraft by their number. The map is ordered, so that loops over it repeat from run to run.
using Positions = std::map<int, Point>;

// Which copy of a program this is. The scenario's sites are dealt out among them.
struct Copy {
  bool Runs(size_t site) const { return static_cast<int>(site % count) == index; }

  int index = 0;
  int count = 1;
};

struct Assignment {
  int battery = 0;
  int target = 0;
};

// The end of an assignment: `hit` is first whether the missile got there, and then the verdict.
struct Shot {
  int battery = 0;
  int target = 0;
  bool fired = false;
  bool hit = false;
};

// Each aircraft flies its waypoints until it strikes or is destroyed.
struct Raid {
  struct Aircraft {
    int wave = 0;
    std::string name;
    Point position;
    std::vector<Point> route;  // What is left of it, with the next waypoint last.
  };
  // The aircraft that have moved, struck, and taken off.
  struct News {
    std::vector<int> moved, struck, new_ones;
  };

  News Step(const Scenario& scenario, Time now);
  // Returns whether the aircraft is gone by it.
  bool OnVerdict(const Shot& verdict) { return verdict.hit && flying.erase(verdict.target) != 0; }

  Dice dice;
  std::map<int, Aircraft> flying;
  std::map<int, int> launched;  // By wave.
  int last_number = 0;
};

// On each scan, a radar makes a plot of every aircraft that it detects.
struct Radars {
  std::vector<std::pair<int, Point>> Step(const Scenario& scenario, Copy copy, Time now,
                                          const Positions& aircraft);

  Dice dice;
  std::map<int, int64_t> scans;  // By site.
  int plots = 0;
};

// It knows only what the radars report, and gives each track to the nearest battery that can take
// it: one missile, a look at the result, and then another if need be.
struct CommandPost {
  struct Track {
    Point position;
    int64_t seen_ns = 0;
  };
  struct Stock {
    int missiles = 0;
    int free_channels = 0;
  };

  explicit CommandPost(const Scenario& scenario);
  void OnPlot(int target, Point position, Time time) { tracks[target] = {position, time.count()}; }
  void OnVerdict(const Shot& verdict);
  std::vector<Assignment> Step(const Scenario& scenario, Time now);

  std::map<int, Track> tracks;
  std::set<int> taken;  // Under attack, or known to be gone.
  std::vector<Stock> stocks;
  int assignments = 0;
};

// A missile flies straight at its target, until it gets there, the target has gone, or it has flown
// the battery's range.
struct Batteries {
  struct Missile {
    Assignment order;
    Point position;
    double km_left = 0;
  };
  struct End {
    int missile = 0;
    Shot shot;
    bool stray = false;  // Its target has gone.
  };

  // Returns the missile's number, unless the target has gone.
  std::optional<int> Launch(const Scenario& scenario, Assignment order, const Positions& aircraft);
  // Those that are left in `missiles` have moved.
  std::vector<End> Step(const Scenario& scenario, const Positions& aircraft);

  std::map<int, Missile> missiles;
  int last_number = 0;
};

// It rolls the dice for each intercept, and keeps the score.
struct Umpire {
  struct WaveScore {
    int flew = 0;
    int destroyed = 0;
    int struck = 0;
  };
  struct BatteryScore {
    int fired = 0;
    int kills = 0;
  };

  void OnTakeOff(int aircraft, int wave);
  void OnLaunch(int battery) { ++batteries[battery].fired; }
  void OnStrike(int aircraft);
  Shot Judge(const Scenario& scenario, Shot intercept);
  // Prints the outcome, and returns its totals.
  std::vector<std::pair<std::string, int>> Conclude(const Scenario& scenario, Time now);

  Dice dice;
  std::map<int, int> flying;  // To the wave.
  std::map<int, WaveScore> waves;
  std::map<int, BatteryScore> batteries;
};

}  // namespace combat

#endif  // LRD_FEDERATES_COMBAT_MODELS_H_
