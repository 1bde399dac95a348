#ifndef LRD_NET_DESCRIPTOR_H_
#define LRD_NET_DESCRIPTOR_H_

#include <unistd.h>

#include <utility>

namespace lrd::net {

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (valid()) close(fd_);
  }

  int get() const { return fd_; }
  bool valid() const { return fd_ >= 0; }

 private:
  int fd_;
};

}  // namespace lrd::net

#endif  // LRD_NET_DESCRIPTOR_H_
