#ifndef LRD_CLI_RECORDINGS_RECORDED_RUN_H_
#define LRD_CLI_RECORDINGS_RECORDED_RUN_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "cli/runner.h"

namespace lrd::cli {

struct RecordOptions {
  std::string path;  // Empty for no recording.
  bool overwrite = false;
};

// A path for a recording that is not kept. It lasts as long as the pointer.
absl::StatusOr<std::shared_ptr<const std::string>> ScratchRecording();

// As RunFederation(). A recording that could not be written whole makes the run a failure.
absl::StatusOr<RunRecord> RunRecorded(Plan plan, const Cluster& cluster, net::Signals& signals,
                                      RunOptions options, const RecordOptions& record);

}  // namespace lrd::cli

#endif  // LRD_CLI_RECORDINGS_RECORDED_RUN_H_
