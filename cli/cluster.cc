#include "cli/cluster.h"

#include <chrono>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "federates/gateway/gateway.h"
#include "net/discovery.h"
#include "net/files.h"
#include "net/status.h"
#include "proto/client.h"
#include "proto/groups.h"

namespace lrd::cli {
namespace {

constexpr Duration kSeekTime = std::chrono::seconds(3);
constexpr Duration kGlance = std::chrono::milliseconds(500);

class HostedGateway final : public services::Hosted {
 public:
  explicit HostedGateway(std::function<Options()> base)
      : gateway_(gateway::Gateway::Create(std::move(base))) {}
  grpc::Service* service() override { return gateway_->service(); }

 private:
  std::unique_ptr<gateway::Gateway> gateway_;
};

// The address of a running `lrd serve`, or "". A busy one must not be missed, since it has the
// nodes.
std::string FindLasting(const Cluster& cluster) {
  if (std::string named = net::Environment("LRD_SERVICES"); !named.empty()) return named;
  if (!cluster.interface.IsLoopback()) {
    const auto found =
        net::Seek(cluster.interface, rpc::kDefaultPort, cluster.credential, Now() + kSeekTime);
    return found.ok() && !found->temporary ? found->address.ToString() : "";
  }
  const auto client = rpc::Client::Create("", cluster.credential);
  if (!client.ok()) return "";
  const auto ask = [&](Duration patience) {
    return (*client)->Call(&rpc::TaskGroups::ListNodes, v1::Empty(), Now() + patience);
  };
  auto nodes = ask(kGlance);
  if (!nodes.ok() && !absl::StrContains(nodes.status().message(), "nothing is listening"))
    nodes = ask(kSeekTime);
  return nodes.ok() && !nodes->temporary() ? (*client)->addresses() : "";
}

absl::Status StartServices(Cluster& cluster, const std::string& ports) {
  services::Server::Options options{
      .interface = cluster.interface, .credential = cluster.credential, .temporary = true};
  if (!ports.empty()) {
    LRD_ASSIGN_OR_RETURN(options.federate_ports, net::ParsePorts(ports));
  }
  // On the usual port if it is free, so that nodes and `lrd status` need no flag.
  auto started = StartServer(options);
  options.port = 0;
  LRD_ASSIGN_OR_RETURN(cluster.server, started.ok() ? std::move(started) : StartServer(options));
  const std::string address = cluster.server->address().ToString();
  LRD_ASSIGN_OR_RETURN(cluster.addresses, rpc::Client::Create(address, cluster.credential));
  if (cluster.server->address().port != rpc::kDefaultPort) {
    absl::FPrintF(stderr, "lrd: port %d is taken, so this run's services are at %s\n",
                  rpc::kDefaultPort, address);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<services::Server>> StartServer(services::Server::Options options) {
  const Options base{.interface = options.interface.given, .credential = options.credential.path};
  options.guest = [base](const services::Server& server) {
    return std::make_unique<HostedGateway>([base, &server] {
      Options own = base;
      own.services = server.address().ToString();
      return own;
    });
  };
  return services::Server::Start(options);
}

absl::StatusOr<std::unique_ptr<rpc::Client>> Connect(const Whereabouts& where) {
  LRD_ASSIGN_OR_RETURN(const net::Credential credential, net::LoadCredential(""));
  if (where.interface.empty()) return rpc::Client::Create(where.services, credential);
  LRD_ASSIGN_OR_RETURN(const net::Interface interface, net::FindInterface(where.interface));
  return rpc::Client::Connect(where.services, credential, interface, Now() + kSeekTime);
}

absl::StatusOr<v1::Group> FindRunning(rpc::Client& client, const std::string& name) {
  LRD_ASSIGN_OR_RETURN(v1::Group group,
                       client.Call(&rpc::TaskGroups::Find, rpc::Ref(name), Now() + kSeekTime));
  if (!IsOver(group)) return group;
  return absl::NotFoundError(absl::StrFormat("no federation %sis running; %s has ended",
                                             name.empty() ? "" : "of that name ",
                                             group.federation()));
}

absl::StatusOr<Cluster> Cluster::Open(const Whereabouts& where, Need need) {
  Cluster cluster;
  LRD_ASSIGN_OR_RETURN(cluster.interface, net::FindInterface(where.interface));
  const bool may_start = where.services.empty() && need != Need::kLasting;
  absl::StatusOr<net::Credential> credential = net::LoadCredential("");
  if (may_start && !credential.ok()) {
    credential = net::LoadOrCreateCredential("");
    if (credential.ok() && !cluster.interface.IsLoopback()) {
      absl::FPrintF(
          stderr, "lrd: made a new credential; to join a cluster, replace %s with the cluster's\n",
          credential->path);
    }
  }
  LRD_ASSIGN_OR_RETURN(cluster.credential, std::move(credential));
  const std::string addresses =
      may_start && need == Need::kAny ? FindLasting(cluster) : where.services;
  if (may_start && addresses.empty()) {
    LRD_RETURN_IF_ERROR(StartServices(cluster, where.ports));
    if (need == Need::kAny) {
      absl::FPrintF(
          stderr,
          "lrd: found no lrd serve with the credential %s, so this run has services of its own\n",
          cluster.credential.path);
    }
    return cluster;
  }
  if (!where.ports.empty())
    return absl::InvalidArgumentError(
        "these services are running already; give --ports to their lrd serve");
  LRD_ASSIGN_OR_RETURN(
      cluster.addresses,
      rpc::Client::Connect(addresses, cluster.credential, cluster.interface, Now() + kSeekTime));
  return cluster;
}

absl::StatusOr<std::unique_ptr<rpc::Client>> Cluster::NewClient() const {
  return rpc::Client::Create(addresses->addresses(), credential);
}

}  // namespace lrd::cli
