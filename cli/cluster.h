#ifndef LRD_CLI_CLUSTER_H_
#define LRD_CLI_CLUSTER_H_

// How a command reaches the services.

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "net/address.h"
#include "net/credential.h"
#include "proto/task_group.pb.h"
#include "services/server.h"

namespace lrd::rpc {
class Client;
}

namespace lrd::cli {

// As the flags have it.
struct Whereabouts {
  std::string services;
  std::string interface;
  std::string ports;  // For services that the command starts.
};

// Starts services, with the gateway beside them.
absl::StatusOr<std::unique_ptr<services::Server>> StartServer(services::Server::Options options);

// For a command that only asks or tells the services something.
absl::StatusOr<std::unique_ptr<rpc::Client>> Connect(const Whereabouts& where);

// The one group under way with that id or name; or, if that is empty, the only one.
absl::StatusOr<v1::Group> FindRunning(rpc::Client& client, const std::string& name);

// The services on which a command runs its federations.
struct Cluster {
  enum class Need {
    kOwn,      // Unless an address is given, it starts services of its own.
    kAny,      // It does so only if it finds no lasting ones, which the nodes would be with.
    kLasting,  // It never does.
  };

  static absl::StatusOr<Cluster> Open(const Whereabouts& where, Need need);
  absl::StatusOr<std::unique_ptr<rpc::Client>> NewClient() const;

  net::Interface interface;
  net::Credential credential;
  // Only keeps the addresses, standbys included, for new clients.
  std::shared_ptr<rpc::Client> addresses;
  std::unique_ptr<services::Server> server;  // Null unless they are its own.
};

}  // namespace lrd::cli

#endif  // LRD_CLI_CLUSTER_H_
