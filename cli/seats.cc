#include "cli/seats.h"

#include <algorithm>
#include <map>

#include "cli/progress.h"
#include "proto/groups.h"

namespace lrd::cli {

Json ValueOf(const v1::Result& result) {
  if (result.has_number()) return result.number();
  if (result.has_integer()) return result.integer();
  if (result.has_unsigned_integer()) return result.unsigned_integer();
  return result.text();
}

std::vector<std::string> PathWarnings(const v1::Group& group, const v1::TimeStatus& status) {
  std::vector<v1::MemberReport> reports;
  for (const v1::Seat& seat : group.seats()) reports.push_back(ReportOf(seat, status));
  return DescribePaths(reports);
}

std::string SeatName(const v1::Group& group, const v1::Seat& seat) {
  if (seat.state() == v1::Seat::STATE_FINISHED) return "finished";
  if (seat.state() == v1::Seat::STATE_LOST) return "lost";
  if (seat.state() == v1::Seat::STATE_VACANT) return "absent";
  if (IsOver(group)) return "stopped";
  if (seat.suspended()) return "suspended";
  if (seat.state() == v1::Seat::STATE_APPLIED) return "declaring";
  return group.phase() == v1::Group::PHASE_RUNNING ? "running" : "ready";
}

std::string ClockName(const v1::ClockReport& clock) {
  if (clock.state() == v1::ClockReport::STATE_ACQUIRING) return "acquiring";
  return clock.state() == v1::ClockReport::STATE_LOCKED ? "locked" : "holdover";
}

v1::MemberReport ReportOf(const v1::Seat& seat, const v1::TimeStatus& status) {
  if (seat.state() == v1::Seat::STATE_FINISHED) return seat.outcome().report();
  const auto report =
      std::ranges::find(status.reports(), seat.role().name(), &v1::MemberReport::name);
  return report == status.reports().end() ? v1::MemberReport() : *report;
}

Json SeatToJson(const v1::Group& group, const v1::Seat& seat, const v1::TimeStatus& status) {
  const v1::MemberReport report = ReportOf(seat, status);
  Json results = Json::object();
  for (const v1::Result& result : seat.outcome().results())
    results[result.name()] = ValueOf(result);
  const bool acquiring = report.clock().state() == v1::ClockReport::STATE_ACQUIRING;
  return {{"name", seat.role().name()},
          {"status", SeatName(group, seat)},
          {"time_ns", report.time_ns()},
          {"incarnation", seat.incarnation()},
          {"node", seat.node_name().empty() ? Json() : Json(seat.node_name())},
          {"error", seat.error().empty() ? Json() : Json(seat.error())},
          {"results", results},
          {"clock",
           {{"state", ClockName(report.clock())},
            {"error_bound_ns", acquiring ? Json() : Json(report.clock().error_bound_ns())},
            {"wild", report.clock().wild()}}},
          {"no_multicast", std::vector(report.no_multicast().begin(), report.no_multicast().end())},
          {"overruns", report.overruns()},
          {"worst_lateness_ns", report.worst_lateness_ns()},
          {"counters", std::map(report.counters().begin(), report.counters().end())}};
}

}  // namespace lrd::cli
