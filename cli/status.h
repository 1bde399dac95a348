#ifndef LRD_CLI_STATUS_H_
#define LRD_CLI_STATUS_H_

#include "absl/status/status.h"
#include "cli/cluster.h"

namespace lrd::cli {

// `lrd status`: prints the federations that are under way .
absl::Status PrintStatus(rpc::Client& client, bool json);

}  // namespace lrd::cli

#endif  // LRD_CLI_STATUS_H_
