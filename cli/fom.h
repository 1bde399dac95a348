#ifndef LRD_CLI_FOM_H_
#define LRD_CLI_FOM_H_

#include <string>
#include <vector>

#include "absl/status/status.h"

namespace lrd::cli {

// `lrd fom show`: prints the model that the modules make together.
absl::Status ShowObjectModel(const std::vector<std::string>& paths, bool json);

}  // namespace lrd::cli

#endif  // LRD_CLI_FOM_H_
