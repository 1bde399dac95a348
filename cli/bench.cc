#include "cli/bench.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "cli/json.h"
#include "cli/recordings/recorded_run.h"
#include "model/text.h"
#include "net/status.h"

namespace lrd::cli {
namespace {

Plan PlanFor(const BenchOptions& bench) {
  const Instant began = Now();
  Plan plan;
  plan.task.set_name(bench.workload);
  plan.task.mutable_settings()->set_transport(bench.transport);
  if (bench.workload == "realtime") plan.task.mutable_settings()->set_rate(1);
  for (int index = 0; index < bench.federates; ++index) {
    const std::string number = absl::StrCat(index + 1);
    v1::Role& role = *plan.task.add_roster();
    role.set_name("federate-" + number);
    role.set_index(index);
    role.set_count(bench.federates);
    role.set_launched(true);
    role.mutable_parameters()->insert({{"workload", bench.workload},
                                       {"bytes", absl::StrCat(bench.bytes)},
                                       {"seconds", absl::StrCat(bench.seconds)},
                                       {"drift_ppm", absl::StrCat(bench.drift_ppm)},
                                       {"compute", bench.compute},
                                       {"objects", absl::StrCat(bench.objects)},
                                       {"began_ns", absl::StrCat(began.time_since_epoch().count())},
                                       {"discipline", bench.discipline}});
    services::Command& command = plan.commands[role.name()] = {.folder = "."};
    if (!bench.launcher.empty() || !bench.program.empty()) {
      command.arguments = absl::StrSplit(
          absl::StrReplaceAll(absl::StrCat("/usr/bin/env ", bench.launcher, " ", bench.program),
                              {{"{}", number}}),
          ' ', absl::SkipEmpty());
    }
    if (!bench.program.empty()) continue;
    command.arguments.push_back(std::filesystem::read_symlink("/proc/self/exe"));
    command.arguments.emplace_back("bench-federate");
  }
  return plan;
}

}  // namespace

absl::Status RunBench(const BenchOptions& bench, const Whereabouts& where) {
  if (bench.workload == "pingpong" && bench.federates != 2) {
    return absl::InvalidArgumentError("pingpong takes exactly two federates");
  }
  if (std::isnan(bench.seconds + bench.drift_ppm))
    return absl::InvalidArgumentError("--seconds and --drift-ppm must be numbers");
  if (const auto time = model::ParseTime(bench.compute); !time.ok()) {
    return absl::InvalidArgumentError(absl::StrCat("--compute: ", time.status().message()));
  }
  net::Signals signals;
  const Plan plan = PlanFor(bench);
  LRD_ASSIGN_OR_RETURN(const Cluster cluster, Cluster::Open(where, Cluster::Need::kOwn));
  LRD_ASSIGN_OR_RETURN(const auto scratch,
                       bench.recorded ? ScratchRecording() : std::make_shared<const std::string>());
  LRD_ASSIGN_OR_RETURN(
      const RunRecord record,
      RunRecorded(plan, cluster, signals, {.output = stderr, .quiet = true}, {*scratch}));
  if (record.group.phase() != v1::Group::PHASE_FINISHED)
    return absl::AbortedError(record.group.error());

  // Of a figure that several federates report, the worst counts, unless it is a total.
  Json figures = Json::object();
  std::map<std::string, uint64_t> counters;
  for (const v1::Seat& seat : record.group.seats()) {
    for (const auto& [name, count] : seat.outcome().report().counters()) counters[name] += count;
    for (const v1::Result& result : seat.outcome().results()) {
      if (absl::StrContains(result.name(), "_in_all_")) {
        figures[result.name()] = figures.value(result.name(), 0.0) + result.number();
        continue;
      }
      const double other = figures.value(result.name(), result.number());
      figures[result.name()] = result.name().ends_with("_per_second")
                                   ? std::min(result.number(), other)
                                   : std::max(result.number(), other);
    }
  }
  if (bench.json) {
    Json json = {{"workload", bench.workload},
                 {"federates", bench.federates},
                 {"bytes", bench.bytes},
                 {"transport", TransportNames()[bench.transport]}};
    json.update(figures);
    json["counters"] = counters;
    PrintJson(json);
    return absl::OkStatus();
  }
  absl::PrintF("%s, %d federates, %d bytes, transport %s\n", bench.workload, bench.federates,
               bench.bytes, TransportNames()[bench.transport]);
  for (const auto& [name, value] : figures.items())
    absl::PrintF("  %s  %.*f\n", name, value < 100 ? 3 : 0, value.get<double>());
  return absl::OkStatus();
}

}  // namespace lrd::cli
