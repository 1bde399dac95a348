// What the combat case's HLA federates share. Each mirrors the LRD federate of its name.
//
//   PROGRAM ADDRESS FOM SCENARIO SEED UNTIL NAME INDEX COUNT [ROSTER...]

#ifndef LRD_FEDERATES_COMBAT_HLA_COMMON_H_
#define LRD_FEDERATES_COMBAT_HLA_COMMON_H_

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "federates/combat/hla/federate.h"
#include "federates/combat/models.h"
#include "net/crypto.h"

namespace combat::hla {

struct Role {
  Scenario scenario;
  Copy copy;
  uint64_t seed = 0;
};

inline Point PositionIn(const Message& m) { return {m.Get<double>("x"), m.Get<double>("y")}; }

inline Shot ShotIn(const Message& m, const char* hit) {
  return {m.Get<int>("battery"), m.Get<int>("target"), m.Get<bool>("fired"), m.Get<bool>(hit)};
}

// Keeps the positions of the aircraft. Only the first reflection of each has its number.
struct Sky {
  void operator()(const Message& m) {
    if (m.Has("number")) numbers[m.object] = m.Get<int>("number");
    if (m.Has("x")) {
      positions[numbers.at(m.object)] = PositionIn(m);
    } else if (const auto known = numbers.extract(m.object)) {
      positions.erase(known.mapped());
    }
  }

  std::map<Object, int> numbers;
  Positions positions;
};

inline void Report(const Federate& federate, const std::string& name, int value) {
  std::printf("%s: %s = %d\n", federate.name().c_str(), name.c_str(), value);
}

// Reads the scenario, joins and runs the model. Returns the program's exit status.
inline int Run(int argc, char** argv, void (*model)(Federate&, const Role&)) try {
  if (argc < 9) throw std::runtime_error("too few arguments: see run.sh");
  // The seed is made as LRD makes it, so that the dice are the same.
  const Role role{ReadScenario(argv[3]),
                  {std::stoi(argv[7]), std::stoi(argv[8])},
                  lrd::net::Hash64({argv[4], argv[6]})};
  Federate federate({.address = argv[1],
                     .fom = argv[2],
                     .name = argv[6],
                     .until = std::stoll(argv[5]),
                     .roster = {argv + 9, argv + argc},
                     .sorted = std::getenv("UNSORTED") == nullptr});
  model(federate, role);
  federate.Resign();
  return 0;
} catch (const rti::Exception& error) {
  std::fprintf(stderr, "%s: %s: %ls\n", argv[6], typeid(error).name(), error.what().c_str());
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

}  // namespace combat::hla

#endif  // LRD_FEDERATES_COMBAT_HLA_COMMON_H_
