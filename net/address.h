// IPv4 addresses and network interfaces.

#ifndef LRD_NET_ADDRESS_H_
#define LRD_NET_ADDRESS_H_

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

  friend bool operator==(const Address&, const Address&) = default;
};

// Resolves "HOST" or "HOST:PORT".
absl::StatusOr<Address> Resolve(std::string_view text, uint16_t default_port = 0);

struct Interface {
  std::string name;
  uint32_t ip = 0;
  int mtu = 0;

  bool IsLoopback() const { return Address{ip}.IsLoopback(); }
};

// Finds an interface by its name or by one of its addresses. An empty name means loopback.
absl::StatusOr<Interface> FindInterface(std::string_view name);

}  // namespace lrd::net

#endif  // LRD_NET_ADDRESS_H_
