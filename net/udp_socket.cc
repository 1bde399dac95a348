#include "net/udp_socket.h"

#include <linux/net_tstamp.h>
#include <netinet/udp.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "net/status.h"

namespace lrd::net {
namespace {

// The kernel lowers this to net.core.rmem_max and wmem_max.
constexpr int kWantedBufferSize = 4 << 20;

template <typename T>
bool SetOption(int fd, int level, int name, const T& value) {
  return setsockopt(fd, level, name, &value, sizeof value) == 0;
}

// What the kernel attached to a received message under this name, or zero.
template <typename T>
T Attachment(msghdr& message, int level, int type) {
  T value{};
  for (cmsghdr* c = CMSG_FIRSTHDR(&message); c != nullptr; c = CMSG_NXTHDR(&message, c)) {
    if (c->cmsg_level == level && c->cmsg_type == type)
      std::memcpy(&value, CMSG_DATA(c), sizeof value);
  }
  return value;
}

std::optional<UdpSocket::Arrival> ReceiveWithStamp(int fd, absl::Span<char> buffer, int flags) {
  iovec vector{buffer.data(), buffer.size()};
  alignas(cmsghdr) char control[256];
  msghdr message{nullptr, 0, &vector, 1, control, sizeof control};
  const ssize_t size = recvmsg(fd, &message, flags);
  if (size < 0) return std::nullopt;
  // The first of three; the others are for hardware.
  const auto stamp = Attachment<timespec>(message, SOL_SOCKET, SCM_TIMESTAMPING);
  return UdpSocket::Arrival{static_cast<size_t>(size),
                            std::chrono::seconds(stamp.tv_sec) + Duration(stamp.tv_nsec)};
}

}  // namespace

struct UdpSocket::Batch {
  static constexpr int kLength = 16;
  static constexpr size_t kControlSize = 64;

  Batch() {
    for (int i = 0; i < kLength; ++i) {
      vectors[i] = {buffers[i], sizeof buffers[i]};
      messages[i].msg_hdr = {.msg_iov = &vectors[i],
                             .msg_iovlen = 1,
                             .msg_control = controls[i],
                             .msg_controllen = kControlSize};
    }
  }

  // It costs the kernel a further copy for each datagram.
  void AskForSenders() {
    for (int i = 0; i < kLength; ++i) {
      messages[i].msg_hdr.msg_name = &senders[i];
      messages[i].msg_hdr.msg_namelen = sizeof senders[i];
    }
  }

  mmsghdr messages[kLength];
  iovec vectors[kLength];
  sockaddr_in senders[kLength];
  alignas(cmsghdr) char controls[kLength][kControlSize];
  // The odd size keeps the buffers' first lines from competing for one cache set.
  char buffers[kLength][65536 + 320];
};

UdpSocket::UdpSocket(Descriptor socket, const Address& address, uint32_t interface_ip)
    : socket_(std::move(socket)), address_(address), interface_ip_(interface_ip) {
  int size = 0;
  socklen_t length = sizeof size;
  getsockopt(fd(), SOL_SOCKET, SO_RCVBUF, &size, &length);
  receive_buffer_size_ = size;
}

UdpSocket::UdpSocket(UdpSocket&&) noexcept = default;
UdpSocket::~UdpSocket() = default;

absl::StatusOr<UdpSocket> UdpSocket::Open(const Interface& interface) {
  return Create(interface, interface.ports, /*shared=*/false);
}

absl::StatusOr<UdpSocket> UdpSocket::OpenForGroups(const Interface& interface, uint16_t port) {
  return Create(interface, {port, port}, /*shared=*/true);
}

absl::StatusOr<UdpSocket> UdpSocket::Create(const Interface& interface, PortRange ports,
                                            bool shared) {
  const auto failure = [&](std::string_view action) {
    return absl::ErrnoToStatus(
        errno, absl::StrCat("cannot ", action, " for UDP on interface ", interface.name));
  };
  Descriptor socket(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!socket.valid()) return failure("open a socket (see `ulimit -n`)");
  const int fd = socket.get();

  // These three only add speed.
  SetOption(fd, SOL_SOCKET, SO_RCVBUF, kWantedBufferSize);
  SetOption(fd, SOL_SOCKET, SO_SNDBUF, kWantedBufferSize);
  SetOption(fd, SOL_UDP, UDP_GRO, 1);

  if (!SetOption(fd, IPPROTO_IP, IP_MULTICAST_IF, in_addr{htonl(interface.ip)}) ||
      !SetOption(fd, IPPROTO_IP, IP_MULTICAST_TTL, interface.IsLoopback() ? 0 : 1) ||
      !SetOption(fd, IPPROTO_IP, IP_MULTICAST_ALL, 0)) {
    return failure("set the multicast options");
  }
  if (shared) {
    // Hearing several groups takes the wildcard address, so the device must keep others out.
    const std::string device = interface.name.substr(0, interface.name.find(':'));
    if (!SetOption(fd, SOL_SOCKET, SO_REUSEADDR, 1) ||
        !SetOption(fd, SOL_SOCKET, SO_BROADCAST, 1) ||
        setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, device.data(), device.size()) != 0) {
      return failure("tie the socket to its device (needs Linux 5.7)");
    }
  }
  const uint32_t ip = shared ? INADDR_ANY : interface.ip;
  LRD_ASSIGN_OR_RETURN(const uint16_t port, Bind(fd, ip, ports));
  return UdpSocket(std::move(socket), {ip, port}, interface.ip);
}

