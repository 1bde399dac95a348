// Judges the traders: regions by brute force, and ownership by the times of its changes.

#ifndef LRD_TESTS_SIM_TRADE_CHECKERS_H_
#define LRD_TESTS_SIM_TRADE_CHECKERS_H_

#include <string>
#include <vector>

#include "tests/sim/record.h"

namespace lrd::sim {

std::vector<std::string> CheckTrade(const Scenario& scenario, const Record& record);

}  // namespace lrd::sim

#endif  // LRD_TESTS_SIM_TRADE_CHECKERS_H_
