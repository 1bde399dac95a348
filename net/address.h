// IPv4 addresses and network interfaces.

#ifndef LRD_NET_ADDRESS_H_
#define LRD_NET_ADDRESS_H_

#include <netinet/in.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace lrd::net {

inline constexpr uint32_t kLoopbackIp = 0x7f000001;

struct Address {
  uint32_t ip = 0;  // In host order.
  uint16_t port = 0;

  bool IsLoopback() const { return ip >> 24 == 127; }
  // "10.0.0.1:7420".
  std::string ToString() const;
  std::string Host() const;

  friend bool operator==(const Address&, const Address&) = default;
};

// Resolves "HOST" or "HOST:PORT".
absl::StatusOr<Address> Resolve(std::string_view text, uint16_t default_port = 0);

// Both ends included.
struct PortRange {
  uint16_t first = 0;
  uint16_t last = 0;
};

// Below the ports that Linux hands out by itself, and enough for the most members on one host.
inline constexpr PortRange kDefaultPorts = {27400, 29999};

// Reads "FIRST-LAST".
absl::StatusOr<PortRange> ParsePorts(std::string_view text);

struct Interface {
  std::string name;
  uint32_t ip = 0;
  int mtu = 0;
  uint32_t netmask = 0;
  std::string given;  // What it was found by.
  PortRange ports;    // Where its sockets get their ports. By default, the system chooses.

  bool IsLoopback() const { return Address{ip}.IsLoopback(); }
};

// Finds an interface by its name, one of its addresses, or its network, as in "10.1.0.0/16". An
// empty name means loopback.
absl::StatusOr<Interface> FindInterface(std::string_view name);

// Binds a socket to `ip`, at any free port of the range, and returns that port.
absl::StatusOr<uint16_t> Bind(int socket, uint32_t ip, PortRange ports);

sockaddr_in ToSockaddr(const Address& address);

std::string HostName();

}  // namespace lrd::net

#endif  // LRD_NET_ADDRESS_H_
