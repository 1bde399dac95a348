#include "cli/summary.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/console.h"
#include "cli/listings.h"
#include "cli/progress.h"
#include "cli/seats.h"
#include "model/text.h"
#include "net/crypto.h"
#include "proto/groups.h"

namespace lrd::cli {
namespace {

std::string TextOf(const v1::Result& result) {
  if (result.has_number()) return absl::StrFormat("%.9g", result.number());
  return result.has_text() ? result.text() : ValueOf(result).dump();
}

bool HasTrace(const v1::Group& group) {
  return group.settings().trace() && group.phase() == v1::Group::PHASE_FINISHED;
}

std::string Trace(const v1::Group& group) {
  std::map<std::string, std::string> by_name;
  for (const v1::Seat& seat : group.seats()) {
    if (!seat.outcome().trace().empty()) by_name[seat.role().name()] = seat.outcome().trace();
  }
  net::Digest digest;
  for (const auto& [name, trace] : by_name) {
    digest.Add(name);
    digest.Add(trace);
  }
  return absl::BytesToHexString(digest.Bytes().substr(0, 16));
}

}  // namespace

int PrintSummary(const RunRecord& record, bool json, const RunOptions& to) {
  if (json) {
    PrintJson(SummaryJson(record));
  } else {
    absl::FPrintF(to.output, "%s", SummaryText(record));
  }
  std::fflush(json ? stdout : to.output);
  for (const std::string& warning : Warnings(record))
    absl::FPrintF(to.notes, "lrd: warning: %s\n", warning);
  if (record.checkpoint) {
    absl::FPrintF(to.notes, "lrd: `--restore %s` goes on from %s\n", ShellWord(to.checkpoint),
                  model::FormatTime(*record.checkpoint));
  }
  if (record.group.phase() == v1::Group::PHASE_FINISHED) return 0;
  absl::FPrintF(to.notes, "lrd: the run %s: %s\n",
                record.group.stopped() ? "ended early" : "failed", record.group.error());
  return record.signal != 0 ? 128 + record.signal : 1;
}

std::string SummaryText(const RunRecord& record) {
  const v1::Group& group = record.group;
  std::vector<std::vector<std::string>> federates = {
      {"federate", "status", "time", HasNodes(group) ? "node" : ""}};
  std::vector<std::vector<std::string>> results = {{"federate", "result", "value"}};
  for (const v1::Seat& seat : group.seats()) {
    const v1::MemberReport report = ReportOf(seat, record.time);
    // Only a federate that resigns says where it ended.
    const char* at_least = seat.state() == v1::Seat::STATE_FINISHED ? "" : ">= ";
    const bool restarted =
        seat.incarnation() > 1 && seat.state() != v1::Seat::STATE_LOST && !seat.error().empty();
    federates.push_back(
        {seat.role().name(), SeatName(group, seat),
         report.member() == 0 ? "-" : at_least + model::FormatTime(Duration(report.time_ns())),
         restarted ? "restarted after " + seat.error() : seat.error()});
    if (HasNodes(group)) federates.back().insert(federates.back().end() - 1, seat.node_name());
    for (const v1::Result& result : seat.outcome().results()) {
      results.push_back({seat.role().name(), result.name(), TextOf(result)});
    }
  }
  std::string text =
      absl::StrFormat("\n%s %s after %.2f s (seed %d)\n\n%s", group.name(), PhaseName(group),
                      record.seconds, group.settings().seed(), FormatTable(federates));
  if (results.size() > 1) absl::StrAppend(&text, "\n", FormatTable(results));
  if (HasTrace(group)) absl::StrAppend(&text, "\ntrace ", Trace(group), "\n");
  return text;
}

Json SummaryJson(const RunRecord& record) {
  const v1::Group& group = record.group;
  Json json = {{"status", PhaseName(group)},
               {"error", group.error().empty() ? Json() : Json(group.error())},
               {"name", group.name()},
               {"id", group.federation()},
               {"seed", group.settings().seed()},
               {"wall_seconds", record.seconds},
               {"federates", Json::array()}};
  for (const v1::Seat& seat : group.seats())
    json["federates"].push_back(SeatToJson(group, seat, record.time));
  if (HasTrace(group)) json["trace"] = Trace(group);
  if (record.checkpoint) json["checkpoint_ns"] = record.checkpoint->count();
  if (record.recorded) json["recorded_events"] = *record.recorded;
  json["warnings"] = Warnings(record);
  return json;
}

std::vector<std::string> Warnings(const RunRecord& record) {
  std::vector<std::string> warnings = PathWarnings(record.group, record.time);
  for (const auto& [name, sentence] : MixedBuilds(record.nodes)) {
    const auto uses_it = [&](const v1::Seat& s) {
      return services::ModelName(s.role().model(), s.role().version()) == name;
    };
    if (std::ranges::any_of(record.group.seats(), uses_it)) warnings.push_back(sentence);
  }
  if (record.group.phase() != v1::Group::PHASE_FINISHED) return warnings;
  if (record.group.settings().checkpoint_every_ns() != 0 && record.group.checkpoint().round() == 0)
    warnings.emplace_back("the run ended before its first checkpoint");
  std::map<std::string, std::vector<std::string>> unread;
  for (const v1::Seat& seat : record.group.seats()) {
    // A model's catalogue has checked its names, and may pass them as arguments.
    if (!seat.role().model().empty()) continue;
    for (const std::string& name : seat.outcome().unread_parameters())
      unread[name].push_back(seat.role().name());
  }
  std::set<std::string> published;
  for (const v1::Declaration& declaration : record.declarations.declarations()) {
    published.insert(declaration.publishes().begin(), declaration.publishes().end());
  }
  const bool restored = std::ranges::any_of(record.group.seats(),
                                            [](const v1::Seat& s) { return s.role().has_saved(); });
  std::map<std::string, std::vector<std::string>> unserved;
  for (const v1::Declaration& declaration : record.declarations.declarations()) {
    for (const std::string& name : declaration.subscribes()) {
      // With an object model the names are known to be right, and most are of subclasses.
      if (!published.contains(name) && record.group.settings().fom().empty() && !restored)
        unserved[name].push_back(declaration.name());
    }
  }
  for (const v1::Seat& seat : record.group.seats()) {
    const v1::MemberReport report = ReportOf(seat, record.time);
    if (report.clock().wild())
      warnings.push_back(absl::StrCat("the oscillator of ", seat.role().name(),
                                      "'s host is far off, or unsteady"));
    if (const auto dropped = report.counters().find("best_effort_dropped");
        dropped != report.counters().end())
      warnings.push_back(absl::StrCat(seat.role().name(), " dropped ", dropped->second,
                                      " best-effort messages, for which a subscriber had no room"));
    if (report.overruns() == 0) continue;
    warnings.push_back(absl::StrFormat("%s overran %d of its steps, and was up to %.1f ms late",
                                       seat.role().name(), report.overruns(),
                                       report.worst_lateness_ns() / 1e6));
  }
  for (const auto& [name, federates] : unread) {
    warnings.push_back(
        absl::StrCat(model::ListNames(federates), " never read the parameter '", name, "'"));
  }
  for (const auto& [name, federates] : unserved) {
    const std::string nearest = model::Nearest(name, {published.begin(), published.end()});
    warnings.push_back(absl::StrCat(
        model::ListNames(federates), " subscribed to '", name, "', which nobody published",
        nearest.empty() ? "" : absl::StrCat("; the nearest is '", nearest, "'")));
  }
  return warnings;
}

}  // namespace lrd::cli
