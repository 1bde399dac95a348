#ifndef LRD_CLI_DAEMONS_H_
#define LRD_CLI_DAEMONS_H_

// lrd serve and lrd node, which run until a signal comes.

#include "absl/status/status.h"
#include "cli/flags.h"

namespace lrd::cli {

// `argv` is for starting afresh, as a standby, after being deposed.
absl::Status Serve(const Flags& flags, char** argv);
absl::Status OfferModels(const Flags& flags);

}  // namespace lrd::cli

#endif  // LRD_CLI_DAEMONS_H_
