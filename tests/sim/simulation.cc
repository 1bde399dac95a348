#include "tests/sim/simulation.h"

#include <algorithm>
#include <list>

#include "tests/sim/process.h"

namespace lrd::sim {
namespace {

using Kind = Fault::Kind;

// Far longer than all of a scenario's faults and timeouts together.
constexpr Duration kPatience = 60 * kSilenceTimeout;
constexpr Duration kLauncherTick = std::chrono::milliseconds(2);

// Starts processes as `lrd run` does, and inflicts the faults on them.
class Simulation {
 public:
  Simulation(const Scenario& scenario, const Checkpoint& restored)
      : world_(scenario, restored), began_(scheduler().now()), launched_(scenario.roles.size()) {}

  Record Run() {
    for (const Fault& fault : world_.scenario.faults)
      scheduler().In(fault.at, [this, &fault] { Inflict(fault); });
    Tick();
    while (!over_) scheduler().RunNext();
    for (Process& process : processes_) process.Finish();
    Record& record = world_.record;

    record.group = group();
    record.wall_time = scheduler().now() - began_;
    for (Life& life : record.lives) {
      const auto eviction = world_.control.evictions().find(life.member);
      if (eviction != world_.control.evictions().end()) life.evicted = eviction->second;
    }
    return std::move(record);
  }

 private:
  Scheduler& scheduler() { return world_.scheduler; }
  const v1::Group& group() { return world_.control.task_group().group(); }

  void Tick() {
    const Duration elapsed = scheduler().now() - began_;
    const bool ended = world_.control.task_group().ended();
    for (int host = 0; host < std::ssize(launched_) && !ended; ++host) {
      const uint32_t incarnation = group().seats(host).incarnation();
      if (elapsed < world_.scenario.roles[host].launch || launched_[host] == incarnation) continue;
      launched_[host] = incarnation;
      if (Process* old = Running(host)) old->Exit("it was replaced");
      processes_.emplace_back(&world_, host, incarnation);
    }
    for (Process& process : processes_) process.CheckExplanation();
    // One that is paused past the end of the run may yet do wrong when it wakes.
    over_ = (ended && std::ranges::none_of(processes_, &Process::paused)) ||
            !world_.record.complaints.empty();
    if (!over_ && elapsed > kPatience) ReportHang();
    scheduler().In(kLauncherTick + elapsed / 50, [this] { Tick(); });
  }

  void ReportHang() {
    over_ = true;
    std::string report = "the run hangs";
    for (const Process& process : processes_) {
      if (process.alive()) report += "; " + process.Describe();
    }
    // Only a peer's word can evict a silent host. With no peer left, `lrd run` names it and waits.
    const auto takes_part = [&](const Process& p) {
      return p.alive() && !world_.scenario.roles[p.host()].observer;
    };
    if (std::ranges::any_of(processes_, takes_part) ||
        std::ranges::count(world_.scenario.faults, Kind::kPowerCut, &Fault::kind) == 0) {
      world_.record.complaints.push_back(report);
    }
  }

  Process* Running(int host) {
    const auto found = std::ranges::find_if(
        processes_, [&](const Process& p) { return p.alive() && p.host() == host; });
    return found == processes_.end() ? nullptr : &*found;
  }

  bool HasSuspension(int host) const {
    return std::ranges::any_of(world_.scenario.faults, [&](const Fault& fault) {
      return fault.kind == Kind::kSuspend && fault.target == host;
    });
  }

  void ChangePace(const Fault& fault) {
    ControlPlane& control = world_.control;
    v1::SetPaceRequest request;
    request.set_task_rate(world_.scenario.rate);
    if (fault.kind == Kind::kRate) {
      request.set_rate(fault.target * world_.scenario.rate);
      return control.SetPace(request, [] {});
    }
    request.set_paused(true);
    control.SetPace(request, [this, &control, &fault, request]() mutable {
      request.set_paused(false);
      scheduler().In(fault.length, [&control, request] { control.SetPace(request, [] {}); });
    });
  }

  void Inflict(const Fault& fault) {
    if (fault.kind == Kind::kServiceRestart) {
      return world_.control.Restart(static_cast<ControlPlane::Service>(fault.target), fault.length);
    }
    if (fault.kind == Kind::kPause || fault.kind == Kind::kRate) return ChangePace(fault);
    if (fault.kind == Kind::kSave) {
      v1::SaveRequest request;
      request.set_at_ns(fault.target);
      return world_.control.Call({}, ControlPlane::kRegistry, [this, request] {
        world_.control.registry().RequestSave(request);
        return absl::OkStatus();
      });
    }
    Process* process = Running(fault.target);
    if (process == nullptr) return;
    if (fault.kind == Kind::kKill) process->Exit("it was killed");
    // Its launcher would go on saying that it is suspended, and the others would wait for it.
    if (fault.kind == Kind::kPowerCut && !HasSuspension(fault.target))
      process->Exit("", /*unseen=*/true);
    if (fault.kind == Kind::kSuspend || fault.kind == Kind::kFreeze) {
      process->Pause(fault.length, /*unseen=*/fault.kind == Kind::kFreeze);
    }
  }

  World world_;
  const Instant began_;
  std::vector<uint32_t> launched_;  // The last incarnation on each host.
  std::list<Process> processes_;
  bool over_ = false;
};

}  // namespace

Record Simulate(const Scenario& scenario, const Checkpoint& restored) {
  return Simulation(scenario, restored).Run();
}

}  // namespace lrd::sim
