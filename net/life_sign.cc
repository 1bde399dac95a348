#include "net/life_sign.h"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>

#include "net/status.h"

namespace lrd::net {
namespace {

Descriptor NewSocket() {
  return Descriptor(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
}

}  // namespace

absl::StatusOr<LifeSign> LifeSign::Open(const Interface& interface) {
  Descriptor socket = NewSocket();
  const auto failure = [&] {
    return absl::ErrnoToStatus(
        errno, "cannot open a TCP port on " + interface.name + " (see `ulimit -n`)");
  };
  if (!socket.valid()) return failure();
  LRD_ASSIGN_OR_RETURN(const uint16_t port, Bind(socket.get(), interface.ip, interface.ports));
  if (listen(socket.get(), 1) != 0) return failure();
  return LifeSign(std::move(socket), {interface.ip, port});
}

LifeSign::Answer LifeSign::Probe(const Address& address, int timeout_ms) {
  const Descriptor probe = NewSocket();
  const sockaddr_in to = ToSockaddr(address);
  int error =
      connect(probe.get(), reinterpret_cast<const sockaddr*>(&to), sizeof to) == 0 ? 0 : errno;
  if (pollfd done{probe.get(), POLLOUT}; error == EINPROGRESS && poll(&done, 1, timeout_ms) > 0) {
    socklen_t length = sizeof error;
    getsockopt(probe.get(), SOL_SOCKET, SO_ERROR, &error, &length);
  }
  return error == 0 ? Answer::kAlive : error == ECONNREFUSED ? Answer::kDead : Answer::kNone;
}

}  // namespace lrd::net
