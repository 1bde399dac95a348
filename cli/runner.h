#ifndef LRD_CLI_RUNNER_H_
#define LRD_CLI_RUNNER_H_

#include <chrono>
#include <cstdio>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/cluster.h"
#include "cli/federation_file.h"
#include "net/signals.h"
#include "net/time.h"
#include "proto/data.pb.h"
#include "proto/task_group.pb.h"
#include "proto/time.pb.h"

namespace lrd::cli {

struct RunOptions {
  std::FILE* output = stdout;  // For what the federates print.
  std::FILE* notes = stderr;
  bool quiet = false;      // Shows no progress.
  std::string checkpoint;  // The file for its checkpoints, if any.
  // Each is called once the task has its id, and before any federate is started.
  std::vector<std::function<absl::Status(const std::string& federation)>> on_announced;
};

struct RunRecord {
  v1::Group group;
  v1::TimeStatus time;  // The last reports, for federates that handed in none.
  v1::Declarations declarations;
  v1::Nodes nodes;                     // If it has models.
  std::optional<Duration> checkpoint;  // The time of the one in that file.
  std::optional<uint64_t> recorded;    // How many events, if it was recorded.
  double seconds = 0;
  int signal = 0;  // The one that stopped the run, if any.
};

// Ends the run early: for a fault if `failed`, and otherwise at a user's wish.
absl::Status StopGroup(rpc::Client& client, const std::string& id, const std::string& reason,
                       bool failed, Duration timeout = std::chrono::seconds(1));

// Hands in the task and its files.
absl::StatusOr<v1::Group> Announce(const Plan& plan, rpc::Client& client);

// Announces the task, starts its federates and follows it to its end. An error means that it could
// not be announced; a run that failed says so in its group. Several may run at once.
absl::StatusOr<RunRecord> RunFederation(const Plan& plan, const Cluster& cluster,
                                        net::Signals& signals, const RunOptions& options);

// Only follows it, and leaves it running when a signal comes.
absl::StatusOr<RunRecord> FollowFederation(const std::string& name, const Whereabouts& where,
                                           net::Signals& signals, const RunOptions& options);

}  // namespace lrd::cli

#endif  // LRD_CLI_RUNNER_H_
