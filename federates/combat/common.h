// What the combat case's federates share. air_defence.xml describes the classes.
//
//   attackers    --Aircraft-->    radar, battery, umpire
//   radar        --Plot-->        command post
//   command post --Assignment-->  battery
//   battery      --Missile-->     umpire, which takes over those that lose their target
//   battery      --Intercept-->   umpire
//   umpire       --Verdict-->     attackers, command post
//   attackers    --Strike-->      umpire

#ifndef LRD_FEDERATES_COMBAT_COMMON_H_
#define LRD_FEDERATES_COMBAT_COMMON_H_

#include <cstdio>
#include <exception>
#include <map>
#include <string>

#include "federates/combat/models.h"
#include "federates/combat/state.h"
#include "lrd/federate.h"

namespace combat {

inline Point PositionIn(const lrd::Message& message) {
  return {message.Get<double>("x"), message.Get<double>("y")};
}

inline Shot ShotIn(const lrd::Message& message, const char* hit) {
  return {message.Get<int>("battery"), message.Get<int>("target"), message.Get<bool>("fired"),
          message.Get<bool>(hit)};
}

// Keeps the positions of the aircraft that a subscription is given.
struct Sky {
  void operator()(const lrd::Message& m) {
    if (m.kind == lrd::Message::Kind::kDiscover) numbers[m.object] = m.Get<int>("number");
    if (m.kind < lrd::Message::Kind::kRemove) {
      positions[numbers.at(m.object)] = PositionIn(m);
    } else {
      positions.erase(numbers.extract(m.object).mapped());
    }
  }

  std::map<lrd::ObjectId, int> numbers;
  Positions positions;
};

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
