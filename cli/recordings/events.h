// Recorded events, as the commands show and choose them.

#ifndef LRD_CLI_RECORDINGS_EVENTS_H_
#define LRD_CLI_RECORDINGS_EVENTS_H_

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/json.h"
#include "federates/recorder/recording.h"

namespace lrd::cli {

using Names = std::set<std::string, std::less<>>;

Json EventToJson(const recorder::Event& event);

// The federates of those names. The name of an entry with a `count` stands for all of its copies.
absl::StatusOr<Names> FindFederates(const recorder::Recording& recording,
                                    const std::vector<std::string>& names);

}  // namespace lrd::cli

#endif  // LRD_CLI_RECORDINGS_EVENTS_H_
