#include "cli/daemons.h"

#include <unistd.h>

#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/doctor.h"
#include "net/files.h"
#include "net/signals.h"
#include "net/status.h"
#include "services/node/node.h"
#include "services/server.h"

namespace lrd::cli {
namespace {

void Log(const std::string& line) { absl::FPrintF(stderr, "lrd: %s\n", line); }

absl::StatusOr<std::string> StateFolder() {
  return net::UserFolder("XDG_STATE_HOME", ".local/state");
}

}  // namespace

absl::Status Serve(const Flags& flags, char** argv) {
  net::Signals signals;
  const Flags::Serve& serve = flags.serve;
  services::Server::Options options{.port = serve.port,
                                    .registry_address = flags.where.services,
                                    .state_folder = serve.state,
                                    .metrics_address = flags.metrics,
                                    .etcd_url = serve.store,
                                    .log = Log};
  options.on_deposed = [&signals, argv, program = std::filesystem::read_symlink("/proc/self/exe")] {
    if (signals.Received() != 0) _exit(0);
    Log("this copy has been deposed, and starts afresh");
    execv(program.c_str(), argv);
    _exit(1);
  };
  if (!serve.names.empty()) options.services = serve.names;
  if (serve.max_calls) options.calls_per_second = *serve.max_calls;
  if (!flags.where.ports.empty()) {
    LRD_ASSIGN_OR_RETURN(options.federate_ports, net::ParsePorts(flags.where.ports));
  }
  LRD_ASSIGN_OR_RETURN(options.interface, net::FindInterface(flags.where.interface));
  // A service that joins others must share their credential, so it does not make its own.
  LRD_ASSIGN_OR_RETURN(options.credential, flags.where.services.empty()
                                               ? net::LoadOrCreateCredential("")
                                               : net::LoadCredential(""));
  if (options.state_folder.empty()) {
    LRD_ASSIGN_OR_RETURN(options.state_folder, StateFolder());
    if (serve.port) absl::StrAppend(&options.state_folder, "/port-", *serve.port);
  }
  LRD_ASSIGN_OR_RETURN(const auto server, StartServer(options));
  Log(absl::StrCat(server->is_standing_by() ? "standing by for " : "serving ",
                   absl::StrJoin(options.services, ", "), " at ", server->address().ToString()));
  if (!options.interface.IsLoopback())
    Log(absl::StrCat("each host needs a copy of ", options.credential.path));
  signals.Wait();
  return absl::OkStatus();
}

absl::Status OfferModels(const Flags& flags) {
  net::Signals signals;
  const Flags::Node& node = flags.node;
  services::NodeOptions options{.name = node.name,
                                .services = flags.where.services,
                                .work_folder = node.work,
                                .metrics_address = flags.metrics,
                                .log = Log};
  if (options.services.empty()) options.services = net::Environment("LRD_SERVICES");
  LRD_ASSIGN_OR_RETURN(options.catalogue, services::ReadCatalogue(node.catalogue));
  services::Catalogue& catalogue = options.catalogue;
  catalogue.entries.push_back(ProbeEntry());
  catalogue.slots = node.slots.value_or(catalogue.slots.value_or(services::CoreCount()));
  for (const std::string& label : node.labels)
    LRD_RETURN_IF_ERROR(services::AddLabel(label, catalogue.labels));
  LRD_ASSIGN_OR_RETURN(options.interface, net::FindInterface(flags.where.interface));
  LRD_ASSIGN_OR_RETURN(options.credential, net::LoadCredential(""));
  if (options.name.empty())
    options.name = absl::StrCat(net::HostName(), "@", net::Address{options.interface.ip}.Host());
  if (options.work_folder.empty()) {
    LRD_ASSIGN_OR_RETURN(options.work_folder, StateFolder());
    options.work_folder += "/tasks";
  }
  return services::RunNode(options, signals);
}

}  // namespace lrd::cli
