#ifndef LRD_CLI_MONITOR_LIVE_H_
#define LRD_CLI_MONITOR_LIVE_H_

#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "cli/cluster.h"
#include "cli/monitor/live_run.h"
#include "cli/monitor/source.h"

namespace lrd::monitor {

// The nodes and task groups of some services. It joins a run when a page first looks at it, and
// leaves when none has for a while.
class Live final : public Source {
 public:
  // Follows `federation` from now on, whether or not a page looks, and fails if there is none such.
  // If that is empty, it waits for the services, and pages get whichever run is under way.
  static absl::StatusOr<std::unique_ptr<Live>> Start(const cli::Whereabouts& where,
                                                     const std::string& federation);
  ~Live() override;

  // With `tasks` and `nodes`, as their listings give them.
  cli::Json Describe(const Focus& focus) override;
  void Look(const Focus& focus, absl::FunctionRef<void(const Scene&)> look) override;
  absl::Status ChangePace(const Focus& focus, const PaceChange& change) override;

 private:
  struct Followed {
    std::shared_ptr<LiveRun> run;
    Instant wanted;
  };

  explicit Live(cli::Whereabouts where);

  void Poll(const std::stop_token& stop);
  absl::Status Connect();
  absl::Status List();
  void LeaveUnwanted();
  // Null if there is no such run.
  std::shared_ptr<LiveRun> RunOf(const Focus& focus);
  // These need the lock.
  void Choose();
  absl::Status Follow(const v1::Group& group);

  const cli::Whereabouts where_;

  std::mutex mutex_;
  std::unique_ptr<rpc::Client> client_;  // Null until the services have been found.
  std::string trouble_;
  v1::Groups groups_;
  v1::Nodes nodes_;
  std::string chosen_;  // The id of the run for a page that names none.
  bool pinned_ = false;
  std::map<std::string, Followed> followed_;

  std::jthread poller_;
};

}  // namespace lrd::monitor

#endif  // LRD_CLI_MONITOR_LIVE_H_