absl::Status UdpSocket::JoinGroup(uint32_t group_ip) {
  const ip_mreq request{{htonl(group_ip)}, {htonl(interface_ip_)}};
  if (SetOption(fd(), IPPROTO_IP, IP_ADD_MEMBERSHIP, request) || errno == EADDRINUSE) {
    return absl::OkStatus();
  }
  return absl::ErrnoToStatus(errno, absl::StrCat("cannot join multicast group ",
                                                 Address{group_ip, address_.port}.ToString(),
                                                 " (`--transport unicast` needs none)"));
}

void UdpSocket::SetMulticastLoop(bool enabled) {
  SetOption(fd(), IPPROTO_IP, IP_MULTICAST_LOOP, enabled ? 1 : 0);
}

void UdpSocket::AllowBroadcast() { SetOption(fd(), SOL_SOCKET, SO_BROADCAST, 1); }

int UdpSocket::Send(const Address& to, std::string_view train, size_t datagram_size) {
  sockaddr_in address = ToSockaddr(to);
  if (train.size() > datagram_size && segmentation_works_) {
    iovec vector{const_cast<char*>(train.data()), train.size()};
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(uint16_t))] = {};
    const msghdr message{&address, sizeof address, &vector, 1, control, sizeof control};
    cmsghdr* option = CMSG_FIRSTHDR(&message);
    option->cmsg_len = CMSG_LEN(sizeof(uint16_t));
    option->cmsg_level = SOL_UDP;
    option->cmsg_type = UDP_SEGMENT;
    const auto segment = static_cast<uint16_t>(datagram_size);
    std::memcpy(CMSG_DATA(option), &segment, sizeof segment);
    if (sendmsg(fd(), &message, 0) >= 0) return 0;
    // These two say that the device cannot segment.
    if (errno != EIO && errno != EINVAL) return errno;
    segmentation_works_ = false;
  }
  for (size_t at = 0; at < train.size(); at += datagram_size) {
    if (sendto(fd(), train.data() + at, std::min(datagram_size, train.size() - at), 0,
               reinterpret_cast<sockaddr*>(&address), sizeof address) < 0) {
      return errno;
    }
  }
  return 0;
}

void UdpSocket::Knock(const Address& to) {
  sockaddr_in address = ToSockaddr(to);
  sendto(fd(), "", 0, 0, reinterpret_cast<sockaddr*>(&address), sizeof address);
}

template <typename Handler>
bool UdpSocket::ReceiveBatch(Handler handle) {
  if (batch_ == nullptr) batch_ = std::make_unique<Batch>();
  const int count = recvmmsg(fd(), batch_->messages, Batch::kLength, 0, nullptr);
  for (int i = 0; i < count; ++i) {
    mmsghdr& message = batch_->messages[i];
    const absl::Span<char> train(batch_->buffers[i], message.msg_len);
    const int merged = Attachment<int>(message.msg_hdr, SOL_UDP, UDP_GRO);
    const size_t size = merged > 0 ? merged : train.size();
    message.msg_hdr.msg_controllen = Batch::kControlSize;
    for (size_t at = 0; at < train.size(); at += size) handle(train.subspan(at, size), i);
  }
  return count > 0;
}

bool UdpSocket::Receive(absl::FunctionRef<void(absl::Span<char>)> handle) {
  return ReceiveBatch([&](absl::Span<char> datagram, int) { handle(datagram); });
}

bool UdpSocket::ReceiveFrom(absl::FunctionRef<void(absl::Span<char>, const Address&)> handle) {
  if (batch_ == nullptr) batch_ = std::make_unique<Batch>();
  batch_->AskForSenders();
  return ReceiveBatch([&](absl::Span<char> datagram, int i) {
    const sockaddr_in& sender = batch_->senders[i];
    handle(datagram, {ntohl(sender.sin_addr.s_addr), ntohs(sender.sin_port)});
  });
}

void UdpSocket::EnableTimestamps() {
  SetOption(fd(), SOL_UDP, UDP_GRO, 0);
  SetOption(fd(), SOL_SOCKET, SO_TIMESTAMPING,
            int{SOF_TIMESTAMPING_SOFTWARE | SOF_TIMESTAMPING_RX_SOFTWARE |
                SOF_TIMESTAMPING_TX_SOFTWARE | SOF_TIMESTAMPING_OPT_TSONLY});
}

std::optional<UdpSocket::Arrival> UdpSocket::ReceiveStamped(absl::Span<char> buffer) {
  return ReceiveWithStamp(fd(), buffer, 0);
}

Duration UdpSocket::TakeDepartureStamp() {
  Duration last{0};
  while (const auto report = ReceiveWithStamp(fd(), {}, MSG_ERRQUEUE)) last = report->stamp;
  return last;
}

}  // namespace lrd::net
