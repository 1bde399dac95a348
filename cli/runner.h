#ifndef LRD_CLI_RUNNER_H_
#define LRD_CLI_RUNNER_H_

#include <cstdio>
#include <string>

#include "absl/status/statusor.h"
#include "cli/federation_file.h"
#include "proto/data.pb.h"
#include "proto/task_group.pb.h"
#include "proto/time.pb.h"

namespace lrd::cli {

struct RunOptions {
  std::string services;  // If empty, the services run in this process.
  std::string interface;
  std::FILE* output = stdout;  // For what the federates print.
  bool quiet = false;          // Shows no progress.
};

struct RunRecord {
  v1::Group group;
  v1::TimeStatus time;  // The last reports, for federates that handed in none.
  v1::Declarations declarations;
  double seconds = 0;
  int signal = 0;  // The one that stopped the run, if any.
};

// Announces the task, starts its federates and follows it to its end. An error means that it could
// not be announced; a run that failed says so in its group. Call it before starting any thread.
absl::StatusOr<RunRecord> RunFederation(const Plan& plan, const RunOptions& options);

}  // namespace lrd::cli

#endif  // LRD_CLI_RUNNER_H_
