#ifndef LRD_MULTICAST_RECEIVE_STREAM_H_
#define LRD_MULTICAST_RECEIVE_STREAM_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "multicast/frames.h"
#include "net/byte_queue.h"
#include "net/time.h"

namespace lrd::multicast {

// The receiving end of one stream: puts bytes in order, finds the gaps and says when to ask for
// them. It keeps what has been read until all receivers hold it, in case the sender crashes.
class ReceiveStream {
 public:
  explicit ReceiveStream(uint64_t start)
      : start_(start), base_(start), read_(start), end_(start), limit_(start), stable_(start) {}

  // Takes bytes in any order, any number of times. Ignores those beyond the credit given.
  void OnBytes(uint64_t position, std::string_view bytes);

  // Room for the bytes that follow end(), which count once they are committed.
  char* Reserve(size_t size) { return buffer_.Reserve(size); }
  void Commit(size_t size) {
    buffer_.Commit(size);
    end_ += size;
  }

  void PrefetchEnd() const {
    for (const int ahead : {0, 64, 128}) __builtin_prefetch(buffer_.view().end() + ahead, 1);
  }

  // Learns that the stream reaches `end`.
  void OnEnd(uint64_t end);
  void OnStable(uint64_t stable);

  // The bytes in order that have not been read. They begin at read().
  std::string_view Unread() const { return buffer_.view().substr(read_ - base_, held() - read_); }
  void OnRead(size_t size);

  // The part of `range` that is held and still kept. Moves range.begin to its start.
  std::string_view Kept(Range& range) const;

  // Lets the sender go on to `limit`.
  void Allow(uint64_t limit);

  // Drops what lies beyond the first gap, and takes no more until Allow().
  void Freeze();

  // The gaps to ask for now. Each is due again after `timeout`, which doubles with every try.
  std::vector<Range> TakeDueGaps(Instant now, Duration timeout);
  // When a gap is next due; kNever if there is none.
  Instant NextGapTime() const;
  bool has_new_gap() const { return !gaps_.empty() && gaps_.back().tries == 0; }

  uint64_t start() const { return start_; }
  uint64_t read() const { return read_; }
  uint64_t held() const { return gaps_.empty() ? end_ : gaps_.front().range.begin; }
  uint64_t end() const { return end_; }
  uint64_t limit() const { return limit_; }

 private:
  struct Gap {
    Range range;
    Instant due;
    int tries = 0;
  };

  void Fill(Range filled);
  void Trim();

  net::ByteQueue buffer_;  // From base_ to end_, with unset bytes in the gaps.
  uint64_t start_;
  uint64_t base_;
  uint64_t read_;
  uint64_t end_;
  uint64_t limit_;
  uint64_t stable_;
  std::vector<Gap> gaps_;  // In order.
};

}  // namespace lrd::multicast

#endif  // LRD_MULTICAST_RECEIVE_STREAM_H_
