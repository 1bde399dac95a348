// The lrd command: what each subcommand calls.

#include <algorithm>
#include <chrono>

#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "cli/bench_federate.h"
#include "cli/checkpoint_file.h"
#include "cli/daemons.h"
#include "cli/dis.h"
#include "cli/doctor.h"
#include "cli/experiment/design.h"
#include "cli/flags.h"
#include "cli/fom.h"
#include "cli/listings.h"
#include "cli/new.h"
#include "cli/pace.h"
#include "cli/progress.h"
#include "cli/runner.h"
#include "cli/save.h"
#include "cli/status.h"
#include "cli/summary.h"
#include "model/text.h"
#include "net/status.h"
#include "proto/client.h"

namespace lrd::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;
constexpr Duration kCallTimeout = std::chrono::seconds(5);

v1::Transport TransportOf(const std::string& name) {
  const std::vector<std::string> names = TransportNames();
  return static_cast<v1::Transport>(std::ranges::find(names, name) - names.begin());
}

// The federation file, with the flags on top.
absl::StatusOr<Plan> PlanOf(const Flags& flags) {
  const Flags::Run& run = flags.run;
  LRD_ASSIGN_OR_RETURN(Plan plan, ReadFederationFile(run.file, run.external));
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
  if (!run.restore.empty()) LRD_RETURN_IF_ERROR(Restore(run.restore, plan));
  return plan;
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

absl::StatusOr<int> Run(const Flags& flags) {
  LRD_ASSIGN_OR_RETURN(Plan plan, PlanOf(flags));
  if (!flags.experiment.seeds.empty() || !flags.experiment.sweeps.empty()) {
    return RunExperiment(std::move(plan), flags.experiment, flags.where, flags.json);
  }
  if (plan.HasModels()) LRD_RETURN_IF_ERROR(GatherInputs(plan));
  if (flags.run.detach) {
    LRD_RETURN_IF_ERROR(Detach(plan, flags));
    return 0;
  }
  net::Signals signals;
  RunOptions options{.output = flags.json ? stderr : stdout};
  if (flags.run.checkpoint_every) {
    options.checkpoint =
        flags.checkpoint.empty() ? plan.task.name() + ".checkpoint" : flags.checkpoint;
    LRD_RETURN_IF_ERROR(CheckCheckpointPath(options.checkpoint));
  }
  LRD_ASSIGN_OR_RETURN(
      const Cluster cluster,
      Cluster::Open(flags.where, plan.HasModels() ? Cluster::Need::kAny : Cluster::Need::kOwn));
  LRD_ASSIGN_OR_RETURN(const RunRecord record, RunFederation(plan, cluster, signals, options));
  return PrintSummary(record, flags.json, options);
}

absl::StatusOr<int> Follow(const Flags& flags) {
  net::Signals signals;
  const RunOptions options{.output = flags.json ? stderr : stdout};
  LRD_ASSIGN_OR_RETURN(const RunRecord record,
                       FollowFederation(flags.federation, flags.where, signals, options));
  if (record.group.phase() >= v1::Group::PHASE_FINISHED)
    return PrintSummary(record, flags.json, options);
  absl::FPrintF(stderr, "lrd: %s goes on; `lrd stop` ends it\n", record.group.federation());
  if (flags.json) PrintJson(SummaryJson(record));
  return 128 + record.signal;
}

absl::Status Stop(rpc::Client& client, const Flags& flags) {
  LRD_ASSIGN_OR_RETURN(const v1::Group group, FindRunning(client, flags.federation));
  v1::StopRequest request;
  request.set_federation(group.federation());
  request.set_reason("it was ended by lrd stop");
  LRD_RETURN_IF_ERROR(client.Call(&rpc::TaskGroups::Stop, request, Now() + kCallTimeout).status());
  if (flags.json) {
    PrintJson({{"id", group.federation()}});
  } else {
    absl::PrintF("%s has been stopped\n", group.federation());
  }
  return absl::OkStatus();
}

absl::Status Save(const Flags& flags) {
  std::optional<Duration> at;
  if (flags.save_at) {
    LRD_ASSIGN_OR_RETURN(at, model::ParseTime(*flags.save_at));
  }
  net::Signals signals;
  LRD_ASSIGN_OR_RETURN(const auto client, Connect(flags.where));
  return SaveNow(*client, flags.federation, at, flags.checkpoint, flags.json, signals);
}

// The commands that only ask or tell the services something.
absl::Status Talk(const Flags& flags) {
  v1::SetPaceRequest pace;
  if (flags.rate) {
    LRD_ASSIGN_OR_RETURN(const double rate, model::ParseRate(*flags.rate));
    pace.set_rate(rate);
  } else {
    pace.set_paused(flags.command == "pause");
  }
  LRD_ASSIGN_OR_RETURN(const auto client, Connect(flags.where));
  if (flags.command == "status") return PrintStatus(*client, flags.json);
  if (flags.command == "nodes") return PrintNodes(*client, flags.json);
  if (flags.command == "models") return PrintModels(*client, flags.json);
  if (flags.command == "tasks") return PrintTasks(*client, flags.json);
  if (flags.command == "stop") return Stop(*client, flags);
  return ChangePace(*client, flags.federation, pace, flags.json);
}

// The commands that either succeed or say why not.
absl::Status Do(Flags& flags, char** argv) {
  if (flags.command == "serve") return Serve(flags, argv);
  if (flags.command == "node") return OfferModels(flags);
  if (flags.command == "new")
    return WriteNewFederation(flags.new_federation.language, flags.new_federation.folder);
  if (flags.command == "fom") return ShowObjectModel(flags.modules, flags.json);
  if (flags.command == "save") return Save(flags);
  if (flags.command == "dis") return RunDis(flags.dis, flags.where, flags.federation);
  if (flags.command != "bench") return Talk(flags);
  flags.bench.json = flags.json;
  flags.bench.transport = TransportOf(flags.transport.value_or("auto"));
  return RunBench(flags.bench, flags.where);
}

absl::StatusOr<int> Dispatch(int argc, char** argv, Flags& flags) {
  LRD_RETURN_IF_ERROR(ParseFlags(argc, argv, flags));
  if (flags.command.empty()) return 0;
  if (flags.command == "run") return Run(flags);
  if (flags.command == "follow") return Follow(flags);
  if (flags.command == "doctor") return RunDoctor(flags.where, flags.json);
  LRD_RETURN_IF_ERROR(Do(flags, argv));
  return 0;
}

int Main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "bench-federate") return RunBenchFederate();
  if (argc == 2 && std::string_view(argv[1]) == "probe-federate") return RunProbeFederate();
  // gRPC's own log lines only repeat, less clearly, what we report ourselves.
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);

  Flags flags;
  const absl::StatusOr<int> result = Dispatch(argc, argv, flags);
  if (result.ok()) return *result;
  absl::FPrintF(stderr, "lrd: %s\n", result.status().message());
  if (flags.json) {
    PrintJson(
        {{"status", "failed"}, {"error", result.status().message()}, {"federates", Json::array()}});
  }
  return absl::IsInvalidArgument(result.status()) || absl::IsNotFound(result.status()) ? kBadInput
                                                                                       : kFailed;
}

}  // namespace
}  // namespace lrd::cli

int main(int argc, char** argv) { return lrd::cli::Main(argc, argv); }
