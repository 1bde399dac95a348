#ifndef LRD_TESTS_SIM_NETWORK_H_
#define LRD_TESTS_SIM_NETWORK_H_

#include <bitset>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tests/sim/random.h"
#include "tests/sim/scenario.h"
#include "tests/sim/scheduler.h"

namespace lrd::sim {

// Carries datagrams between hosts, through the scenario's weather and partitions.
class Network {
 public:
  Network(const Scenario& scenario, Scheduler* scheduler, Random* random);

  // Calls `arrive` later: as a rule once, but perhaps twice or never.
  void Carry(int from, int to, std::string_view datagram,
             const std::function<void(std::string)>& arrive);
  bool ReachesServices(int host) const;
  bool HearsMulticast(int host) const;

 private:
  bool IsActive(const Fault& fault) const;
  bool IsCut(int from, int to) const;

  const Scenario& scenario_;
  Scheduler& scheduler_;
  Random& random_;
  const Instant began_;
  std::map<std::pair<int, int>, Instant> burst_ends_;
};

}  // namespace lrd::sim

#endif  // LRD_TESTS_SIM_NETWORK_H_
