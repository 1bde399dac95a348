#include "multicast/segment.h"

#include <algorithm>
#include <cstring>

namespace lrd::multicast {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

// A ring is read as a sequence lock is: copy first, and then check that the copy was safe.
// ThreadSanitizer does not model fences, and cannot see across two mappings anyway.
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Wtsan"
void Fence() { std::atomic_thread_fence(std::memory_order_acq_rel); }

}  // namespace

size_t Segment::Size(size_t ring_size) { return kMaxChannels * ring_size + sizeof(Header); }

Segment::Segment(std::shared_ptr<char> memory, size_t ring_size)
    : memory_(std::move(memory)),
      ring_size_(ring_size),
      header_(reinterpret_cast<Header*>(memory_.get() + kMaxChannels * ring_size)) {}

void Segment::Write(const DataFrame& frame) const {
  Header::Extent& extent = header_->extents[frame.channel];
  const uint64_t end = frame.position + frame.bytes.size();
  const size_t size = std::min(frame.bytes.size(), ring_size_);
  // While a stream has no neighbour among its receivers, it passes the ring by.
  const uint64_t begin =
      extent.end.load(kRelaxed) == frame.position ? extent.begin.load(kRelaxed) : frame.position;
  extent.begin.store(end - std::min<uint64_t>(end - begin, ring_size_), kRelaxed);
  Fence();
  const char* from = frame.bytes.end() - size;
  const size_t at = (end - size) & (ring_size_ - 1);
  const size_t first = std::min(size, ring_size_ - at);
  std::memcpy(RingOf(frame.channel) + at, from, first);
  if (first < size) std::memcpy(RingOf(frame.channel), from + first, size - first);
  extent.stable.store(frame.stable, kRelaxed);
  // Sequentially consistent: either Mark() sees that its bit was taken, or the taker sees this.
  extent.end.store(end);
}

bool Segment::Read(Channel channel, ReceiveStream& stream) const {
  const Header::Extent& extent = header_->extents[channel];
  const uint64_t end = EndFor(channel, stream);
  if (end <= stream.end()) return false;
  stream.OnStable(extent.stable.load(kRelaxed));
  stream.OnEnd(std::min(extent.begin.load(kRelaxed), end));
  const size_t size = std::min<uint64_t>(end - stream.end(), ring_size_);
  const size_t at = stream.end() & (ring_size_ - 1);
  const size_t first = std::min(size, ring_size_ - at);
  char* to = stream.Reserve(size);
  std::memcpy(to, RingOf(channel) + at, first);
  if (first < size) std::memcpy(to + first, RingOf(channel), size - first);
  Fence();
  if (extent.begin.load(kRelaxed) <= stream.end()) stream.Commit(size);
  stream.OnEnd(end);
  return true;
}

bool Segment::PrepareToSleep(Sleep sleep) const {
  header_->sleep.store(sleep);
  return std::ranges::all_of(header_->bell, [](const auto& bits) { return bits.load() == 0; });
}

}  // namespace lrd::multicast
