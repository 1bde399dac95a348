#ifndef LRD_CLI_NEW_H_
#define LRD_CLI_NEW_H_

#include <string>

#include "absl/status/status.h"

namespace lrd::cli {

// `lrd new`: writes a small federation in "cpp" or "python", and says how to run it. It overwrites
// nothing.
absl::Status WriteNewFederation(const std::string& language, const std::string& folder);

}  // namespace lrd::cli

#endif  // LRD_CLI_NEW_H_
