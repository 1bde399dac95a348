#ifndef LRD_CLI_STATUS_H_
#define LRD_CLI_STATUS_H_

#include <string>

#include "absl/status/status.h"

namespace lrd::cli {

// `lrd status`: prints the federations that are under way at `services`.
absl::Status PrintStatus(const std::string& services, bool json);

}  // namespace lrd::cli

#endif  // LRD_CLI_STATUS_H_
