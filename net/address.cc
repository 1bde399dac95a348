#include "net/address.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <sys/ioctl.h>

#include <cerrno>
#include <climits>
#include <random>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "net/descriptor.h"

namespace lrd::net {
namespace {

std::string IpToString(uint32_t ip) {
  return absl::StrCat(ip >> 24, ".", ip >> 16 & 255, ".", ip >> 8 & 255, ".", ip & 255);
}

bool IsInNetwork(uint32_t ip, std::string_view network) {
  const size_t slash = network.find('/');
  in_addr base{};
  uint32_t bits = 0;
  return slash != std::string_view::npos &&
         inet_pton(AF_INET, std::string(network.substr(0, slash)).c_str(), &base) == 1 &&
         absl::SimpleAtoi(network.substr(slash + 1), &bits) && bits >= 1 && bits <= 32 &&
         (ip ^ ntohl(base.s_addr)) >> (32 - bits) == 0;
}

uint32_t IpOf(const sockaddr* address) {
  return ntohl(reinterpret_cast<const sockaddr_in*>(address)->sin_addr.s_addr);
}

}  // namespace

std::string Address::ToString() const { return absl::StrCat(IpToString(ip), ":", port); }

std::string Address::Host() const { return IpToString(ip); }

sockaddr_in ToSockaddr(const Address& address) {
  return {.sin_family = AF_INET, .sin_port = htons(address.port), .sin_addr = {htonl(address.ip)}};
}

absl::StatusOr<PortRange> ParsePorts(std::string_view text) {
  const size_t dash = text.find('-');
  uint32_t first = 0;
  uint32_t last = 0;
  if (dash == std::string_view::npos || !absl::SimpleAtoi(text.substr(0, dash), &first) ||
      !absl::SimpleAtoi(text.substr(dash + 1), &last) || first < 1024 || last > 65535 ||
      last < first || last - first < 2) {
    return absl::InvalidArgumentError(absl::StrCat(
        "'", text,
        "' is not a range of at least three ports from 1024 to 65535, such as 27400-29999"));
  }
  return PortRange{static_cast<uint16_t>(first), static_cast<uint16_t>(last)};
}

absl::StatusOr<uint16_t> Bind(int socket, uint32_t ip, PortRange ports) {
  const uint32_t count = ports.last - ports.first + 1;
  // From a random place, so that a port is seldom taken again while others still remember it.
  const uint32_t start = std::random_device()() % count;
  for (uint32_t i = 0; i < count; ++i) {
    sockaddr_in address =
        ToSockaddr({ip, static_cast<uint16_t>(ports.first + (start + i) % count)});
    socklen_t length = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(socket, generic, length) == 0 && getsockname(socket, generic, &length) == 0) {
      return ntohs(address.sin_port);
    }
    if (errno != EADDRINUSE || count == 1) {
      return absl::ErrnoToStatus(errno,
                                 "cannot take the port " + Address{ip, ports.first}.ToString());
    }
  }
  return absl::ResourceExhaustedError(
      absl::StrCat("the ports ", ports.first, "-", ports.last, " of ", IpToString(ip),
                   " are all taken; give the services a wider range with --ports"));
}

std::string HostName() {
  char name[HOST_NAME_MAX + 1] = {};
  gethostname(name, HOST_NAME_MAX);
  return name;
}

absl::StatusOr<Address> Resolve(std::string_view text, uint16_t default_port) {
  uint32_t port = default_port;
  const size_t colon = text.rfind(':');
  if (colon != std::string_view::npos &&
      (!absl::SimpleAtoi(text.substr(colon + 1), &port) || port == 0 || port > 65535)) {
    return absl::InvalidArgumentError(
        absl::StrCat("'", text, "' is not HOST or HOST:PORT, with a port from 1 to 65535"));
  }
  const std::string host(text.substr(0, colon));
  const addrinfo hints{.ai_family = AF_INET};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), nullptr, &hints, &found); error != 0) {
    return absl::NotFoundError(
        absl::StrCat("cannot find an IPv4 address for '", host, "': ", gai_strerror(error)));
  }
  const Address address{IpOf(found->ai_addr), static_cast<uint16_t>(port)};
  freeaddrinfo(found);
  return address;
}

absl::StatusOr<Interface> FindInterface(std::string_view name) {
  if (name.empty()) name = "127.0.0.1";
  ifaddrs* all = nullptr;
  if (getifaddrs(&all) != 0) return absl::ErrnoToStatus(errno, "cannot list network interfaces");
  const absl::Cleanup free_all = [all] { freeifaddrs(all); };

  std::vector<std::string> known;
  for (const ifaddrs* entry = all; entry != nullptr; entry = entry->ifa_next) {
    if (entry->ifa_addr == nullptr || entry->ifa_addr->sa_family != AF_INET) continue;
    if ((entry->ifa_flags & IFF_UP) == 0) continue;
    const uint32_t ip = IpOf(entry->ifa_addr);
    if (name != entry->ifa_name && name != IpToString(ip) && !IsInNetwork(ip, name)) {
      known.push_back(absl::StrCat(entry->ifa_name, " (", IpToString(ip), ")"));
      continue;
    }
    ifreq request{};
    std::string_view(entry->ifa_name).copy(request.ifr_name, IFNAMSIZ - 1);
    const Descriptor probe(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    if (ioctl(probe.get(), SIOCGIFMTU, &request) != 0) {
      return absl::ErrnoToStatus(errno, absl::StrCat("cannot read the MTU of ", name));
    }
    return Interface{entry->ifa_name, ip, request.ifr_mtu, IpOf(entry->ifa_netmask),
                     std::string(name)};
  }
  return absl::NotFoundError(absl::StrCat("no interface '", name,
                                          "' is up with an IPv4 address; this host has ",
                                          known.empty() ? "none" : absl::StrJoin(known, ", ")));
}

}  // namespace lrd::net
