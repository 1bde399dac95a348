#include "cli/dis.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "absl/strings/str_format.h"
#include "cli/pace.h"
#include "federates/dis/bridge.h"
#include "federates/dis/settings.h"
#include "net/address.h"
#include "net/files.h"
#include "net/signals.h"
#include "net/status.h"
#include "proto/client.h"

namespace lrd::cli {
namespace {

absl::StatusOr<dis::Settings> SettingsOf(const DisOptions& options) {
  LRD_ASSIGN_OR_RETURN(dis::Settings settings,
                       options.file.empty() ? dis::Settings() : dis::ReadSettings(options.file));
  settings.interface = options.interface.value_or(settings.interface);
  settings.address = options.address.value_or(settings.address);
  settings.port = options.port.value_or(settings.port);
  settings.version = options.version.value_or(settings.version);
  settings.exercise = options.exercise.value_or(settings.exercise);
  settings.site = options.site.value_or(settings.site);
  settings.application = options.application.value_or(settings.application);
  settings.obey_freeze |= options.obey_freeze;
  if (options.direction) {
    const std::vector<std::string> names = dis::DirectionNames();
    settings.direction =
        static_cast<dis::Direction>(std::ranges::find(names, *options.direction) - names.begin());
  }
  return settings;
}

std::string Choose(const std::string& flag, const char* variable) {
  return flag.empty() ? net::Environment(variable) : flag;
}

}  // namespace

void AddDisFlags(CLI::App& command, DisOptions& options) {
  const auto number = [&](const char* flag, std::optional<int>& value, const char* help, int min,
                          int max) {
    command.add_option(flag, value, help)->check(CLI::Range(min, max))->group("DIS");
  };
  command.add_option("settings", options.file, "A YAML file of the bridge's settings");
  command.add_option("--name", options.name, "The federate's name (default dis)")
      ->type_name("NAME");
  command
      .add_option("--dis-interface", options.interface, "The exercise's network (default loopback)")
      ->type_name("NAME")
      ->group("DIS");
  command
      .add_option("--address", options.address,
                  "A multicast group or a host to send to (default broadcast)")
      ->type_name("HOST[:PORT]")
      ->group("DIS");
  number("--port", options.port, "The exercise's port (default 3000)", 1, 65535);
  number("--exercise", options.exercise, "The exercise's id (default 1)", 1, 255);
  number("--site", options.site, "The bridge's site (default 1)", 1, dis::Settings::kLastAddress);
  number("--application", options.application, "The bridge's application (default 7420)", 1,
         dis::Settings::kLastAddress);
  number("--dis-version", options.version, "The version to send (default 7)", 6, 7);
  command
      .add_option("--direction", options.direction, "Into the run, out of it, or both (default)")
      ->transform(CLI::IsMember(dis::DirectionNames(), CLI::ignore_case))
      ->group("DIS");
  command
      .add_flag("--obey-freeze", options.obey_freeze,
                "Let anybody in the exercise pause and resume the run")
      ->group("DIS");
}

absl::Status RunDis(const DisOptions& options, const Whereabouts& where,
                    const std::string& federation) {
  net::Signals signals;
  LRD_ASSIGN_OR_RETURN(const dis::Settings settings, SettingsOf(options));
  Options joining;
  joining.name = Choose(options.name, "LRD_NAME");
  if (joining.name.empty()) joining.name = "dis";
  joining.federation = Choose(federation, "LRD_FEDERATION");
  joining.services = where.services;
  joining.interface = where.interface;
  joining.log = [](const std::string& line) { absl::FPrintF(stderr, "%s\n", line); };
  joining.interrupted = [&] { return signals.Received() != 0; };
  // Anybody can speak DIS, so it never follows LRD on to a network unasked.
  LRD_ASSIGN_OR_RETURN(const net::Interface own, net::FindInterface(where.interface));
  if (settings.interface.empty() && !own.IsLoopback())
    joining.log("DIS stays on loopback until --dis-interface names a network");
  return dis::RunBridge(settings, joining, [&](bool paused) -> absl::Status {
    LRD_ASSIGN_OR_RETURN(const auto client, Connect(where));
    v1::SetPaceRequest request;
    request.set_paused(paused);
    return ChangePace(*client, joining.federation, request, /*json=*/false);
  });
}

}  // namespace lrd::cli
