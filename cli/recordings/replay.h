#ifndef LRD_CLI_RECORDINGS_REPLAY_H_
#define LRD_CLI_RECORDINGS_REPLAY_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/federation_file.h"
#include "cli/recordings/events.h"
#include "cli/runner.h"

namespace lrd::cli {

struct ReplayOptions {
  // Says what the live federates run. A recording never does, since it may come from anyone.
  std::string federation_file;
  // Either the federates that run for real, or those that do not.
  std::vector<std::string> live;
  std::vector<std::string> stand_ins;
  std::vector<std::string> external;  // Live ones that the user starts.
};

struct Replay {
  Plan plan;  // The recorded run, with stand-ins.
  Names live;
};

absl::StatusOr<Replay> PlanReplay(const recorder::Recording& recording,
                                  const ReplayOptions& options);

// Prints the summary, and whether the live federates did in `again` what they had done. Returns the
// command's exit status.
absl::StatusOr<int> JudgeReplay(recorder::Recording& recording, const std::string& again,
                                const Names& live, const RunRecord& run, bool json,
                                const RunOptions& to);

// The main function of a stand-in's process.
int RunStandIn(const std::string& path);

}  // namespace lrd::cli

#endif  // LRD_CLI_RECORDINGS_REPLAY_H_
