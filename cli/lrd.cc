// The lrd command: its flags, and what each subcommand calls. docs/cli.md is its manual.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <optional>

#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/bench.h"
#include "cli/bench_federate.h"
#include "cli/federation_file.h"
#include "cli/pace.h"
#include "cli/runner.h"
#include "cli/signals.h"
#include "cli/status.h"
#include "cli/summary.h"
#include "model/text.h"
#include "net/files.h"
#include "net/status.h"
#include "net/waker.h"
#include "services/server.h"

namespace lrd::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;

struct Flags {
  std::string file;
  std::optional<std::string> seed;
  std::optional<std::string> until;
  std::optional<std::string> transport;
  std::optional<std::string> rate;
  std::string federation;
  std::vector<std::string> external;
  bool trace = false;
  bool json = false;
  RunOptions run;
  BenchOptions bench;
  std::vector<std::string> served;
  std::optional<uint16_t> port;
  std::string state;
};

v1::Transport TransportOf(const std::string& name) {
  const std::vector<std::string> names = TransportNames();
  return static_cast<v1::Transport>(std::ranges::find(names, name) - names.begin());
}

absl::StatusOr<int> Run(Flags& flags) {
  LRD_ASSIGN_OR_RETURN(Plan plan, ReadFederationFile(flags.file, flags.external));
  v1::Settings& settings = *plan.task.mutable_settings();
  settings.set_trace(flags.trace);
  if (flags.transport) settings.set_transport(TransportOf(*flags.transport));
  if (flags.seed) {
    uint64_t seed = 0;
    if (!absl::SimpleAtoi(*flags.seed, &seed)) {
      return absl::InvalidArgumentError("--seed must be a whole number from 0 to 2^64 - 1");
    }
    settings.set_seed(seed);
  }
  if (flags.until) {
    LRD_ASSIGN_OR_RETURN(const Duration until, model::ParseTime(*flags.until));
    settings.set_until_ns(until.count());
  }
  if (flags.rate) {
    LRD_ASSIGN_OR_RETURN(const double rate, model::ParseRate(*flags.rate));
    settings.set_rate(rate);
  }
  if (flags.json) flags.run.output = stderr;
  LRD_ASSIGN_OR_RETURN(const RunRecord record, RunFederation(plan, flags.run));
  if (flags.json) {
    PrintJson(SummaryJson(record));
  } else {
    absl::PrintF("%s", SummaryText(record));
  }
  std::fflush(stdout);
  for (const std::string& warning : Warnings(record))
    absl::FPrintF(stderr, "lrd: warning: %s\n", warning);
  if (record.group.phase() == v1::Group::PHASE_FINISHED) return 0;
  absl::FPrintF(stderr, "lrd: the run failed: %s\n", record.group.error());
  return record.signal != 0 ? 128 + record.signal : kFailed;
}

absl::Status Serve(const Flags& flags) {
  Signals signals;
  services::Server::Options options{
      .port = flags.port, .registry_address = flags.run.services, .state_folder = flags.state};
  if (!flags.served.empty()) options.services = flags.served;
  LRD_ASSIGN_OR_RETURN(options.interface, net::FindInterface(flags.run.interface));
  // A service that joins others must share their credential, so it does not make its own.
  LRD_ASSIGN_OR_RETURN(options.credential, flags.run.services.empty()
                                               ? net::LoadOrCreateCredential("")
                                               : net::LoadCredential(""));
  if (options.state_folder.empty()) {
    LRD_ASSIGN_OR_RETURN(options.state_folder, net::UserFolder("XDG_STATE_HOME", ".local/state"));
    if (flags.port) absl::StrAppend(&options.state_folder, "/port-", *flags.port);
  }
  LRD_ASSIGN_OR_RETURN(const auto server, services::Server::Start(options));
  absl::FPrintF(stderr, "lrd: serving %s at %s\n", absl::StrJoin(options.services, ", "),
                server->address().ToString());
  LRD_ASSIGN_OR_RETURN(const net::Waker waker, net::Waker::Create());
  while (signals.TakeStopSignal() == 0) waker.Sleep(kNever, {signals.fd()});
  return absl::OkStatus();
}

