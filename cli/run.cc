#include "cli/run.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <filesystem>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "cli/checkpoint_file.h"
#include "cli/console.h"
#include "cli/experiment/design.h"
#include "cli/monitor/monitor.h"
#include "cli/progress.h"
#include "cli/summary.h"
#include "model/text.h"
#include "net/status.h"
#include "proto/client.h"

namespace lrd::cli {
namespace {

constexpr Duration kCallTimeout = std::chrono::seconds(5);

absl::Status ApplyFlags(const Flags& flags, Plan& plan) {
  const Flags::Run& run = flags.run;
  v1::Settings& settings = *plan.task.mutable_settings();
  settings.set_trace(run.trace);
  settings.set_detached(run.detach);
  if (run.queue) settings.set_queueing(v1::Settings::QUEUEING_ALWAYS);
  if (flags.transport) settings.set_transport(TransportOf(*flags.transport));
  if (run.seed) {
    uint64_t seed = 0;
    if (!absl::SimpleAtoi(*run.seed, &seed)) {
      return absl::InvalidArgumentError("--seed must be a whole number from 0 to 2^64 - 1");
    }
    settings.set_seed(seed);
  }
  if (run.until) {
    LRD_ASSIGN_OR_RETURN(const Duration until, model::ParseTime(*run.until));
    settings.set_until_ns(until.count());
  }
  if (run.time_limit) {
    LRD_ASSIGN_OR_RETURN(const Duration limit, model::ParseTime(*run.time_limit));
    if (limit == Duration(0))
      return absl::InvalidArgumentError("--time-limit must be more than zero");
    settings.set_time_limit_ns(limit.count());
  }
  if (flags.rate) {
    LRD_ASSIGN_OR_RETURN(const double rate, model::ParseRate(*flags.rate));
    settings.set_rate(rate);
  }
  for (const std::string& parameter : run.parameters) {
    LRD_ASSIGN_OR_RETURN(const auto parts, SplitAssignment("--param", parameter));
    const auto is_its_sweep = [&](const std::string& sweep) {
      return sweep.starts_with(parts.first + "=");
    };
    if (std::ranges::any_of(flags.experiment.sweeps, is_its_sweep))
      return absl::InvalidArgumentError("--param and --sweep both set " + parts.first);
    LRD_RETURN_IF_ERROR(SetParameter(plan, parts.first, parts.second).status());
  }
  if (run.checkpoint_every) {
    LRD_ASSIGN_OR_RETURN(const Duration period, model::ParseTime(*run.checkpoint_every));
    if (period == Duration(0))
      return absl::InvalidArgumentError("--checkpoint-every must be more than zero");
    settings.set_checkpoint_every_ns(period.count());
  }
  return run.restore.empty() ? absl::OkStatus() : Restore(run.restore, plan);
}

// Waits only until the task has been placed, or has joined the queue.
absl::Status Detach(const Plan& plan, const Flags& flags) {
  for (const v1::Role& role : plan.task.roster()) {
    if (!role.model().empty() || (!role.launched() && !role.terms().external())) continue;
    return absl::InvalidArgumentError(absl::StrFormat(
        "--detach leaves nothing on this host to start %s; give it a 'model'", role.name()));
  }
  LRD_ASSIGN_OR_RETURN(const auto client, Connect(flags.where));
  LRD_ASSIGN_OR_RETURN(const v1::Nodes nodes, client->Call(&rpc::TaskGroups::ListNodes, v1::Empty(),
                                                           Now() + kCallTimeout));
  if (nodes.temporary()) {
    return absl::FailedPreconditionError(
        "--detach needs `lrd serve`; the services that answered are another run's own, and go with "
        "it");
  }
  LRD_ASSIGN_OR_RETURN(v1::Group group, Announce(plan, *client));
  const auto is_settled = [&] {
    return group.placed() || !group.error().empty() ||
           (flags.run.queue && !group.missing().empty());
  };
  while (!is_settled() && client->SleepUntil(Now() + std::chrono::milliseconds(50))) {
    LRD_ASSIGN_OR_RETURN(group, client->Call(&rpc::TaskGroups::Find, rpc::Ref(group.federation()),
                                             Now() + kCallTimeout));
  }
  if (!group.error().empty()) return absl::AbortedError("the run failed: " + group.error());
  if (!group.placed()) absl::FPrintF(stderr, "lrd: waiting for nodes: %s\n", group.missing());
  if (flags.json) {
    PrintJson({{"status", PhaseName(group)}, {"id", group.federation()}});
  } else {
    absl::PrintF("%s\n", group.federation());
  }
  return absl::OkStatus();
}

void ShowUrl(const Monitor& monitor) {
  absl::FPrintF(stderr, "lrd: watch it at %s\n", monitor.url());
}

using Conclusion = absl::FunctionRef<absl::StatusOr<int>(const RunRecord&, const RunOptions&)>;

// Runs it once, with whatever is to watch it.
absl::StatusOr<int> Conduct(const Plan& plan, const Flags& flags, const RecordOptions& record,
                            net::Signals& signals, Conclusion conclude) {
  RunOptions options{.output = flags.json ? stderr : stdout};
  if (flags.run.checkpoint_every) {
    options.checkpoint =
        flags.checkpoint.empty() ? plan.task.name() + ".checkpoint" : flags.checkpoint;
    LRD_RETURN_IF_ERROR(CheckCheckpointPath(options.checkpoint));
  }
  LRD_ASSIGN_OR_RETURN(
      const Cluster cluster,
      Cluster::Open(flags.where, plan.HasModels() ? Cluster::Need::kAny : Cluster::Need::kOwn));
  std::unique_ptr<Monitor> monitor;
  if (flags.run.monitor) {
    options.on_announced.emplace_back([&](const std::string& federation) -> absl::Status {
      LRD_ASSIGN_OR_RETURN(
          monitor,
          Monitor::Watch({cluster.addresses->addresses(), flags.where.interface}, federation, 0));
      ShowUrl(*monitor);
      return absl::OkStatus();
    });
  }
  LRD_ASSIGN_OR_RETURN(const RunRecord run, RunRecorded(plan, cluster, signals, options, record));
  LRD_ASSIGN_OR_RETURN(const int status, conclude(run, options));
  if (run.recorded && !flags.record.path.empty())
    absl::FPrintF(stderr, "lrd: recorded %d events; to watch them:\n  %s monitor %s\n",
                  *run.recorded, ShellWord(program_invocation_name), ShellWord(record.path));
  if (monitor != nullptr && run.signal == 0 && isatty(STDERR_FILENO) != 0) {
    std::fflush(stdout);
    absl::FPrintF(stderr, "lrd: the page stays up until Ctrl-C\n");
    signals.Wait();
  }
  return status;
}

}  // namespace

absl::StatusOr<int> RunFile(const Flags& flags) {
  LRD_ASSIGN_OR_RETURN(Plan plan, ReadFederationFile(flags.run.file, flags.run.external));
  LRD_RETURN_IF_ERROR(ApplyFlags(flags, plan));
  if (!flags.experiment.seeds.empty() || !flags.experiment.sweeps.empty()) {
    return RunExperiment(std::move(plan), flags.experiment, flags.where, flags.json);
  }
  if (plan.HasModels()) LRD_RETURN_IF_ERROR(GatherInputs(plan));
  if (flags.run.detach) {
    LRD_RETURN_IF_ERROR(Detach(plan, flags));
    return 0;
  }
  net::Signals signals;
  return Conduct(plan, flags, flags.record, signals,
                 [&](const RunRecord& run, const RunOptions& to) {
                   return PrintSummary(run, flags.json, to);
                 });
}

absl::StatusOr<int> ReplayRecording(const Flags& flags) {
  const std::string& path = flags.recordings[0];
  LRD_ASSIGN_OR_RETURN(const auto recording, recorder::Recording::Open(path));
  if (std::error_code ignored; std::filesystem::equivalent(path, flags.record.path, ignored))
    return absl::InvalidArgumentError("--record would replace the recording that is replayed");
  LRD_ASSIGN_OR_RETURN(Replay replay, PlanReplay(*recording, flags.replay));
  LRD_RETURN_IF_ERROR(ApplyFlags(flags, replay.plan));
  if (replay.plan.HasModels()) LRD_RETURN_IF_ERROR(GatherInputs(replay.plan));

  // It is always recorded, to be compared.
  net::Signals signals;
  LRD_ASSIGN_OR_RETURN(const auto scratch, ScratchRecording());
  RecordOptions record = flags.record;
  if (record.path.empty() && !replay.live.empty()) record.path = *scratch;
  return Conduct(replay.plan, flags, record, signals,
                 [&](const RunRecord& run, const RunOptions& to) {
                   return JudgeReplay(*recording, record.path, replay.live, run, flags.json, to);
                 });
}

absl::StatusOr<int> ServeMonitor(const Flags& flags) {
  net::Signals signals;
  LRD_ASSIGN_OR_RETURN(const auto monitor,
                       flags.recordings.empty()
                           ? Monitor::Watch(flags.where, flags.federation, flags.monitor_port)
                           : Monitor::Play(flags.recordings[0], flags.monitor_port));
  ShowUrl(*monitor);
  signals.Wait();
  return 0;
}

}  // namespace lrd::cli
