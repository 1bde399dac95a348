#ifndef LRD_FEDERATES_SDK_SESSION_H_
#define LRD_FEDERATES_SDK_SESSION_H_

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "federates/sdk/driver.h"
#include "federates/sdk/schema.h"
#include "federates/sdk/timing.h"
#include "lrd/options.h"
#include "net/life_sign.h"
#include "proto/saved.pb.h"
#include "proto/task_group.pb.h"

namespace lrd::rpc {
class Client;
}

namespace lrd::sdk {

// A federate's dealings with the services. Its threads make the calls and feed the results to the
// engine, so that the model's thread only ever waits in the driver, where it can be timed out and
// cancelled, and so that a service that is away holds up nothing but what needs it.
//
// Unless noted, methods need the driver's lock.
class Session {
 public:
  // Takes a seat in the federation. Blocks for up to options.connect_timeout.
  static absl::StatusOr<std::unique_ptr<Session>> Connect(const Options& options);
  ~Session();

  // These need no lock.
  const v1::Assignment& assignment() const { return assignment_; }
  Driver& driver() { return *driver_; }
  // Null if the run has no object model.
  const Schema* schema() const { return schema_.get(); }
  // What this federate goes on from, if anything. The engine has taken its part.
  std::optional<v1::SavedFederate>& saved() { return saved_; }

  // Before Join().
  absl::Status SetStep(StepSize step);
  // Declares, joins, and starts the engine at the time that it is admitted to.
  void Join();
  // Tells DataDistribution of a change after the join.
  void Redeclare();
  // Has everyone slip after an overrun.
  void Slip();
  void Reach(const std::string& label, uint32_t count);
  bool HasPassed(const std::string& label, uint32_t count) const;
  // Hands in a round of saving, with the federate's state unless it failed.
  void ReportSave(v1::SaveReport report, v1::SavedFederate state);
  // Counts a message that was sent with best effort, and had no room.
  void CountDrop() { ++dropped_; }
  // Hands in the outcome, and leaves the registry.
  void Leave(v1::Outcome outcome);
  bool has_left() const { return left_; }
  // Tells the registry that this federate has failed, if that can be done quickly. Takes the lock.
  void Abandon(const std::string& reason);

  // Whether the run is over for a federate that only follows it.
  bool RegulatorsHaveGone() const;
  // For the reports of a federate that follows the run without advancing.
  void set_followed_to(Duration time) { followed_to_ = time; }
  // Set while the model waits for its peers to acknowledge.
  void set_draining(bool draining) { draining_ = draining; }
  core::Wait Explain() const;

 private:
  using Job = std::function<absl::Status()>;
  static constexpr Duration kQuickCall = std::chrono::seconds(1);

  Session();

  absl::Status FetchFiles(Duration timeout);
  void Post(Job job);
  // These run on the session's own threads, and take the lock themselves.
  void RunJobs();
  absl::Status JoinRegistry();
  absl::Status Begin();
  absl::Status Admit();
  void WatchViews();
  void WatchPace() { Fail(timing_->Follow()); }
  void SendHeartbeats();
  void SendReports();
  void FindMissingRoster();
  absl::Status UploadPart(const v1::SavedFederate& state, v1::SaveReport& report);
  void Fail(const absl::Status& status);
  // Makes a call, for as long as it takes, and notes meanwhile what it is for.
  template <typename Method, typename Request>
  auto Call(Method method, Request request, const char* purpose, Instant deadline = kNever);

  // These need the lock.
  void InstallView();
  // Adds the faults of the paths to the view's members, or else to those who have just left it.
  void DescribePaths(bool of_members, v1::MemberReport& report) const;
  v1::MemberReport MakeReport() const;

  std::unique_ptr<rpc::Client> client_;
  v1::Assignment assignment_;
  std::unique_ptr<Schema> schema_;
  std::optional<v1::SavedFederate> saved_;
  StepSize step_;
  Duration warn_after_{};

  std::unique_ptr<Driver> driver_;
  std::optional<net::LifeSign> life_sign_;
  std::optional<Timing> timing_;

  core::Engine::Ticket ticket_;
  v1::View view_;
  v1::MemberReport paths_of_leavers_;  // The engine forgets them.

  Duration followed_to_{0};
  uint64_t dropped_ = 0;
  bool join_requested_ = false;
  bool redeclare_ = false;
  bool draining_ = false;
  bool seen_regulator_ = false;
  bool leaving_ = false;
  bool left_ = false;
  bool stopping_ = false;
  core::Wait call_;  // What the job in progress is waiting for.
  std::string sync_label_;
  uint32_t sync_count_ = 0;
  std::vector<std::string> missing_roster_;

  std::deque<Job> jobs_;
  std::condition_variable job_posted_;
  std::vector<std::jthread> followers_;  // Started by the worker.
  std::jthread worker_;
};

}  // namespace lrd::sdk

#endif  // LRD_FEDERATES_SDK_SESSION_H_
