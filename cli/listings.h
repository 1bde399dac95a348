#ifndef LRD_CLI_LISTINGS_H_
#define LRD_CLI_LISTINGS_H_

// lrd nodes, lrd models and lrd tasks.

#include <map>
#include <string>

#include "absl/status/status.h"
#include "cli/cluster.h"
#include "cli/json.h"
#include "proto/node.pb.h"

namespace lrd::cli {

// The model by which `lrd doctor` tests a node. Every node offers it, and no listing shows it.
inline constexpr char kProbeModel[] = "lrd.probe";

// For each model version of which the nodes offer different builds, a sentence that says so.
std::map<std::string, std::string> MixedBuilds(const v1::Nodes& nodes);

// An entry of `lrd nodes --json`, and one of `lrd tasks --json`.
Json NodeToJson(const v1::Node& node);
Json TaskToJson(const v1::Group& group);

absl::Status PrintNodes(rpc::Client& client, bool json);
absl::Status PrintModels(rpc::Client& client, bool json);
absl::Status PrintTasks(rpc::Client& client, bool json);

}  // namespace lrd::cli

#endif  // LRD_CLI_LISTINGS_H_
