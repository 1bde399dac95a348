#include "federates/dis/network.h"

#include "absl/strings/str_cat.h"
#include "net/status.h"

namespace lrd::dis {
namespace {

bool IsMulticast(uint32_t ip) { return ip >> 28 == 0xe; }

absl::StatusOr<net::Address> DestinationOf(const Settings& settings,
                                           const net::Interface& interface) {
  if (settings.address.empty()) {
    // A network of one or two addresses has none to spare for broadcast.
    return net::Address{~interface.netmask <= 1 ? ~0u : interface.ip | ~interface.netmask,
                        settings.port};
  }
  LRD_ASSIGN_OR_RETURN(const net::Address address, net::Resolve(settings.address, settings.port));
  if (interface.IsLoopback() && !address.IsLoopback() && !IsMulticast(address.ip)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the DIS address ", address.Host(),
                     " is not on loopback; name its network with --dis-interface"));
  }
  return address;
}

}  // namespace

absl::StatusOr<Network> Network::Open(const Settings& settings) {
  LRD_ASSIGN_OR_RETURN(const net::Interface interface, net::FindInterface(settings.interface));
  LRD_ASSIGN_OR_RETURN(const net::Address destination, DestinationOf(settings, interface));
  LRD_ASSIGN_OR_RETURN(net::UdpSocket sender, net::UdpSocket::Open(interface));
  sender.AllowBroadcast();
  Network network(interface.name, destination, std::move(sender));
  if (!settings.takes_in()) return network;
  absl::StatusOr<net::UdpSocket> listener = net::UdpSocket::OpenForGroups(interface, settings.port);
  if (!listener.ok()) {
    return absl::UnavailableError(absl::StrCat("cannot listen for DIS on port ", settings.port,
                                               ": ", listener.status().message()));
  }
  if (IsMulticast(destination.ip)) LRD_RETURN_IF_ERROR(listener->JoinGroup(destination.ip));
  network.listener_.emplace(*std::move(listener));
  return network;
}

absl::Status Network::Send(std::string_view datagram) {
  const int error = sender_.Send(destination_, datagram, datagram.size());
  return error == 0 ? absl::OkStatus()
                    : absl::ErrnoToStatus(error, "cannot send to " + destination_.ToString());
}

bool Network::Receive(absl::FunctionRef<void(std::string_view, const net::Address&)> handle) {
  return listener_ && listener_->ReceiveFrom([&](absl::Span<char> bytes, const net::Address& from) {
    if (from != sender_.address()) handle({bytes.data(), bytes.size()}, from);
  });
}

std::string Network::Describe() const {
  return absl::StrCat("on ", interface_, ", to ", destination_.ToString());
}

}  // namespace lrd::dis
