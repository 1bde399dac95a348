#ifndef LRD_NET_BYTE_QUEUE_H_
#define LRD_NET_BYTE_QUEUE_H_

#include <cstddef>
#include <cstring>
#include <memory>
#include <string_view>
#include <utility>

namespace lrd::net {

// A first-in, first-out queue of bytes, always contiguous. It allocates only while it grows beyond
// its usual size. Every change invalidates pointers into it.
class ByteQueue {
 public:
  ByteQueue() = default;
  ByteQueue(ByteQueue&& other) noexcept { swap(other); }
  ByteQueue& operator=(ByteQueue&& other) noexcept {
    swap(other);
    return *this;
  }

  // Room for `size` bytes at the back. Commit() adds those that were used.
  char* Reserve(size_t size) {
    if (capacity_ - back_ < size) [[unlikely]] {
      MakeRoom(size);
    }
    return buffer_.get() + back_;
  }
  void Commit(size_t size) { back_ += size; }

  void Append(std::string_view bytes) {
    if (bytes.empty()) return;
    std::memcpy(Reserve(bytes.size()), bytes.data(), bytes.size());
    Commit(bytes.size());
  }

  void PopFront(size_t size) {
    front_ += size;
    if (front_ == back_) front_ = back_ = 0;
    if (capacity_ > kKeptCapacity && back_ - front_ < capacity_ / 16) [[unlikely]] {
      Reallocate(2 * (back_ - front_));
    }
  }

  // Keeps the first `size` bytes.
  void Truncate(size_t size) { back_ = front_ + size; }
  void Clear() { PopFront(size()); }

  void swap(ByteQueue& other) noexcept {
    std::swap(buffer_, other.buffer_);
    std::swap(capacity_, other.capacity_);
    std::swap(front_, other.front_);
    std::swap(back_, other.back_);
  }

  char* data() { return buffer_.get() + front_; }
  std::string_view view() const { return {buffer_.get() + front_, size()}; }
  size_t size() const { return back_ - front_; }
  bool empty() const { return back_ == front_; }

 private:
  // A buffer larger than this was made for one huge message, and is given back after it.
  static constexpr size_t kKeptCapacity = 32 << 20;

  void MakeRoom(size_t extra);
  void Reallocate(size_t capacity);

  std::unique_ptr<char[]> buffer_;
  size_t capacity_ = 0;
  size_t front_ = 0;
  size_t back_ = 0;
};

}  // namespace lrd::net

#endif  // LRD_NET_BYTE_QUEUE_H_
