#include "cli/flags.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "model/text.h"
#include "services/node/catalogue.h"

namespace lrd::cli {
namespace {

// For a flag that is given once for each name.
CLI::Option* AddNames(CLI::App& command, const std::string& flag, std::vector<std::string>& names,
                      const std::string& help) {
  return command.add_option(flag, names, help)->type_name("NAME")->allow_extra_args(false);
}

// The flags that `run` and `replay` share.
void DefineConduct(CLI::App& command, Flags& flags) {
  command.add_option("--param", flags.run.parameters, "Set a parameter")
      ->type_name("[FEDERATE.]NAME=VALUE")
      ->allow_extra_args(false);
  command
      .add_option("--time-limit", flags.run.time_limit,
                  "Fail a run that takes longer (default none; 1h in an experiment)")
      ->type_name("TIME");
  command.add_flag("--trace", flags.run.trace, "Print a hash of all timestamped events");
  command.add_flag("--monitor", flags.run.monitor, "Serve a page that shows the run");
  CLI::Option* record =
      command.add_option("--record", flags.record.path, "Store every message there")
          ->type_name("FILE");
  command.add_flag("--overwrite", flags.record.overwrite, "In place of an earlier recording")
      ->needs(record);
}

CLI::App* DefineRun(CLI::App& app, Flags& flags) {
  CLI::App* run = app.add_subcommand("run", "Run a federation file, once or as an experiment");
  run->add_option("file", flags.run.file, "The federation file")->required();
  CLI::Option* seed =
      run->add_option("--seed", flags.run.seed, "The run's seed (default 0)")->type_name("N");
  run->add_option("--until", flags.run.until, "The last instant to run, such as 60s")
      ->type_name("TIME");
  run->add_option("--rate", flags.rate, "1 is real time, 2 twice as fast (default max)")
      ->type_name("R");
  CLI::Option* external =
      AddNames(*run, "--external", flags.run.external, "Leave this federate for you to start");
  DefineConduct(*run, flags);
  run->add_flag("--queue", flags.run.queue, "Wait for the nodes and slots that the models need");
  CLI::Option* detach =
      run->add_flag("--detach", flags.run.detach, "Print the task's id, and leave it to the nodes");

  CLI::Option* every = run->add_option("--checkpoint-every", flags.run.checkpoint_every,
                                       "Save at each multiple of this logical time")
                           ->type_name("TIME")
                           ->excludes(detach)
                           ->group("Checkpoints");
  run->add_option("--checkpoint", flags.checkpoint,
                  "Where to keep the newest (default NAME.checkpoint)")
      ->type_name("FILE")
      ->needs(every)
      ->group("Checkpoints");
  CLI::Option* restore =
      run->add_option("--restore", flags.run.restore, "Go on from this checkpoint")
          ->type_name("FILE")
          ->excludes(seed)
          ->group("Checkpoints");

  ExperimentOptions& experiment = flags.experiment;
  run->add_option("--seeds", experiment.seeds, "One run for each seed, such as 1..500")
      ->type_name("LIST")
      ->excludes(seed, external, detach, every, restore)
      ->group("Experiments");
  run->add_option("--sweep", experiment.sweeps, "And for each of these values")
      ->type_name("[FEDERATE.]NAME=LIST")
      ->allow_extra_args(false)
      ->excludes(external, detach, every)
      ->group("Experiments");
  run->add_option("--out", experiment.folder, "For the logs and results.csv (default NAME-results)")
      ->type_name("FOLDER")
      ->group("Experiments");
  run->add_option("--jobs", experiment.jobs, "How many runs at once (default by cores or slots)")
      ->check(CLI::Range(1, 256))
      ->group("Experiments");
  run->add_flag("--retry", experiment.retry, "Make again the runs that were not clean")
      ->group("Experiments");
  for (const char* watcher : {"--record", "--monitor"})
    run->get_option(watcher)->excludes(detach, "--seeds", "--sweep");
  return run;
}

CLI::App* DefineReplay(CLI::App& app, Flags& flags) {
  CLI::App* replay =
      app.add_subcommand("replay", "Run some federates again, against a recording of the rest");
  replay->add_option("recording", flags.recordings)
      ->required()
      ->expected(1)
      ->allow_extra_args(false);
  replay->add_option("file", flags.replay.federation_file,
                     "The federation file, which says how to start them");
  CLI::Option* live = AddNames(*replay, "--live", flags.replay.live,
                               "Run this federate, and stand in for the rest");
  AddNames(*replay, "--stand-in", flags.replay.stand_ins,
           "Stand in for this federate, and run the rest")
      ->excludes(live);
  AddNames(*replay, "--external", flags.replay.external, "Leave this federate for you to start");
  replay->add_option("--rate", flags.rate, "1 is real time; or max (default as recorded)")
      ->type_name("R");
  DefineConduct(*replay, flags);
  return replay;
}

// The commands that only read recordings.
void DefineReaders(CLI::App& app, Flags& flags) {
  ExportOptions& options = flags.exporting;
  CLI::App* exporter = app.add_subcommand("export", "Print a recording as CSV or JSON Lines");
  exporter->add_option("recording", flags.recordings)->required()->expected(1);
  exporter->add_option("--format", options.format, "(default csv)")
      ->transform(CLI::IsMember({"csv", "jsonl"}, CLI::ignore_case));
  AddNames(*exporter, "--class", options.classes, "Only this class, with its subclasses");
  exporter->add_option("--from", options.from, "Only from this time on")->type_name("TIME");
  exporter->add_option("--until", options.until, "Only up to this time")->type_name("TIME");
  CLI::App* diff =
      app.add_subcommand("diff", "Show the first event at which two recordings differ");
  diff->add_option("recordings", flags.recordings)->required()->expected(2);
  diff->add_flag("--json", flags.json, "Print one JSON object");
  for (CLI::App* command : {exporter, diff})
    AddNames(*command, "--federate", options.federates, "Only what this federate sent");
}

CLI::App* DefineServe(CLI::App& app, Flags& flags) {
  CLI::App* serve = app.add_subcommand("serve", "Run the services, or some of them");
  serve->add_option("names", flags.serve.names, "The services to run (default all)")
      ->check(CLI::IsMember(services::ServiceNames()));
  serve->add_option("--port", flags.serve.port,
                    "The port (default 7420, or 7421-7423 without the registry)");
  CLI::Option* state = serve
                           ->add_option("--state", flags.serve.state,
                                        "Where to keep state (default ~/.local/state/lrd)")
                           ->type_name("FOLDER");
  serve
      ->add_option("--store", flags.serve.store,
                   "Keep it in etcd instead, so that standbys can take over")
      ->type_name("etcd://HOST[:PORT],...")
      ->excludes(state);
  serve
      ->add_option("--max-calls", flags.serve.max_calls,
                   "Calls a second for each client (default 5000)")
      ->check(CLI::Range(10, 1'000'000));
  return serve;
}

CLI::App* DefineNode(CLI::App& app, Flags& flags) {
  CLI::App* node = app.add_subcommand("node", "Offer a catalogue's models, and wait for tasks");
  node->add_option("--catalogue,--catalog", flags.node.catalogue, "The models that it may start")
      ->type_name("FILE")
      ->required();
  node->add_option("--name", flags.node.name, "What to call it (default HOST@ADDRESS)");
  node->add_option("--slots", flags.node.slots,
                   "How many federates at once (default the catalogue's, or one for each core)")
      ->check(CLI::Range(1, services::kMaxSlots));
  node->add_option("--label", flags.node.labels, "A label on top of the catalogue's")
      ->type_name("NAME[=VALUE]")
      ->allow_extra_args(false);
  node->add_option("--work", flags.node.work,
                   "For the tasks' folders (default ~/.local/state/lrd/tasks)")
      ->type_name("FOLDER");
  return node;
}

CLI::App* DefineBench(CLI::App& app, Flags& flags) {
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
  bench->add_flag("--recorded", flags.bench.recorded, "Record the run, in a file that is not kept");
  bench->add_option("--launcher", flags.bench.launcher,
                    "Words to put before each federate's command; {} is its number");
  bench->add_option("--program", flags.bench.program,
                    "The federates' command, in place of the built-in C++ one");
  return bench;
}

void Define(CLI::App& app, Flags& flags) {
  CLI::App* run = DefineRun(app, flags);
  CLI::App* serve = DefineServe(app, flags);
  CLI::App* node = DefineNode(app, flags);
  app.add_subcommand("status", "Show the members, their times, and who is blocking");
  app.add_subcommand("nodes", "List the nodes");
  app.add_subcommand("models", "List the models that they offer");
  app.add_subcommand("tasks", "List the runs that are queued, running or lately ended");
  CLI::App* follow =
      app.add_subcommand("follow", "Show a task's output until it ends, and then its summary");
  CLI::App* stop = app.add_subcommand("stop", "End a task");
  follow->add_option("task", flags.federation, "Its id or name, if there are several");
  stop->add_option("task", flags.federation, "Its id or name")->required();
  CLI::App* pause = app.add_subcommand("pause", "Stop every federate at one logical time");
  CLI::App* resume = app.add_subcommand("resume", "Let a paused run go on");
  CLI::App* rate = app.add_subcommand("rate", "Change how fast a run goes");
  rate->add_option("rate", flags.rate, "1 is real time; or max")->required();
  CLI::App* save = app.add_subcommand("save", "Take a checkpoint of a run, which goes on");
  save->add_option("file", flags.checkpoint, "Where to write it (default NAME.checkpoint)");
  save->add_option("--at", flags.save_at, "The logical time (default as soon as possible)")
      ->type_name("TIME");
  CLI::App* dis = app.add_subcommand("dis", "Bridge a paced run and a DIS exercise");
  AddDisFlags(*dis, flags.dis);
  CLI::App* monitor =
      app.add_subcommand("monitor", "Serve a page that shows the runs, or plays a recording");
  monitor->add_option("recording", flags.recordings)->expected(1);
  monitor->add_option("--port", flags.monitor_port, "On loopback (default any)");
  CLI::App* replay = DefineReplay(app, flags);
  for (CLI::App* command : {pause, resume, rate, save, dis, monitor}) {
    command->add_option("--federation", flags.federation, "Which, if several are running")
        ->type_name("NAME");
  }
  app.add_subcommand("doctor", "Test a cluster, and say what to fix");
  CLI::App* bench = DefineBench(app, flags);

  for (CLI::App* command : {run, replay, bench}) {
    command->add_option("--transport", flags.transport, "How data travels (default auto)")
        ->check(CLI::IsMember(TransportNames()));
  }
  for (CLI::App* command : {run, replay, serve, bench}) {
    command->add_option("--ports", flags.where.ports, "The federates' ports (default 27400-29999)")
        ->type_name("FIRST-LAST");
  }
  for (CLI::App* command : {serve, node}) {
    command->add_option("--metrics", flags.metrics, "Serve Prometheus metrics there")
        ->type_name("[HOST:]PORT");
  }
  for (CLI::App* command : app.get_subcommands({})) {
    command
        ->add_option("--interface", flags.where.interface, "The network to use (default loopback)")
        ->type_name("NAME")
        ->envname("LRD_INTERFACE");
    command->add_option("--services", flags.where.services, "Where a running lrd serve is")
        ->type_name("HOST[:PORT],...");
    if (command != serve && command != node && command != dis && command != monitor)
      command->add_flag("--json", flags.json, "Print one JSON object");
  }
  DefineReaders(app, flags);
  CLI::App* fresh = app.add_subcommand("new", "Write a small federation to start from");
  fresh->add_option("language", flags.new_federation.language)
      ->required()
      ->transform(CLI::IsMember({"cpp", "python"}, CLI::ignore_case));
  fresh->add_option("folder", flags.new_federation.folder, "Where to write it")->required();
  CLI::App* show = app.add_subcommand("fom", "Work with HLA object models")
                       ->require_subcommand(1)
                       ->add_subcommand("show", "Print the model that the modules make together");
  show->add_option("files", flags.modules, "IEEE 1516 XML")->required();
  show->add_flag("--json", flags.json, "Print one JSON object");
  // An unset shell variable would otherwise pass for a flag that was not given.
  for (CLI::Option* option :
       {run->get_option("--seed"), run->get_option("--seeds"), run->get_option("--until"),
        run->get_option("--rate"), run->get_option("--restore"), run->get_option("--checkpoint"),
        run->get_option("--checkpoint-every"), run->get_option("--record"),
        replay->get_option("--record"), save->get_option("--at"), rate->get_option("rate"),
        stop->get_option("task"), serve->get_option("--store"), fresh->get_option("folder")}) {
    option->check([](const std::string& value) { return value.empty() ? "it is empty" : ""; });
  }
}

absl::Status CheckTogether(const CLI::App& command, const Flags& flags) {
  if (flags.command == "run" && flags.experiment.seeds.empty() && flags.experiment.sweeps.empty()) {
    for (const char* flag : {"--out", "--jobs", "--retry"}) {
      if (command.count(flag) > 0)
        return absl::InvalidArgumentError(
            absl::StrCat(flag, " is only for an experiment, with --seeds or --sweep"));
    }
  }
  if (flags.command != "bench") return absl::OkStatus();
  for (const auto& [flag, workload] : {std::pair("--compute", "lockstep"),
                                       {"--objects", "objects"},
                                       {"--drift-ppm", "clock"},
                                       {"--discipline", "clock"}}) {
    if (command.count(flag) > 0 && flags.bench.workload != workload) {
      return absl::InvalidArgumentError(absl::StrCat(flag, " is only for the workload ", workload));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ParseFlags(int argc, char** argv, Flags& flags) {
  CLI::App app("LRD, a lightweight run-time for distributed simulation", "lrd");
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", "lrd 0.1.0");
  Define(app, flags);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) {
      app.exit(error);
      return absl::OkStatus();
    }
    flags.json = std::count(argv, argv + argc, std::string_view("--json")) != 0;
    if (argc > 1 && argv[1][0] != '-' && app.get_subcommands().empty()) {
      std::vector<std::string> names;
      for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
      return absl::InvalidArgumentError(
          absl::StrCat("there is no command ", model::Suggest(argv[1], names)));
    }
    return absl::InvalidArgumentError(absl::StrCat(error.what(), "; see --help"));
  }
  if (app.get_subcommands().empty())
    return absl::InvalidArgumentError("name a command, such as run or status; see --help");
  flags.command = app.get_subcommands()[0]->get_name();
  return CheckTogether(*app.get_subcommands()[0], flags);
}

}  // namespace lrd::cli
