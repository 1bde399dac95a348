// A checkpoint on disk: the line "LRD checkpoint VERSION", a Digest of the rest, and a
// v1::StoredCheckpoint.

#ifndef LRD_CLI_CHECKPOINT_FILE_H_
#define LRD_CLI_CHECKPOINT_FILE_H_

#include <string>

#include "absl/status/statusor.h"
#include "cli/federation_file.h"
#include "proto/stored.pb.h"

namespace lrd::cli {

inline constexpr int kCheckpointVersion = 1;

// Fails unless a checkpoint can be put there, with nothing lost but an earlier checkpoint.
absl::Status CheckCheckpointPath(const std::string& path);
// A crash leaves the file whole, old or new.
absl::Status WriteCheckpoint(const std::string& path, const v1::StoredCheckpoint& checkpoint);
absl::StatusOr<v1::StoredCheckpoint> ReadCheckpoint(const std::string& path);

// Has the plan go on from the checkpoint in that file, with its seed.
absl::Status Restore(const std::string& path, Plan& plan);

}  // namespace lrd::cli

#endif  // LRD_CLI_CHECKPOINT_FILE_H_
