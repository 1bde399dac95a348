// The memory that a member shares with its neighbours: the other members on its host.
//
// It holds the newest bytes of each of the owner's streams, in a ring, and a bell by which the
// neighbours say whose rings have grown. Nothing in it is ever locked, and bytes count only once
// they are whole. So a process may stop or die at any instruction without harm to the others.

#ifndef LRD_MULTICAST_SEGMENT_H_
#define LRD_MULTICAST_SEGMENT_H_

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "multicast/frames.h"
#include "multicast/receive_stream.h"

namespace lrd::multicast {

class Segment {
 public:
  static constexpr size_t kRingSize = 512 << 10;
  // Members with later ids than this use datagrams.
  static constexpr MemberId kLastMember = (1 << 16) - 1;

  // The bell has a bit for each member, which it shares with every 64th other.
  static constexpr int kBits = 64;
  static int BitOf(MemberId id) { return id % kBits; }

  // What the bell is rung for.
  enum News { kBytes, kNote, kDatagram };

  // How the owner is to be woken.
  enum Sleep : uint32_t { kAwake, kOnSockets, kOnFutex };

  // What one neighbour tells the owner.
  struct Note {
    std::atomic<int64_t> stamp;  // As in an AliveFrame. Zero until it has this segment.
    std::atomic<int64_t> echo;
  };

  static size_t Size(size_t ring_size = kRingSize);
  // `memory` has Size() bytes, which began as zeroes. `ring_size` is a power of two.
  explicit Segment(std::shared_ptr<char> memory, size_t ring_size = kRingSize);
  size_t ring_size() const { return ring_size_; }

  Note& NoteFrom(MemberId id) const { return header_->notes[id]; }

  // ---- For the owner.

  // Never waits: it is credit that keeps it from overwriting what is still wanted.
  void Write(const DataFrame& frame) const;
  // The bits of those who have rung since the last Take(). While a bit is left standing, its ringer
  // only reads the bell, which then stays in everybody's cache.
  uint64_t Peek(News news) const { return header_->bell[news].load(); }
  uint64_t Take(News news) const { return Peek(news) == 0 ? 0 : header_->bell[news].exchange(0); }
  // Asks to be woken by the next ring. Returns false if there is news already.
  bool PrepareToSleep(Sleep sleep) const;
  // Returns how the owner was sleeping, if it was. The caller must then wake it.
  Sleep EndSleep() const { return header_->sleep.exchange(kAwake); }
  std::atomic<Sleep>& futex() const { return header_->sleep; }

  // ---- For the neighbours.

  // Rings without waking the owner.
  void Mark(News news, MemberId from) const {
    const uint64_t bit = uint64_t{1} << BitOf(from);
    if (news != kBytes || (Peek(news) & bit) == 0) header_->bell[news].fetch_or(bit);
  }
  // Returns as EndSleep() does.
  Sleep Ring(News news, MemberId from) const {
    Mark(news, from);
    return header_->sleep.load() == kAwake ? kAwake : EndSleep();
  }
  // Gives `stream` what it lacks, as far as its credit goes. What has been overwritten becomes a
  // gap. Returns whether there was anything.
  bool Read(Channel channel, ReceiveStream& stream) const;
  bool HasNews(Channel channel, const ReceiveStream& stream) const {
    return EndFor(channel, stream) > stream.end();
  }

  // With many neighbours, these let the cache misses of one overlap those of the next.
  void PrefetchBell() const { __builtin_prefetch(header_->bell); }
  void PrefetchRing(Channel channel, uint64_t position) const {
    __builtin_prefetch(&header_->extents[channel]);
    for (const int ahead : {0, 64, 128})
      __builtin_prefetch(RingOf(channel) + ((position + ahead) & (ring_size_ - 1)));
  }

 private:
  struct Header {
    alignas(64) std::atomic<uint64_t> bell[3];
    std::atomic<Sleep> sleep;

    // The ring holds the stream from `begin` to `end`.
    struct alignas(64) Extent {
      std::atomic<uint64_t> begin, end, stable;
    } extents[kMaxChannels];
    Note notes[kLastMember + 1];
  };

  uint64_t EndFor(Channel channel, const ReceiveStream& stream) const {
    return std::min(header_->extents[channel].end.load(), stream.limit());
  }

  // The rings come before the header, so that the common one shares its page table.
  char* RingOf(Channel channel) const {
    return reinterpret_cast<char*>(header_) - (channel + 1) * ring_size_;
  }

  std::shared_ptr<char> memory_;
  size_t ring_size_;
  Header* header_;
};

}  // namespace lrd::multicast

#endif  // LRD_MULTICAST_SEGMENT_H_
