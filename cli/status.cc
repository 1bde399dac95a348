#include "cli/status.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/console.h"
#include "cli/monitor/name.h"
#include "cli/pace.h"
#include "cli/progress.h"
#include "cli/seats.h"
#include "model/text.h"
#include "net/status.h"
#include "proto/client.h"
#include "proto/groups.h"

namespace lrd::cli {
namespace {

constexpr Duration kCallTimeout = std::chrono::seconds(2);

using Reports = std::map<std::string, v1::MemberReport>;

Reports ReportsOfMembers(const v1::Group& group, const v1::TimeStatus& status) {
  Reports reports;
  for (const v1::Seat& seat : group.seats()) {
    if (seat.state() != v1::Seat::STATE_READY) continue;
    v1::MemberReport& report = reports[seat.role().name()] = ReportOf(seat, status);
    // What it last said is out of date.
    if (seat.suspended() || IsStale(report)) report.clear_waiting_for();
  }
  return reports;
}

// From each federate that nobody waits for, along its waits, to one that waits for nobody or that
// the chain has passed already. Of the chains that end alike, only the longest.
std::vector<std::vector<std::string>> Chains(const Reports& reports) {
  std::map<std::string, std::vector<std::string>> by_end;
  for (const auto& [name, report] : reports) {
    for (const std::string& first : report.waiting_for()) {
      std::vector<std::string> chain = {name, first};
      for (std::set<std::string> seen = {name}; seen.insert(chain.back()).second;) {
        const auto next = reports.find(chain.back());
        if (next == reports.end() || next->second.waiting_for().empty()) break;
        chain.push_back(next->second.waiting_for(0));
      }
      // A cycle goes by the first of its names, wherever a chain enters it.
      const auto entry = std::ranges::find(chain, chain.back());
      std::vector<std::string>& longest = by_end[*std::min_element(entry, chain.end())];
      if (chain.size() > longest.size()) longest = std::move(chain);
    }
  }
  std::vector<std::vector<std::string>> chains;
  chains.reserve(by_end.size());
  for (auto& [end, chain] : by_end) chains.push_back(std::move(chain));
  return chains;
}

uint64_t Counter(const v1::MemberReport& report, const char* name) {
  const auto found = report.counters().find(name);
  return found == report.counters().end() ? 0 : found->second;
}

std::string Text(const v1::Group& group, const v1::TimeStatus& status) {
  const Reports reports = ReportsOfMembers(group, status);
  std::vector<std::vector<std::string>> rows = {{"federate", "status", "time", "lookahead", "clock",
                                                 "received", "naks", "dropped", "overruns",
                                                 "waiting for"}};
  for (const v1::Seat& seat : group.seats()) {
    std::vector<std::string>& row = rows.emplace_back();
    row = {seat.role().name(), SeatName(group, seat)};
    const auto found = reports.find(row[0]);
    if (found == reports.end() || found->second.member() == 0) continue;
    const v1::MemberReport& r = found->second;
    if (IsSilent(seat, r)) row[1] = "silent";
    const bool acquiring = r.clock().state() == v1::ClockReport::STATE_ACQUIRING;
    row.insert(
        row.end(),
        {model::FormatTime(Duration(r.time_ns())), model::FormatTime(Duration(r.lookahead_ns())),
         ClockName(r.clock()) +
             (acquiring ? "" : absl::StrFormat(" +/-%.1fus", r.clock().error_bound_ns() / 1e3)) +
             (r.clock().wild() ? ", wild oscillator" : ""),
         absl::StrCat(Counter(r, "received")), absl::StrCat(Counter(r, "naks_sent")),
         absl::StrCat(Counter(r, "forged") + Counter(r, "replayed") + Counter(r, "malformed")),
         absl::StrCat(r.overruns()),
         model::ListNames({r.waiting_for().begin(), r.waiting_for().end()})});
  }
  std::string text = absl::StrCat(group.federation(), ": ", PhaseName(group), ", ",
                                  DescribePace(status.pace()), "\n", FormatTable(rows));
  if (!group.missing().empty())
    absl::StrAppend(&text, "\n  waiting for nodes: ", group.missing(), "\n");
  for (const std::string& warning : PathWarnings(group, status))
    absl::StrAppend(&text, "\n  ", warning, "\n");
  for (const std::vector<std::string>& chain : Chains(reports)) {
    const bool cycle = std::ranges::count(chain, chain.back()) > 1;
    absl::StrAppend(&text, "\n  ", absl::StrJoin(chain, " -> "),
                    cycle ? " (a cycle: a deadlock, unless the network is at fault)\n" : "\n");
    for (size_t i = 0; i + 1 < chain.size(); ++i) {
      absl::StrAppend(&text, "    ", chain[i], " waits for ", chain[i + 1], " ",
                      reports.at(chain[i]).wait_reason(), "\n");
    }
  }
  return text;
}

}  // namespace

Json StatusToJson(const v1::Group& group, const v1::TimeStatus& status) {
  const Reports reports = ReportsOfMembers(group, status);
  Json json = {{"id", group.federation()},
               {"name", group.name()},
               {"status", PhaseName(group)},
               {"rate", status.pace().rate()},
               {"paused", status.pace().paused() && !status.pace().changing()},
               {"federates", Json::array()},
               {"chains", Chains(reports)}};
  for (const v1::Seat& seat : group.seats()) {
    Json entry = SeatToJson(group, seat, status);
    const auto found = reports.find(seat.role().name());
    const v1::MemberReport report = found == reports.end() ? v1::MemberReport() : found->second;
    if (IsSilent(seat, report)) entry["status"] = "silent";
    entry["lookahead_ns"] = report.lookahead_ns();
    entry["waiting_for"] = std::vector(report.waiting_for().begin(), report.waiting_for().end());
    entry["wait_reason"] = report.waiting_for().empty() ? Json() : Json(report.wait_reason());
    json["federates"].push_back(std::move(entry));
  }
  return json;
}

absl::Status PrintStatus(rpc::Client& client, bool json) {
  LRD_ASSIGN_OR_RETURN(const v1::Groups groups,
                       client.Call(&rpc::TaskGroups::List, v1::Empty(), Now() + kCallTimeout));
  Json all = Json::array();
  std::vector<std::string> texts;
  for (const v1::Group& listed : groups.groups()) {
    const v1::Group group = monitor::WithoutMonitors(listed);
    if (IsOver(group)) continue;
    const auto times =
        client.Call(&rpc::Time::GetStatus, rpc::Ref(group.federation()), Now() + kCallTimeout);
    if (!times.ok())
      absl::FPrintF(stderr, "lrd: no times are known: %s\n", times.status().message());
    const v1::TimeStatus status = times.value_or(v1::TimeStatus());
    all.push_back(StatusToJson(group, status));
    texts.push_back(Text(group, status));
  }
  if (json) {
    PrintJson({{"federations", all}});
  } else {
    absl::PrintF("%s", texts.empty() ? "No federation is running.\n" : absl::StrJoin(texts, "\n"));
  }
  return absl::OkStatus();
}

}  // namespace lrd::cli
