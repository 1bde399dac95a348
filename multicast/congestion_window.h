#ifndef LRD_MULTICAST_CONGESTION_WINDOW_H_
#define LRD_MULTICAST_CONGESTION_WINDOW_H_

#include <array>
#include <chrono>
#include <cstdint>

#include "multicast/frames.h"
#include "net/time.h"

namespace lrd::multicast {

// How much of a stream may be on the network at once.
//
// It shrinks only for the losses of a full queue: many close together, or any that come with a
// lasting delay. Scattered losses on a quick path are just repaired, since slowing down would not
// cure them.
class CongestionWindow {
 public:
  static constexpr uint64_t kLeast = 12 << 10;
  static constexpr uint64_t kFirst = 32 << 10;

  // What is known of the way to one receiver.
  struct Path {
    Duration least_delay = std::chrono::seconds(1);
    // The latest delays. If a receiver was only busy, one of them is short.
    std::array<Duration, 8> delays{};
    uint32_t samples = 0;
    uint64_t excess_loss = 0;  // Recent lost bytes, beyond the share that may be chance.
  };

  uint64_t size() const { return size_; }

  // The stream has been sent up to `sent`.
  void OnSent(uint64_t sent, Instant now) { marks_[marked_++ % marks_.size()] = {sent, now}; }
  // The furthest that a receiver has seen has moved by this range. Call this before the two below.
  void OnSeen(Path& path, Range seen, Instant now);
  // A receiver asks for a range for the first time.
  void OnLoss(Path& path, Range lost, uint64_t in_flight);
  // `bytes` of those `in_flight` have left the network.
  void OnDelivered(uint64_t bytes, uint64_t in_flight);

  // How long datagrams wait in a queue on the path last seen; zero unless that is long.
  Duration queueing() const { return queueing_; }

 private:
  struct Mark {
    uint64_t sent = 0;
    Instant when;
  };

  uint64_t size_ = kFirst;
  std::array<Mark, 32> marks_;  // The latest sends, in a ring.
  uint64_t marked_ = 0;
  Duration queueing_{0};
  bool is_delayed_ = false;  // By the latest sample alone.
  uint64_t shrunk_at_ = 0;   // Losses before this position have been answered.
  // In bytes delivered.
  uint64_t since_loss_ = 0;
  uint64_t since_shrinking_ = UINT64_MAX / 2;
};

}  // namespace lrd::multicast

#endif  // LRD_MULTICAST_CONGESTION_WINDOW_H_
