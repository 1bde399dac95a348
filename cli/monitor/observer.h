#ifndef LRD_CLI_MONITOR_OBSERVER_H_
#define LRD_CLI_MONITOR_OBSERVER_H_

#include <cstdint>
#include <mutex>
#include <set>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"
#include "cli/monitor/scene.h"
#include "lrd/federate.h"

namespace lrd::monitor {

// Keeps the scene of a live run. It is a federate that only observes, and is not constrained, so it
// shows what has been sent even when the run is stuck. Thread-safe.
class Observer {
 public:
  struct Progress {
    bool started = false;
    bool done = false;  // It has left, and the scene is final.
    Time time{0};       // How far the run has come.
    uint64_t gaps = 0;  // How often it fell so far behind that it missed something.
    std::string trouble;
  };

  // Joins on a thread of its own. Of `options`, only the name and where to join count.
  explicit Observer(Options options);

  // Subscribes to those that are new to it.
  void Want(const std::vector<std::string>& classes);

  // What the members' reports say: the run has come at least to `reached`, and may be stuck.
  void OnReports(Time reached, bool stuck);

  void Look(absl::FunctionRef<void(const Scene&)> look) const;
  Progress progress() const;

 private:
  void Run(const std::stop_token& stop, Options options);
  // These throw what the SDK throws.
  void AwaitStart(const std::stop_token& stop, Federate& federate);
  void Follow(const std::stop_token& stop, Federate& federate);
  void Subscribe(Federate& federate);

  mutable std::mutex mutex_;
  Scene scene_;
  Progress progress_;
  Time newest_{0};  // Of the timestamped messages.
  bool stuck_ = false;
  std::set<std::string> wanted_;
  std::vector<std::string> unsubscribed_;
  std::jthread thread_;
};

}  // namespace lrd::monitor

#endif  // LRD_CLI_MONITOR_OBSERVER_H_
