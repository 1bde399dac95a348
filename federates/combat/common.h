// What the combat case's federates share.
//
//   attackers    --Aircraft-->    radar, battery, umpire     objects: wave, x, y
//   radar        --Plot-->        command post               target, x, y
//   command post --Assignment-->  battery                    battery, target
//   battery      --Missile-->     umpire                     objects: battery, x, y
//   battery      --Intercept-->   umpire                     battery, target, fired, reached
//   umpire       --Verdict-->     attackers, command post    battery, target, fired, destroyed
//   attackers    --Strike-->      umpire                     target (the aircraft that struck)
//
// `target` is an Aircraft's object id. `wave` and `battery` are places in the scenario's lists.

#ifndef LRD_FEDERATES_COMBAT_COMMON_H_
#define LRD_FEDERATES_COMBAT_COMMON_H_

#include <chrono>
#include <cstdio>
#include <exception>
#include <map>
#include <string>

#include "federates/combat/scenario.h"
#include "lrd/federate.h"

namespace combat {

inline constexpr std::chrono::seconds kStep(1);

inline double KmPerStep(double speed_mps) { return speed_mps * lrd::ToSeconds(kStep) / 1000; }

inline Point PositionIn(const lrd::Message& message) {
  return {message.Get<double>("x"), message.Get<double>("y")};
}

// Whether site number `site` is run by this copy of the program.
inline bool IsMine(const lrd::Federate& federate, size_t site) {
  return static_cast<int>(site % federate.count()) == federate.index();
}

// Keeps `aircraft` up to date. The map is ordered, so that loops over it repeat from run to run.
inline void TrackAircraft(lrd::Federate& federate, std::map<lrd::ObjectId, Point>& aircraft) {
  federate.Subscribe(
      "Aircraft", [&](const lrd::Message& m) { aircraft[m.object] = PositionIn(m); },
      [&](const lrd::Message& m) { aircraft.erase(m.object); });
}

// Joins, reads the scenario and runs the model. Returns the program's exit status.
inline int Run(void (*model)(lrd::Federate&, const Scenario&)) try {
  lrd::Federate federate(kStep);
  model(federate, ReadScenario(federate.Parameter<std::string>("scenario")));
  federate.Resign();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

}  // namespace combat

#endif  // LRD_FEDERATES_COMBAT_COMMON_H_
