#ifndef LRD_TESTS_SIM_CHECKERS_H_
#define LRD_TESTS_SIM_CHECKERS_H_

#include <string>
#include <vector>

#include "tests/sim/record.h"
#include "tests/sim/scenario.h"

namespace lrd::sim {

// How the run broke the guarantees in docs/guarantees.md; empty if it did not. It judges only by
// what the models did and were told, and may run the scenario's models again to compare.
std::vector<std::string> Check(const Scenario& scenario, const Record& record);

}  // namespace lrd::sim

#endif  // LRD_TESTS_SIM_CHECKERS_H_
