// Preloaded into a process, this caps its socket buffers as a host with Linux's defaults does.

#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] int setsockopt(int fd, int level, int name,
                                                         const void* value,
                                                         socklen_t size) noexcept {
  static constexpr int kMost = 208 << 10;
  if (level == SOL_SOCKET && (name == SO_RCVBUF || name == SO_SNDBUF) &&
      *static_cast<const int*>(value) > kMost)
    value = &kMost;
  return syscall(SYS_setsockopt, fd, level, name, value, size);
}
