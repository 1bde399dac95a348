#ifndef LRD_CLOCK_COMPOUNDED_CLOCK_H_
#define LRD_CLOCK_COMPOUNDED_CLOCK_H_

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "clock/synchronizer.h"
#include "net/seal.h"
#include "net/udp_socket.h"
#include "net/waker.h"

namespace lrd::clock {

// A clock that a group of processes share. It is the host's raw counter with a zero point and a
// frequency of its own, so it needs no privilege and never touches the system clock. It runs a
// Synchronizer on a UDP socket, in a thread of its own. Thread-safe.
class CompoundedClock {
 public:
  struct Member {
    uint32_t id = 0;
    net::Address address;
    std::string key;  // With which it seals its datagrams.
  };

  static absl::StatusOr<std::unique_ptr<CompoundedClock>> Open(const net::Interface& interface);
  ~CompoundedClock();

  const net::Address& address() const { return socket_.address(); }

  // Starts the clock, or tells it of a change. `members` include this one.
  void SetMembers(uint32_t self, uint32_t beacon_sender, const std::vector<Member>& members);

  Reading Read() const;

 private:
  struct Peer {
    net::Address address;
    net::Opener opener;
  };

  CompoundedClock(net::UdpSocket socket, net::Waker waker);

  void Run(const std::stop_token& stop);
  void Receive();
  void Send(uint32_t to, const net::Address& address, const Packet& packet);

  net::UdpSocket socket_;
  const net::Waker waker_;
  mutable std::mutex mutex_;
  uint32_t self_ = 0;
  std::optional<net::Sealer> sealer_;
  std::optional<Synchronizer> synchronizer_;
  std::map<uint32_t, Peer> peers_;
  std::jthread thread_;
};

}  // namespace lrd::clock

#endif  // LRD_CLOCK_COMPOUNDED_CLOCK_H_
