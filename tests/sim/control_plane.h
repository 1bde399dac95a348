#ifndef LRD_TESTS_SIM_CONTROL_PLANE_H_
#define LRD_TESTS_SIM_CONTROL_PLANE_H_

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "services/data/router.h"
#include "services/registry/federation.h"
#include "services/task_group/task_group.h"
#include "services/time/timeline.h"
#include "tests/sim/network.h"

namespace lrd::sim {

// The four services' own logic, behind calls that are delayed, lost and repeated.
class ControlPlane {
 public:
  enum Service { kRegistry, kTaskGroups, kTime, kData };
  // The host of the services and the launcher, which no partition separates.
  static constexpr int kHome = -1;

  // Who makes a call. `run` runs a task in its process, if and when that can.
  struct Caller {
    int host = kHome;
    std::function<void(Scheduler::Task)> run = [](const Scheduler::Task& task) { task(); };
  };

  ControlPlane(const Scenario& scenario, Scheduler* scheduler, Random* random,
               const Network* network);

  // Runs `handle` at the service, and then `reply` at the caller. Tries until `deadline`, also
  // while `handle` says UNAVAILABLE, so `handle` may run more than once.
  void Call(
      const Caller& caller, Service service, const std::function<absl::Status()>& handle,
      const std::function<void(const absl::Status&)>& reply = [](const absl::Status&) {},
      Instant deadline = kNever);
  // Passes on some of the registry's views, and in the end the newest.
  void Watch(const Caller& caller, std::function<void(const v1::View&)> on_view);

  // Does what `lrd pause`, `lrd resume` and `lrd rate` do.
  void SetPace(const v1::SetPaceRequest& request, const Scheduler::Task& then);

  // The service comes back with only what it had stored.
  void Restart(Service service, Duration downtime);

  services::Federation& registry() { return *registry_; }
  services::TaskGroup& task_group() { return *task_group_; }
  services::Timeline& timeline() { return timeline_; }
  services::Router& router() { return router_; }
  // When each member that was lost was evicted.
  const std::map<uint32_t, Instant>& evictions() const { return evictions_; }

 private:
  struct Watcher {
    Caller caller;
    std::function<void(const v1::View&)> on_view;
    uint64_t sent = 0;
    uint64_t seen = 0;
  };

  bool IsUp(Service service) const { return scheduler_.now() >= down_until_[service]; }
  bool Reaches(int host, Service service) const {
    return IsUp(service) && (host == kHome || network_.ReachesServices(host));
  }
  Duration Delay();
  void Tick();
  void PublishViews();
  void Reconcile();

  const Scenario& scenario_;
  Scheduler& scheduler_;
  Random& random_;
  const Network& network_;

  std::optional<services::Federation> registry_;
  std::optional<services::TaskGroup> task_group_;
  services::Timeline timeline_;
  services::Router router_;
  std::array<Instant, 4> down_until_{};
  bool ordering_ = false;         // The task group is calling the registry.
  std::deque<Watcher> watchers_;  // The task group's is the first.
  std::map<uint32_t, Instant> evictions_;
};

}  // namespace lrd::sim

#endif  // LRD_TESTS_SIM_CONTROL_PLANE_H_
