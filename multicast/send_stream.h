#ifndef LRD_MULTICAST_SEND_STREAM_H_
#define LRD_MULTICAST_SEND_STREAM_H_

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string_view>
#include <vector>

#include "multicast/congestion_window.h"
#include "multicast/frames.h"
#include "net/byte_queue.h"
#include "net/time.h"

namespace lrd::multicast {

// The sending end of one stream: keeps its bytes until every receiver holds them, follows the
// slowest receiver's credit and the congestion window, and says when a silent tail should be
// probed.
//
// Observers are served, but never waited for. One that falls too far behind lapses: it is moved to
// the head of the stream, and misses what lay between.
class SendStream {
 public:
  struct Receiver {
    MemberId id = 0;
    bool observer = false;
    bool opened = false;     // It has acknowledged its start.
    bool lapsed = false;     // An observer that has missed bytes, and has not been heard since.
    bool neighbour = false;  // It reads shared memory, which neither loses nor queues.
    uint8_t stall_depth = 0;
    uint64_t start = 0;
    uint64_t held = 0;
    uint64_t limit = 0;
    uint64_t seen = 0;
    uint64_t excused = 0;  // An observer's lag counts from here at the earliest.
    CongestionWindow::Path path;
  };

  // How far an observer may lag.
  static constexpr uint64_t kObserverBacklog = 16 << 20;

  // Bytes are written by appending to this queue, and by nothing else.
  net::ByteQueue& buffer() { return buffer_; }

  // The new receiver gets what is written from now on. Returns false if it is one already.
  bool AddReceiver(MemberId id, bool observer, Instant now);
  void RemoveReceiver(MemberId id);
  void SetNeighbour(MemberId id);
  // What has been written so far brings an observer up to date, and is kept for it however large.
  void Excuse(MemberId id);
  const std::vector<Receiver>& receivers() const { return receivers_; }

  // Returns true if this is the first word from an observer that had lapsed.
  bool OnAck(MemberId from, const AckFrame& ack, Instant now);

  // Unsent bytes that credit and the window allow; more may follow. They begin at sent().
  std::string_view Sendable() const;
  void OnSent(size_t size, Instant now);
  // Whether to ask for acknowledgements now, because the window would fill before they came
  // unasked.
  bool TakeAckRequest();
  const CongestionWindow& window() const { return window_; }

  // The part of `range` that has been sent and is still kept. Moves range.begin to its start.
  std::string_view Kept(Range& range) const;

  // Whether `receiver` should be told its start now. Not before all others hold everything up to
  // it: then any survivor of this sender's crash can be brought level from any other.
  bool ShouldOpen(const Receiver& receiver) const {
    return !receiver.opened && (receiver.observer || stable_ >= receiver.start);
  }

  // Asks for acknowledgements without the usual wait.
  void ProbeSoon(Instant now);

  enum class Probe { kNone, kRepeatTail, kAskForAcks, kOpen };
  // What to send when probe_time() has come.
  Probe OnProbeTime(Instant now);
  Instant probe_time() const { return std::min(probe_time_, open_time_); }

  uint64_t head() const { return base_ + buffer_.size(); }
  uint64_t sent() const { return sent_; }
  uint64_t stable() const { return stable_; }
  // From where to repeat: where the most recent burst began. A slow stream can spare a round trip,
  // and would waste most of its bytes on repeats, so it only shows how far it has come.
  uint64_t tail() const { return slow_ ? sent_ - 1 : tail_; }

 private:
  // Recomputes the stable position and the limit, and frees what nobody needs.
  void Settle();
  bool IsHeldByWindow() const {
    return delivered_ != UINT64_MAX && delivered_ + window_.size() < limit_;
  }
  void NoteDatagrams(Instant now);
  Duration TailTimeout() const;

  net::ByteQueue buffer_;  // From base_ to the head.
  uint64_t base_ = 0;
  uint64_t stable_ = 0;
  uint64_t tail_ = 0;
  uint64_t sent_ = 0;
  uint64_t limit_ = UINT64_MAX;
  std::vector<Receiver> receivers_;
  bool has_observers_ = false;
  bool uses_datagrams_ = false;
  bool all_opened_ = true;

  CongestionWindow window_;
  uint64_t delivered_ = UINT64_MAX;  // Seen by all who get datagrams and are waited for, if any.
  uint64_t asked_at_ = 0;

  Instant last_send_;
  // A running median of the time between sends.
  Duration usual_gap_ = std::chrono::microseconds(300);
  bool slow_ = false;  // Its last pause was long.
  Instant probe_time_ = kNever;
  Instant open_time_ = kNever;
  int probes_ = 0;  // Since the last send.
  bool acks_wanted_ = false;
};

}  // namespace lrd::multicast

#endif  // LRD_MULTICAST_SEND_STREAM_H_
