#include "multicast/congestion_window.h"

#include <algorithm>

namespace lrd::multicast {
namespace {

constexpr Duration kLongQueue = std::chrono::milliseconds(2);
constexpr uint64_t kDatagram = 1400;
constexpr uint64_t kLongRun = 8 * kDatagram;
constexpr uint64_t kChanceLoss = 8;  // One byte in so many.
// Quick growth is tried again this many windows after it last shrank.
constexpr uint64_t kCalmWindows = 64;

}  // namespace

void CongestionWindow::OnSeen(Path& path, Range seen, Instant now) {
  path.excess_loss -= std::min(path.excess_loss, (seen.end - seen.begin) / kChanceLoss);
  const Mark* sending = nullptr;
  for (const Mark& mark : marks_) {
    if (mark.sent >= seen.end && (sending == nullptr || mark.sent < sending->sent)) sending = &mark;
  }
  if (sending == nullptr) return;
  const Duration delay = now - sending->when;
  path.delays[path.samples++ % path.delays.size()] = delay;
  path.least_delay = std::min(path.least_delay, delay);
  const Duration lasting = std::ranges::min(path.delays) - path.least_delay;
  is_delayed_ = delay - path.least_delay > kLongQueue / 2;
  // Sending a large window takes so long that a receiver on a shared core is always late.
  queueing_ = lasting > (size_ > 2 * kFirst ? kLongQueue : kLongQueue / 2) ? lasting : Duration(0);
}

void CongestionWindow::OnLoss(Path& path, Range lost, uint64_t in_flight) {
  since_loss_ = 0;
  const uint64_t length = lost.end - lost.begin;
  if (lost.begin < shrunk_at_) return;
  path.excess_loss += length;
  if (path.excess_loss < kLongRun && queueing() == Duration(0)) return;
  path.excess_loss = 0;
  since_shrinking_ = 0;
  const uint64_t tried = std::clamp(in_flight, size_ / 2, size_);
  size_ = std::max(kLeast, (tried - std::min(length, tried)) * 3 / 4);
  shrunk_at_ = marks_[(marked_ - 1) % marks_.size()].sent;
}

void CongestionWindow::OnDelivered(uint64_t bytes, uint64_t in_flight) {
  since_loss_ += bytes;
  since_shrinking_ += bytes;
  if (2 * in_flight < size_) return;  // It has not been put to the test.
  if (since_shrinking_ > kCalmWindows * size_ && !is_delayed_) {
    size_ += shrunk_at_ == 0 ? bytes / 2 : bytes / 8;
  } else if (since_loss_ > 2 * size_) {
    size_ += kDatagram * bytes / size_ / 4;
  }
}

}  // namespace lrd::multicast