void DefineFlags(CLI::App& app, Flags& flags) {
  CLI::App* run = app.add_subcommand("run", "Run a federation file");
  run->add_option("file", flags.file, "The federation file")->required();
  run->add_option("--seed", flags.seed, "The run's seed (default 0)")->type_name("N");
  run->add_option("--until", flags.until, "The last instant to run, such as 60s")
      ->type_name("TIME");
  run->add_option("--rate", flags.rate, "1 is real time, 2 twice as fast (default max)")
      ->type_name("R");
  run->add_option("--external", flags.external, "Leave this federate for you to start")
      ->type_name("NAME")
      ->allow_extra_args(false);
  run->add_flag("--trace", flags.trace, "Print a hash of all timestamped events");

  CLI::App* serve = app.add_subcommand("serve", "Run the services, or some of them");
  serve->add_option("names", flags.served, "The services to run (default all)")
      ->check(CLI::IsMember(services::ServiceNames()));
  serve->add_option("--port", flags.port,
                    "The port (default 7420, or 7421-7423 without the registry)");
  serve->add_option("--state", flags.state, "Where to keep state (default ~/.local/state/lrd)")
      ->type_name("FOLDER");

  CLI::App* status =
      app.add_subcommand("status", "Show the members, their times, and who is blocking");

  CLI::App* pause = app.add_subcommand("pause", "Stop every federate at one logical time");
  CLI::App* resume = app.add_subcommand("resume", "Let a paused run go on");
  CLI::App* rate = app.add_subcommand("rate", "Change how fast a run goes");
  rate->add_option("rate", flags.rate, "1 is real time; or max")->required();
  for (CLI::App* command : {pause, resume, rate}) {
    command->add_option("--federation", flags.federation, "Which, if several are running")
        ->type_name("NAME");
  }

  CLI::App* bench = app.add_subcommand("bench", "Measure a workload in real processes");
  bench->add_option("workload", flags.bench.workload)
      ->required()
      ->check(CLI::IsMember({"lockstep", "pingpong", "fanout", "ring", "phold", "objects",
                             "startup", "clock", "realtime"}));
  bench->add_option("--federates", flags.bench.federates, "How many (default 2)")
      ->check(CLI::Range(2, 1024));
  bench->add_option("--bytes", flags.bench.bytes, "The size of a message (default 64)")
      ->check(CLI::Range(16, 256 << 20));
  bench->add_option("--seconds", flags.bench.seconds, "How long to measure (default 2)")
      ->check(CLI::Range(0.01, 3600.0));
  bench
      ->add_option("--compute", flags.bench.compute,
                   "For lockstep: each federate's work in a step, such as 50us")
      ->type_name("TIME");
  bench->add_option("--objects", flags.bench.objects, "For objects: how many (default 1000)")
      ->check(CLI::Range(1, 10'000'000));
  bench
      ->add_option("--drift-ppm", flags.bench.drift_ppm,
                   "For clock: how far the oscillators are off (default 0)")
      ->check(CLI::Range(0.0, 400.0));
  bench->add_option("--discipline", flags.bench.discipline, "For clock: the rule that it follows")
      ->transform(CLI::IsMember({"default", "thesis"}, CLI::ignore_case));
  bench->add_option("--launcher", flags.bench.launcher,
                    "Words to put before each federate's command; {} is its number");

  for (CLI::App* command : {run, bench}) {
    command->add_option("--transport", flags.transport, "How data travels (default auto)")
        ->check(CLI::IsMember(TransportNames()));
  }
  for (CLI::App* command : {run, serve, bench}) {
    command->add_option("--interface", flags.run.interface, "The network to use (default loopback)")
        ->type_name("NAME")
        ->envname("LRD_INTERFACE");
  }
  for (CLI::App* command : {run, serve, status, pause, resume, rate, bench}) {
    command->add_option("--services", flags.run.services, "Where a running lrd serve is")
        ->type_name("HOST[:PORT]");
  }
  for (CLI::App* command : {run, status, pause, resume, rate, bench})
    command->add_flag("--json", flags.json, "Print one JSON object");
  // An unset shell variable would otherwise pass for a flag that was not given.
  for (CLI::Option* option : {run->get_option("--seed"), run->get_option("--until"),
                              run->get_option("--rate"), rate->get_option("rate")}) {
    option->check([](const std::string& value) { return value.empty() ? "it is empty" : ""; });
  }
}

absl::StatusOr<int> Dispatch(const CLI::App& app, Flags& flags) {
  if (app.get_subcommands().empty())
    return absl::InvalidArgumentError("name a command, such as run or status; see --help");
  if (app.got_subcommand("run")) return Run(flags);
  if (app.got_subcommand("serve")) LRD_RETURN_IF_ERROR(Serve(flags));
  if (app.got_subcommand("status"))
    LRD_RETURN_IF_ERROR(PrintStatus(flags.run.services, flags.json));
  if (app.got_subcommand("pause") || app.got_subcommand("resume") || app.got_subcommand("rate")) {
    v1::SetPaceRequest request;
    if (flags.rate) {
      LRD_ASSIGN_OR_RETURN(const double rate, model::ParseRate(*flags.rate));
      request.set_rate(rate);
    } else {
      request.set_paused(app.got_subcommand("pause"));
    }
    LRD_RETURN_IF_ERROR(ChangePace(flags.run.services, flags.federation, request, flags.json));
  }
  if (app.got_subcommand("bench")) {
    for (const auto& [flag, workload] : {std::pair("--compute", "lockstep"),
                                         {"--objects", "objects"},
                                         {"--drift-ppm", "clock"},
                                         {"--discipline", "clock"}}) {
      if (app.get_subcommand("bench")->count(flag) > 0 && flags.bench.workload != workload) {
        return absl::InvalidArgumentError(
            absl::StrCat(flag, " is only for the workload ", workload));
      }
    }
    flags.bench.json = flags.json;
    flags.bench.transport = TransportOf(flags.transport.value_or("auto"));
    LRD_RETURN_IF_ERROR(RunBench(flags.bench, flags.run));
  }
  return 0;
}

int Main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "bench-federate") return RunBenchFederate();
  // gRPC's own log lines only repeat, less clearly, what we report ourselves.
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);

  CLI::App app("LRD, a lightweight run-time for distributed simulation", "lrd");
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", "lrd 0.1.0");
  Flags flags;
  DefineFlags(app, flags);
  absl::Status parsed;
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    flags.json = std::count(argv, argv + argc, std::string_view("--json")) != 0;
    parsed = absl::InvalidArgumentError(absl::StrCat(error.what(), "; see --help"));
  }
  const absl::StatusOr<int> result = parsed.ok() ? Dispatch(app, flags) : parsed;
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
