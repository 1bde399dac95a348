#ifndef LRD_NET_UDP_SOCKET_H_
#define LRD_NET_UDP_SOCKET_H_

#include <netinet/in.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "net/address.h"
#include "net/descriptor.h"
#include "net/time.h"

namespace lrd::net {

// The most bytes and datagrams that one Send() takes.
inline constexpr size_t kMaxTrainBytes = 65000;
inline constexpr size_t kMaxTrainLength = 64;

inline constexpr size_t kUdpAndIpHeaders = 28;

// A non-blocking UDP socket on one interface, which sends and receives trains of datagrams with
// one system call (GSO and GRO).
class UdpSocket {
 public:
  // A socket with an address of its own. Its multicast leaves by
  // `interface` and crosses no router; on loopback it stays in the host.
  static absl::StatusOr<UdpSocket> Open(const Interface& interface);

  // A socket that hears broadcasts and the groups it joins, on a port that the host's other members
  // share.
  static absl::StatusOr<UdpSocket> OpenForGroups(const Interface& interface, uint16_t port);

  UdpSocket(UdpSocket&&) noexcept;
  ~UdpSocket();

  absl::Status JoinGroup(uint32_t group_ip);

  // Whether this host's own sockets hear what this one multicasts.
  void SetMulticastLoop(bool enabled);

  // Lets a socket with an address of its own send to a broadcast address.
  void AllowBroadcast();

  // Sends `train` as datagrams of `datagram_size` bytes; the last may be shorter. Returns 0 or the
  // errno of the failure.
  int Send(const Address& to, std::string_view train, size_t datagram_size);

  // Sends an empty datagram, which makes a socket readable and which Receive() passes over.
  void Knock(const Address& to);

  // Passes a batch of waiting datagrams to `handle`, which may overwrite them. Returns false if
  // there were none.
  bool Receive(absl::FunctionRef<void(absl::Span<char>)> handle);
  // The same, with each one's sender, which nothing vouches for.
  bool ReceiveFrom(absl::FunctionRef<void(absl::Span<char>, const Address&)> handle);

  // Has the kernel note, by the system clock, when each datagram arrives and leaves. A stamp is
  // zero where it cannot.
  void EnableTimestamps();
  struct Arrival {
    size_t size = 0;
    Duration stamp{0};
  };
  // Takes one datagram.
  std::optional<Arrival> ReceiveStamped(absl::Span<char> buffer);
  // When the last datagram left, of those that have since the last call.
  Duration TakeDepartureStamp();

  int fd() const { return socket_.get(); }
  const Address& address() const { return address_; }
  // What the kernel granted, including its own overhead.
  size_t receive_buffer_size() const { return receive_buffer_size_; }

 private:
  struct Batch;

  UdpSocket(Descriptor socket, const Address& address, uint32_t interface_ip);
  static absl::StatusOr<UdpSocket> Create(const Interface& interface, PortRange ports, bool shared);
  // Calls `handle` with a datagram and its place in the batch.
  template <typename Handler>
  bool ReceiveBatch(Handler handle);

  Descriptor socket_;
  Address address_;
  uint32_t interface_ip_;
  size_t receive_buffer_size_ = 0;
  bool segmentation_works_ = true;
  std::unique_ptr<Batch> batch_;  // Made by the first Receive().
};

}  // namespace lrd::net

#endif  // LRD_NET_UDP_SOCKET_H_
