// The YAML file that describes a run. docs/federation-file.md lists its keys.

#ifndef LRD_CLI_FEDERATION_FILE_H_
#define LRD_CLI_FEDERATION_FILE_H_

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/supervisor.h"
#include "proto/task_group.pb.h"

namespace lrd::cli {

struct Plan {
  v1::Task task;
  // By name, for the federates that have a `run`.
  std::map<std::string, Command> commands;
};

// The federates named in `external` are left for the user to start.
absl::StatusOr<Plan> ReadFederationFile(const std::string& path,
                                        const std::vector<std::string>& external = {});

// The words for v1::Transport, in its order.
std::vector<std::string> TransportNames();

}  // namespace lrd::cli

#endif  // LRD_CLI_FEDERATION_FILE_H_
