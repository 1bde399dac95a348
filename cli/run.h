// The commands that start a run, or watch one. Each returns its exit status.

#ifndef LRD_CLI_RUN_H_
#define LRD_CLI_RUN_H_

#include "absl/status/statusor.h"
#include "cli/flags.h"

namespace lrd::cli {

absl::StatusOr<int> RunFile(const Flags& flags);
absl::StatusOr<int> ReplayRecording(const Flags& flags);
absl::StatusOr<int> ServeMonitor(const Flags& flags);

}  // namespace lrd::cli

#endif  // LRD_CLI_RUN_H_
