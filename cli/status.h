#ifndef LRD_CLI_STATUS_H_
#define LRD_CLI_STATUS_H_

#include "absl/status/status.h"
#include "cli/cluster.h"
#include "cli/json.h"

namespace lrd::cli {

// `lrd status`: prints the federations that are under way.
absl::Status PrintStatus(rpc::Client& client, bool json);

// One federation, as `lrd status --json` gives it. Its federates are in the order of the seats.
Json StatusToJson(const v1::Group& group, const v1::TimeStatus& status);

}  // namespace lrd::cli

#endif  // LRD_CLI_STATUS_H_
