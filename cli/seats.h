// A run's federates, as the summary, `lrd status` and the monitor show them.

#ifndef LRD_CLI_SEATS_H_
#define LRD_CLI_SEATS_H_

#include <string>
#include <vector>

#include "cli/json.h"
#include "proto/task_group.pb.h"
#include "proto/time.pb.h"

namespace lrd::cli {

// The words for states.
std::string SeatName(const v1::Group& group, const v1::Seat& seat);
std::string ClockName(const v1::ClockReport& clock);

// The report that the federate handed in, or else the last that it sent.
v1::MemberReport ReportOf(const v1::Seat& seat, const v1::TimeStatus& status);
Json ValueOf(const v1::Result& result);
Json SeatToJson(const v1::Group& group, const v1::Seat& seat, const v1::TimeStatus& status);

std::vector<std::string> PathWarnings(const v1::Group& group, const v1::TimeStatus& status);

}  // namespace lrd::cli

#endif  // LRD_CLI_SEATS_H_
