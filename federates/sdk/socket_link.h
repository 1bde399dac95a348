#ifndef LRD_FEDERATES_SDK_SOCKET_LINK_H_
#define LRD_FEDERATES_SDK_SOCKET_LINK_H_

#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "multicast/link.h"
#include "net/udp_socket.h"
#include "proto/registry.pb.h"

namespace lrd::sdk {

net::Address FromProto(const v1::Address& address);
v1::Address ToProto(const net::Address& address);

// The transport's link to the real network: a socket of its own, and one for the groups.
class SocketLink : public multicast::Link {
 public:
  SocketLink(net::Interface interface, net::UdpSocket own)
      : interface_(std::move(interface)), own_(std::move(own)) {}

  // Without this, the link carries only unicast.
  absl::Status OpenGroups(const net::Address& first_group);
  void OnView(const v1::View& view);
  void set_neighbours(size_t count);

  bool SendToPeer(multicast::MemberId peer, std::string_view train, size_t datagram_size) override;
  bool SendToGroup(multicast::Channel channel, std::string_view train,
                   size_t datagram_size) override;
  void Wake(multicast::MemberId peer, const multicast::Segment& segment,
            multicast::Segment::Sleep sleep) override;
  void JoinGroup(multicast::Channel channel) override;

  // Passes on some waiting datagrams, and returns whether there were any. Unless `thorough`, it
  // saves a system call by mostly asking only the socket that last had some.
  bool Receive(bool thorough, absl::FunctionRef<void(absl::Span<char>)> handle);

  std::vector<int> descriptors() const;
  const net::Interface& interface() const { return interface_; }
  const net::UdpSocket& own() const { return own_; }
  // The first failure to join a group.
  const absl::Status& status() const { return status_; }

 private:
  net::Interface interface_;
  net::UdpSocket own_;
  std::optional<net::UdpSocket> groups_;
  net::Address first_group_;
  absl::flat_hash_map<multicast::MemberId, net::Address> addresses_;
  size_t at_our_address_ = 0;
  bool loops_ = true;
  bool groups_are_busier_ = false;
  unsigned polls_ = 0;
  absl::Status status_;
};

}  // namespace lrd::sdk

#endif  // LRD_FEDERATES_SDK_SOCKET_LINK_H_
