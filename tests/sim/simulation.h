// The seeded simulator: a whole federation, services and all, in one thread on a modelled network.

#ifndef LRD_TESTS_SIM_SIMULATION_H_
#define LRD_TESTS_SIM_SIMULATION_H_

#include <string>
#include <vector>

#include "tests/sim/record.h"
#include "tests/sim/scenario.h"

namespace lrd::sim {

// The same scenario always gives the same record, which points into it.
// The roles that have a part in `restored` go on from it.
Record Simulate(const Scenario& scenario, const Checkpoint& restored = {});

}  // namespace lrd::sim

#endif  // LRD_TESTS_SIM_SIMULATION_H_
