// What `lrd run` prints at the end.

#ifndef LRD_CLI_SUMMARY_H_
#define LRD_CLI_SUMMARY_H_

#include <string>
#include <vector>

#include "cli/json.h"
#include "cli/runner.h"

namespace lrd::cli {

// The words for states, as both `lrd run` and `lrd status` show them.
std::string SeatName(const v1::Group& group, const v1::Seat& seat);
std::string ClockName(const v1::ClockReport& clock);

// The report that the federate handed in, or else the last that it sent.
v1::MemberReport ReportOf(const v1::Seat& seat, const v1::TimeStatus& status);
Json SeatToJson(const v1::Group& group, const v1::Seat& seat, const v1::TimeStatus& status);

bool HasNodes(const v1::Group& group);
std::vector<std::string> PathWarnings(const v1::Group& group, const v1::TimeStatus& status);

// Returns the command's exit status.
int PrintSummary(const RunRecord& record, bool json, const RunOptions& to);
std::string SummaryText(const RunRecord& record);
Json SummaryJson(const RunRecord& record);

// Faults of the network, mixed builds, overruns, wild oscillators and likely misspellings:
// parameters that nobody read, and subscriptions that nobody publishes to.
std::vector<std::string> Warnings(const RunRecord& record);

}  // namespace lrd::cli

#endif  // LRD_CLI_SUMMARY_H_
