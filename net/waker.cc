#include "net/waker.h"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <cerrno>

#include "absl/container/inlined_vector.h"

namespace lrd::net {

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
  const int64_t ns = (std::max(until, now) - now).count();
  const timespec timeout{ns / 1'000'000'000, ns % 1'000'000'000};
  ppoll(watched.data(), watched.size(), until == kNever ? nullptr : &timeout, nullptr);
  if (watched[0].revents != 0) {
    eventfd_t ignored = 0;
    eventfd_read(event_.get(), &ignored);
  }
}

}  // namespace lrd::net
