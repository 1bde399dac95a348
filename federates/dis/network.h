#ifndef LRD_FEDERATES_DIS_NETWORK_H_
#define LRD_FEDERATES_DIS_NETWORK_H_

// The sockets on which an exercise is heard and told.

#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "federates/dis/settings.h"
#include "net/address.h"
#include "net/udp_socket.h"

namespace lrd::dis {

class Network {
 public:
  // One that only sends does not listen.
  static absl::StatusOr<Network> Open(const Settings& settings);

  absl::Status Send(std::string_view datagram);
  // Passes on a batch of waiting datagrams, but not its own. Returns false if there were none.
  bool Receive(absl::FunctionRef<void(std::string_view, const net::Address& from)> handle);

  // Readable when there are datagrams; or -1.
  int fd() const { return listener_ ? listener_->fd() : -1; }
  // "on eth0, to 10.0.0.255:3000".
  std::string Describe() const;

 private:
  Network(std::string interface, net::Address destination, net::UdpSocket sender)
      : interface_(std::move(interface)), destination_(destination), sender_(std::move(sender)) {}

  std::string interface_;
  net::Address destination_;
  // It has a port of its own, which tells its datagrams from those of the host's other programs.
  net::UdpSocket sender_;
  std::optional<net::UdpSocket> listener_;
};

}  // namespace lrd::dis

#endif  // LRD_FEDERATES_DIS_NETWORK_H_
