#ifndef LRD_SERVICES_SERVER_H_
#define LRD_SERVICES_SERVER_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "net/address.h"
#include "net/credential.h"
#include "services/hosted.h"

namespace lrd::services {

// The services' short names: "registry", "task-group", "time" and "data".
std::vector<std::string> ServiceNames();

// Any of the services, behind one port, with mutual TLS, health, reflection and the directory.
class Server {
 public:
  struct Options {
    std::vector<std::string> services = ServiceNames();
    // The server listens on this, and also on loopback unless the port is 0.
    net::Interface interface;
    // 0 takes any free one. By default 7420 with the registry, and 7421 to 7423 without.
    std::optional<uint16_t> port;
    // Where the registry is, if it is not here. By default on this host.
    std::string registry_address;
    // Where the services keep their state. If empty, it lasts as long as the server.
    std::string state_folder;
    net::Credential credential;
    // The server is one `lrd run`'s own.
    bool temporary = false;
    net::PortRange federate_ports = net::kDefaultPorts;
    int calls_per_second = 5000;  // For each client.
    std::string metrics_address;  // As for MetricsServer; empty for none.

    // If set, the state is there instead, and the services stand by while another process leads
    // them.
    std::string etcd_url;
    // Tells of its taking over, and of trouble. Runs on any thread.
    std::function<void(const std::string&)> log = [](const std::string& /*line*/) {};
    // The server cannot go on as it is, because it has been deposed. Must not return.
    std::function<void()> on_deposed;

    // Makes a further service for the same port. That may happen again, since a standby listens
    // anew when it takes over.
    std::function<std::unique_ptr<Hosted>(const Server&)> guest;
  };

  // Fails with ALREADY_EXISTS if the port is taken.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const Options& options);
  virtual ~Server() = default;

  virtual net::Address address() const = 0;
  virtual bool is_standing_by() const = 0;
  // How many calls have come in.
  virtual uint64_t call_count() const = 0;
};

}  // namespace lrd::services

#endif  // LRD_SERVICES_SERVER_H_
