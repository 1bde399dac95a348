#include "cli/experiment/report.h"

#include <cmath>
#include <map>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/console.h"
#include "cli/experiment/statistics.h"
#include "cli/summary.h"
#include "services/models.h"

namespace lrd::cli {
namespace {

Json NoCounts() {
  return {{"finished", 0}, {"lost", 0}, {"failed", 0}, {"timeout", 0}, {"not_run", 0}};
}

void Count(Json& counts, const std::string& status) {
  counts[status] = counts.value(status, 0) + 1;
}

std::string CountsText(const Json& counts) {
  std::string text = absl::StrCat(counts.value("finished", 0), " clean");
  for (const auto& [status, words] : {std::pair("lost", " that lost a federate"),
                                      {"failed", " failed"},
                                      {"timeout", " past the time limit"},
                                      {"not_run", " not run"}}) {
    if (counts.value(status, 0) > 0) absl::StrAppend(&text, ", ", counts.value(status, 0), words);
  }
  return text;
}

Json ToJson(const Estimate& estimate) {
  const std::optional<double> margin = estimate.margin();
  return {{"n", estimate.count()},
          {"mean", estimate.mean()},
          {"ci95_low", margin ? Json(estimate.mean() - *margin) : Json()},
          {"ci95_high", margin ? Json(estimate.mean() + *margin) : Json()}};
}

std::string Figure(const Json& number) {
  return number.is_number() ? absl::StrFormat("%.6g", number.get<double>()) : "?";
}

}  // namespace

Json RowOf(const RunRecord& record) {
  const Json summary = SummaryJson(record);
  std::vector<std::string> lost;
  std::set<std::pair<std::string, std::string>> builds;
  for (const v1::Seat& seat : record.group.seats()) {
    if (!seat.error().empty() && !seat.role().terms().observer())
      lost.push_back(seat.role().name());
    if (!seat.build().empty())
      builds.emplace(services::ModelName(seat.role().model(), seat.role().version()), seat.build());
  }
  Json results = Json::object();
  for (const Json& federate : summary.at("federates")) {
    for (const auto& [name, value] : federate.at("results").items())
      results[absl::StrCat(federate.at("name").get<std::string>(), ".", name)] = value;
  }
  const bool failed = record.group.phase() == v1::Group::PHASE_FAILED;
  return {{"status", record.group.timed_out() ? "timeout"
                     : failed                 ? "failed"
                     : lost.empty()           ? "finished"
                                              : "lost"},
          {"error", summary.at("error")},
          {"lost", absl::StrJoin(lost, " ")},
          {"wall_seconds", std::round(record.seconds * 1e3) / 1e3},
          {"trace", summary.value("trace", Json())},
          {"results", results},
          {"builds", std::vector(builds.begin(), builds.end())},
          {"warnings", summary.at("warnings")}};
}

bool IsClean(const Json& row) { return row.at("status") == "finished"; }

Json Summarize(const Design& design, const Journal& journal) {
  constexpr size_t kMostWarnings = 10;
  Json all = NoCounts();
  Json points = Json::array();
  Json first_error;
  std::set<std::string> warnings;
  std::map<std::string, std::set<std::string>> builds;
  for (const Point& point : design.points) {
    Json counts = NoCounts();
    std::map<std::string, Estimate> estimates;
    for (const uint64_t seed : design.seeds) {
      const Json* row = journal.Find({seed, point});
      for (Json* tally : {&all, &counts})
        Count(*tally, row == nullptr ? "not_run" : row->at("status"));
      if (row == nullptr) continue;
      if (first_error.is_null() && row->value("error", Json()).is_string()) {
        first_error = absl::StrCat(Replication{seed, point}.Name(), ": ",
                                   row->at("error").get<std::string>());
      }
      for (const Json& build : row->value("builds", Json::array()))
        builds[build.at(0)].insert(build.at(1));
      for (const Json& warning : row->value("warnings", Json::array())) {
        if (warnings.size() < kMostWarnings) warnings.insert(warning);
      }
      for (const auto& [name, value] : row->at("results").items()) {
        if (IsClean(*row) && value.is_number() && std::isfinite(value.get<double>()))
          estimates[name].Add(value);
      }
    }
    Json results = Json::object();
    for (const auto& [name, estimate] : estimates) results[name] = ToJson(estimate);
    points.push_back({{"parameters", std::map(point.begin(), point.end())},
                      {"counts", counts},
                      {"results", results}});
  }
  for (const auto& [name, hashes] : builds) {
    if (hashes.size() > 1)
      warnings.insert(
          absl::StrCat("these runs used ", hashes.size(), " different builds of the model ", name));
  }
  return {{"status", all.at("finished") == design.size() ? "finished" : "failed"},
          {"error", first_error},
          {"runs", design.size()},
          {"counts", all},
          {"csv", journal.csv().string()},
          {"points", points},
          {"warnings", warnings}};
}

std::string ReportText(const Json& summary) {
  std::string text = absl::StrCat("\n", summary.at("runs").dump(),
                                  " runs: ", CountsText(summary.at("counts")), "\n");
  for (const Json& point : summary.at("points")) {
    const std::map<std::string, std::string> parameters = point.at("parameters");
    if (!parameters.empty()) {
      absl::StrAppend(&text, "\n", absl::StrJoin(parameters, ", ", absl::PairFormatter("=")), ": ",
                      CountsText(point.at("counts")), "\n");
    }
    std::vector<std::vector<std::string>> rows = {
        {"result", "mean", "95% confidence", "clean runs"}};
    for (const auto& [name, figures] : point.at("results").items()) {
      rows.push_back({name, Figure(figures.at("mean")),
                      figures.at("n") == 1 ? "-"
                                           : absl::StrCat(Figure(figures.at("ci95_low")), " to ",
                                                          Figure(figures.at("ci95_high"))),
                      figures.at("n").dump()});
    }
    if (rows.size() > 1) absl::StrAppend(&text, "\n", FormatTable(rows));
  }
  if (summary.at("counts").at("not_run") == summary.at("runs")) return text;
  return absl::StrCat(text, "\nEach run that has ended has a row in ",
                      summary.at("csv").get<std::string>(), "\n");
}

}  // namespace lrd::cli
