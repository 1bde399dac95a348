#ifndef LRD_CLI_PACE_H_
#define LRD_CLI_PACE_H_

#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "cli/cluster.h"
#include "proto/time.pb.h"

namespace lrd::cli {

// `lrd pause`, `lrd resume` and `lrd rate`: changes the pace, waits until the members have agreed,
// and says from when it holds. `federation` is an id or a name, or empty if just one is running.
absl::Status ChangePace(rpc::Client& client, const std::string& federation,
                        v1::SetPaceRequest request, bool json);

// Only begins the change. The pace is `changing` until the members have agreed.
absl::StatusOr<v1::Pace> RequestPace(rpc::Client& client, const v1::Group& group,
                                     v1::SetPaceRequest request);

// "paused at 12s", or "at rate 2".
std::string DescribePace(const v1::Pace& pace);

}  // namespace lrd::cli

#endif  // LRD_CLI_PACE_H_
