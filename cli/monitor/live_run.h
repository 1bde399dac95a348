#ifndef LRD_CLI_MONITOR_LIVE_RUN_H_
#define LRD_CLI_MONITOR_LIVE_RUN_H_

#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "cli/json.h"
#include "cli/monitor/observer.h"
#include "cli/monitor/source.h"
#include "cli/monitor/traffic.h"
#include "proto/task_group.pb.h"

namespace lrd::rpc {
class Client;
}

namespace lrd::monitor {

// Follows one task group, through the services and as an observer, and keeps the last that it has
// heard. Thread-safe.
class LiveRun {
 public:
  // `joining` has the observer's name and interface.
  LiveRun(std::unique_ptr<rpc::Client> client, v1::Group group, Options joining);
  ~LiveRun();

  // What `lrd status --json` gives, without the monitors, and with rates, their history and the
  // observer's progress.
  cli::Json Describe() const;
  void Look(absl::FunctionRef<void(const Scene&)> look) const;
  absl::Status ChangePace(const PaceChange& change);

  // Also if the services no longer know of it.
  bool HasEnded() const;

 private:
  void FollowGroup();
  void Poll();
  void PollTimes();
  void PollClasses();
  void TellObserver();
  std::shared_ptr<const Observer> observer() const;
  // These need the lock.
  int64_t TimeOfRun(const Observer::Progress& seen) const;
  bool IsStuck() const;
  std::vector<std::string> Warnings(const Observer::Progress& seen) const;

  const std::unique_ptr<rpc::Client> client_;
  const std::string id_;
  const Options joining_;

  mutable std::mutex mutex_;
  v1::Group group_;
  bool forgotten_ = false;
  v1::TimeStatus times_;
  Instant advanced_;  // When a report last showed the time to have moved.
  Traffic traffic_;
  std::string trouble_;
  Instant joined_ = kNever;             // Since when the observer could have started.
  std::shared_ptr<Observer> observer_;  // Null until a federate has joined.

  std::jthread follower_;
  std::jthread poller_;
};

}  // namespace lrd::monitor

#endif  // LRD_CLI_MONITOR_LIVE_RUN_H_
