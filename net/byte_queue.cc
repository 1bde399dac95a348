#include "net/byte_queue.h"

#include <sys/mman.h>

#include <algorithm>

namespace lrd::net {
namespace {

// Fresh memory fills several times as fast in large pages, and a federate gives no sign of life
// while it copies a message.
void PreferLargePages(void* begin, size_t size) {
  constexpr size_t kLargePage = 2 << 20;
  if (std::align(kLargePage, kLargePage, begin, size) != nullptr)
    madvise(begin, size, MADV_HUGEPAGE);
}

}  // namespace

void ByteQueue::MakeRoom(size_t extra) {
  // Sliding only when that frees most of the buffer keeps the copying to a fraction of the traffic.
  if (3 * size() + extra > capacity_) {
    Reallocate(std::max({2 * capacity_, size() + extra, size_t{256}}));
    return;
  }
  std::memmove(buffer_.get(), data(), size());
  back_ -= std::exchange(front_, 0);
}

void ByteQueue::Reallocate(size_t capacity) {
  auto buffer = std::make_unique_for_overwrite<char[]>(capacity);
  if (capacity > kKeptCapacity) PreferLargePages(buffer.get(), capacity);
  if (!empty()) std::memcpy(buffer.get(), data(), size());
  buffer_ = std::move(buffer);
  capacity_ = capacity;
  back_ -= std::exchange(front_, 0);
}

}  // namespace lrd::net
