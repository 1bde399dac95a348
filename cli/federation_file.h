// The YAML file that describes a run. docs/federation-file.md lists its keys.

#ifndef LRD_CLI_FEDERATION_FILE_H_
#define LRD_CLI_FEDERATION_FILE_H_

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/task_group.pb.h"
#include "services/input_files.h"
#include "services/node/command.h"

namespace lrd::cli {

inline constexpr int kMaxFederates = 1024;

struct Plan {
  v1::Task task;
  // By name, for the federates that have a `run`.
  std::map<std::string, services::Command> commands;
  std::map<std::string, std::string> entries;  // The name in the file of each federate's entry.
  std::filesystem::path folder;                // Of the file.
  std::set<std::string> files;                 // As listed there.
  bool has_placement = false;
  // The pieces of the object model, and of a checkpoint to go on from.
  std::shared_ptr<rpc::Chunks> attachments = std::make_shared<rpc::Chunks>();
  // Set by GatherInputs().
  std::shared_ptr<const services::Inputs> inputs;

  bool HasModels() const;
};

// The federates named in `external` are left for the user to start.
absl::StatusOr<Plan> ReadFederationFile(const std::string& path,
                                        const std::vector<std::string>& external = {});

// `target` is a parameter that some federates have; or FEDERATE.PARAMETER, where the first is the
// name of a federate or of its entry.
// Returns each place that it has set, in the second form.
absl::StatusOr<std::vector<std::string>> SetParameter(Plan& plan, const std::string& target,
                                                      const std::string& value);

// Reads the listed files, and those in the plan's folder that a model's parameter or one of `words`
// names.
absl::Status GatherInputs(Plan& plan, std::vector<std::string> words = {});

// The words for v1::Transport, in its order.
std::vector<std::string> TransportNames();
v1::Transport TransportOf(const std::string& name);

}  // namespace lrd::cli

#endif  // LRD_CLI_FEDERATION_FILE_H_
