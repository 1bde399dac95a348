// A clock that a group of processes share, with no NTP, PTP or privilege. docs/clock.md explains
// it.
//
//   LRD_ASSIGN_OR_RETURN(auto clock, CompoundedClock::Open(interface, {}));
//   clock->SetMembers(self, members);  // Each one's id, clock->address() and key.
//   const Reading reading = clock->Read();

#ifndef LRD_CLOCK_COMPOUNDED_CLOCK_H_
#define LRD_CLOCK_COMPOUNDED_CLOCK_H_

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "clock/stamp_converter.h"
#include "clock/synchronizer.h"
#include "net/seal.h"
#include "net/udp_socket.h"
#include "net/waker.h"

namespace lrd::clock {

// Runs a Synchronizer on a UDP socket, in a thread of its own. Thread-safe.
class CompoundedClock : private Synchronizer::Port {
 public:
  static constexpr Duration kDefaultLockBound = std::chrono::milliseconds(1);

  struct Options {
    Discipline::Kind discipline = Discipline::Kind::kDefault;
    // For experiments: what this member's counter reads when the host's reads the argument.
    std::function<Duration(Duration)> oscillator;
  };

  struct Member {
    uint32_t id = 0;
    net::Address address;
    std::string key;    // With which it seals its datagrams: 16 bytes, of its own.
    uint32_t host = 0;  // The same for those that read one counter. Its IP address will do.
  };

  static absl::StatusOr<std::unique_ptr<CompoundedClock>> Open(const net::Interface& interface,
                                                               Options options);
  ~CompoundedClock() override;

  const net::Address& address() const { return socket_.address(); }

  // Starts the clock, or tells it of a change. `members` include this one, and are in the same
  // order for all. The first sends the beacons, and the next takes over when it goes.
  void SetMembers(uint32_t self, const std::vector<Member>& members,
                  Duration lock_bound = kDefaultLockBound);

  // Trades accuracy for fewer beacons, while nothing is paced by the clock.
  void set_relaxed(bool relaxed) { relaxed_ = relaxed; }

  // Takes no lock and makes no system call.
  Reading Read() const;

 private:
  struct Peer {
    net::Address address;
    net::Opener opener;
  };

  CompoundedClock(net::UdpSocket socket, net::Waker waker, Options options);
  Duration Counter(Duration raw = RawCounter()) const {
    return options_.oscillator ? options_.oscillator(raw) : raw;
  }
  void Run(const std::stop_token& stop);
  void Receive();
  Duration Send(uint32_t to, const Packet& packet) override;
  void Publish();

  const Options options_;
  net::UdpSocket socket_;
  const net::Waker waker_;

  // The course, for readers. The version is odd while it is being written.
  std::atomic<uint64_t> version_ = 0;
  Course published_;  // Its fields are accessed atomically.

  std::atomic<bool> relaxed_ = false;
  std::mutex mutex_;
  uint32_t self_ = 0;
  bool stamping_ = false;
  StampConverter converter_;
  std::optional<net::Sealer> sealer_;
  std::optional<Synchronizer> synchronizer_;
  std::map<uint32_t, Peer> peers_;
  std::jthread thread_;
};

}  // namespace lrd::clock

#endif  // LRD_CLOCK_COMPOUNDED_CLOCK_H_
