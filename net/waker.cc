#include "net/waker.h"

#include <linux/futex.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>

#include "absl/container/inlined_vector.h"

namespace lrd::net {

namespace {

timespec ToTimespec(Duration time) {
  return {time.count() / 1'000'000'000, time.count() % 1'000'000'000};
}

}  // namespace

absl::StatusOr<Waker> Waker::Create() {
  Descriptor event(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  if (!event.valid()) {
    return absl::ErrnoToStatus(errno, "cannot make an eventfd (see `ulimit -n`)");
  }
  return Waker(std::move(event));
}

void Waker::Wake() const { eventfd_write(event_.get(), 1); }

void Waker::Sleep(Instant until, absl::Span<const int> readable) const {
  absl::InlinedVector<pollfd, 8> watched = {{event_.get(), POLLIN}};
  for (const int fd : readable) watched.push_back({fd, POLLIN});
  const Instant now = Now();
  const timespec timeout = ToTimespec(std::max(until, now) - now);
  ppoll(watched.data(), watched.size(), until == kNever ? nullptr : &timeout, nullptr);
  if (watched[0].revents != 0) {
    eventfd_t ignored = 0;
    eventfd_read(event_.get(), &ignored);
  }
}

void SleepOnFutex(const void* word, uint32_t expected, Instant until) {
  const timespec deadline = ToTimespec(until.time_since_epoch());
  syscall(SYS_futex, word, FUTEX_WAIT_BITSET, expected, until == kNever ? nullptr : &deadline,
          nullptr, FUTEX_BITSET_MATCH_ANY);
}

void WakeFutex(const void* word) { syscall(SYS_futex, word, FUTEX_WAKE, 1); }

}  // namespace lrd::net
