#include "tests/sim/network.h"

#include <algorithm>

namespace lrd::sim {

using Kind = Fault::Kind;

Network::Network(const Scenario& scenario, Scheduler* scheduler, Random* random)
    : scenario_(scenario), scheduler_(*scheduler), random_(*random), began_(scheduler->now()) {}

bool Network::IsActive(const Fault& fault) const {
  const Duration since = scheduler_.now() - began_ - fault.at;
  return since >= Duration(0) && since < fault.length;
}

bool Network::IsCut(int from, int to) const {
  return std::ranges::any_of(scenario_.faults, [&](const Fault& fault) {
    if (fault.hosts[from] == fault.hosts[to] || !IsActive(fault)) return false;
    return fault.kind == Kind::kPartition ||
           fault.kind == (fault.hosts[to] ? Kind::kDeafen : Kind::kMute);
  });
}

bool Network::ReachesServices(int host) const {
  return std::ranges::none_of(scenario_.faults, [&](const Fault& fault) {
    return fault.kind == Kind::kPartition && fault.hosts[host] && IsActive(fault);
  });
}

bool Network::HearsMulticast(int host) const {
  const Weather& weather = scenario_.weather;
  return (weather.no_multicast >> host & 1) == 0 ||
         scheduler_.now() - began_ < weather.no_multicast_from;
}

void Network::Carry(int from, int to, std::string_view datagram,
                    const std::function<void(std::string)>& arrive) {
  const Weather& weather = scenario_.weather;
  if (weather.bursts) {
    Instant& end = burst_ends_[{from, to}];
    if (scheduler_.now() < end) return;
    if (random_.Percent(2)) end = scheduler_.now() + random_.UpTo(std::chrono::milliseconds(10));
  }
  if (IsCut(from, to) || random_.Percent(weather.loss_percent)) return;
  for (int copies = random_.Percent(weather.duplicate_percent) ? 2 : 1; copies > 0; --copies) {
    const Duration delay = random_.UpTo(weather.delay * (random_.Percent(1) ? 10 : 1));
    scheduler_.In(delay,
                  [arrive, copy = std::string(datagram)]() mutable { arrive(std::move(copy)); });
  }
}

}  // namespace lrd::sim
