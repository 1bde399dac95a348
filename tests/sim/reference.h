#ifndef LRD_TESTS_SIM_REFERENCE_H_
#define LRD_TESTS_SIM_REFERENCE_H_

#include <map>
#include <string>
#include <vector>

#include "tests/sim/model.h"
#include "tests/sim/scenario.h"

namespace lrd::sim {

// By name, for each constrained federate but the observers: its timestamped events and its grants.
using Traces = std::map<std::string, std::vector<Event>>;

// Runs the scenario's models one at a time from plain event queues, with no protocol at all. It
// knows nothing of late joins, losses or changes of subscription.
Traces RunSequentially(const Scenario& scenario);

}  // namespace lrd::sim

#endif  // LRD_TESTS_SIM_REFERENCE_H_
