#ifndef LRD_CLI_EXPERIMENT_EXPERIMENT_H_
#define LRD_CLI_EXPERIMENT_EXPERIMENT_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/cluster.h"
#include "cli/federation_file.h"

namespace lrd::cli {

struct ExperimentOptions {
  std::string seeds;  // By default, the plan's one.
  std::vector<std::string> sweeps;
  std::string folder;  // By default, NAME-results.
  int jobs = 0;        // How many runs at once. By default, what the cores or the nodes can take.
  bool retry = false;  // Runs again those that were not clean.
};

// Makes the runs that the folder lacks, and prints the summary. Returns the command's exit status.
absl::StatusOr<int> RunExperiment(Plan plan, const ExperimentOptions& options,
                                  const Whereabouts& where, bool json);

}  // namespace lrd::cli

#endif  // LRD_CLI_EXPERIMENT_EXPERIMENT_H_
