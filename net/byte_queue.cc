#include "net/byte_queue.h"

#include <algorithm>

namespace lrd::net {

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
  if (!empty()) std::memcpy(buffer.get(), data(), size());
  buffer_ = std::move(buffer);
  capacity_ = capacity;
  back_ -= std::exchange(front_, 0);
}

}  // namespace lrd::net
