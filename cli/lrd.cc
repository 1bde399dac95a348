// The lrd command: what each subcommand calls.

#include <chrono>

#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/strings/str_format.h"
#include "cli/bench_federate.h"
#include "cli/daemons.h"
#include "cli/dis.h"
#include "cli/doctor.h"
#include "cli/flags.h"
#include "cli/fom.h"
#include "cli/listings.h"
#include "cli/new.h"
#include "cli/pace.h"
#include "cli/recordings/diff.h"
#include "cli/run.h"
#include "cli/runner.h"
#include "cli/save.h"
#include "cli/status.h"
#include "cli/summary.h"
#include "model/text.h"
#include "net/status.h"
#include "proto/client.h"
#include "proto/groups.h"

namespace lrd::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;
constexpr Duration kCallTimeout = std::chrono::seconds(5);

absl::StatusOr<int> Follow(const Flags& flags) {
  net::Signals signals;
  const RunOptions options{.output = flags.json ? stderr : stdout};
  LRD_ASSIGN_OR_RETURN(const RunRecord record,
                       FollowFederation(flags.federation, flags.where, signals, options));
  if (IsOver(record.group)) return PrintSummary(record, flags.json, options);
  absl::FPrintF(stderr, "lrd: %s goes on; `lrd stop` ends it\n", record.group.federation());
  if (flags.json) PrintJson(SummaryJson(record));
  return 128 + record.signal;
}

absl::Status Stop(rpc::Client& client, const Flags& flags) {
  LRD_ASSIGN_OR_RETURN(const v1::Group group, FindRunning(client, flags.federation));
  LRD_RETURN_IF_ERROR(StopGroup(client, group.federation(), "it was ended by lrd stop",
                                /*failed=*/false, kCallTimeout));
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
  if (flags.command == "export") return Export(flags.recordings[0], flags.exporting);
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
  if (flags.command == "run") return RunFile(flags);
  if (flags.command == "replay") return ReplayRecording(flags);
  if (flags.command == "monitor") return ServeMonitor(flags);
  if (flags.command == "diff") return Diff(flags.recordings, flags.exporting.federates, flags.json);
  if (flags.command == "follow") return Follow(flags);
  if (flags.command == "doctor") return RunDoctor(flags.where, flags.json);
  LRD_RETURN_IF_ERROR(Do(flags, argv));
  return 0;
}

int Main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "bench-federate") return RunBenchFederate();
  if (argc == 2 && std::string_view(argv[1]) == "probe-federate") return RunProbeFederate();
  if (argc == 3 && std::string_view(argv[1]) == "stand-in") return RunStandIn(argv[2]);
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
  if (net::Signals::Last() != 0) return 128 + net::Signals::Last();
  return absl::IsInvalidArgument(result.status()) || absl::IsNotFound(result.status()) ? kBadInput
                                                                                       : kFailed;
}

}  // namespace
}  // namespace lrd::cli

int main(int argc, char** argv) { return lrd::cli::Main(argc, argv); }
