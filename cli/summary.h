// What `lrd run` prints at the end.

#ifndef LRD_CLI_SUMMARY_H_
#define LRD_CLI_SUMMARY_H_

#include <string>
#include <vector>

#include "cli/json.h"
#include "cli/runner.h"

namespace lrd::cli {

// Returns the command's exit status.
int PrintSummary(const RunRecord& record, bool json, const RunOptions& to);
std::string SummaryText(const RunRecord& record);
Json SummaryJson(const RunRecord& record);

// Faults of the network, mixed builds, overruns, wild oscillators and likely misspellings:
// parameters that nobody read, and subscriptions that nobody publishes to.
std::vector<std::string> Warnings(const RunRecord& record);

}  // namespace lrd::cli

#endif  // LRD_CLI_SUMMARY_H_
