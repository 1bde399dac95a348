#include "net/mailbox.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <cstddef>
#include <cstring>

namespace lrd::net {
namespace {

constexpr int kFlags = SOCK_CLOEXEC | SOCK_NONBLOCK;

// Calls bind() or connect() with the name, after the zero byte that makes it abstract.
bool AtName(decltype(connect) call, const Descriptor& socket, std::string_view name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const size_t size = 1 + name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  return call(socket.get(), reinterpret_cast<sockaddr*>(&address),
              offsetof(sockaddr_un, sun_path) + size) == 0;
}

bool IsOurUser(const Descriptor& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         peer.uid == geteuid();
}

struct Envelope {
  char note[64] = {};
  iovec vector{note, sizeof note};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  msghdr message{nullptr, 0, &vector, 1, control, CMSG_LEN(sizeof(int))};
};

}  // namespace

absl::StatusOr<Mailbox> Mailbox::Open(std::string_view name) {
  Descriptor listener(socket(AF_UNIX, SOCK_SEQPACKET | kFlags, 0));
  if (!listener.valid() || !AtName(bind, listener, name) ||
      listen(listener.get(), SOMAXCONN) != 0) {
    return absl::ErrnoToStatus(errno,
                               "cannot listen on a Unix socket (`--transport unicast` needs none)");
  }
  return Mailbox(std::move(listener));
}

Mailbox::Posting Mailbox::Post(std::string_view name, std::string_view note,
                               const Descriptor& enclosed) {
  const Descriptor caller(socket(AF_UNIX, SOCK_SEQPACKET | kFlags, 0));
  if (!caller.valid()) return Posting::kTryAgain;
  if (!AtName(connect, caller, name))
    return errno == EAGAIN ? Posting::kTryAgain : Posting::kNobodyThere;
  if (!IsOurUser(caller)) return Posting::kNobodyThere;
  Envelope envelope;
  envelope.vector.iov_len = note.copy(envelope.note, sizeof envelope.note);
  const cmsghdr rights{CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
  const int fd = enclosed.get();
  std::memcpy(envelope.control, &rights, sizeof rights);
  std::memcpy(envelope.control + CMSG_LEN(0), &fd, sizeof fd);
  if (sendmsg(caller.get(), &envelope.message, MSG_NOSIGNAL) >= 0) return Posting::kPosted;
  // A user may have only so many descriptors on their way.
  return errno == ETOOMANYREFS ? Posting::kTryAgain : Posting::kNobodyThere;
}

std::optional<Mailbox::Letter> Mailbox::Take() {
  for (size_t next = 0;;) {
    if (next == callers_.size()) {
      Descriptor caller(accept4(listener_.get(), nullptr, nullptr, kFlags));
      if (!caller.valid()) return std::nullopt;
      if (!IsOurUser(caller)) continue;
      callers_.push_back(std::move(caller));
    }
    Envelope envelope;
    const ssize_t size = recvmsg(callers_[next].get(), &envelope.message, MSG_CMSG_CLOEXEC);
    if (size < 0 && errno == EAGAIN) {
      ++next;
      continue;
    }
    callers_.erase(callers_.begin() + next);
    if (size < 0 || envelope.message.msg_controllen < CMSG_LEN(sizeof(int))) continue;
    int fd = -1;
    std::memcpy(&fd, envelope.control + CMSG_LEN(0), sizeof fd);
    return Letter{std::string(envelope.note, size), Descriptor(fd)};
  }
}

std::vector<int> Mailbox::descriptors() const {
  std::vector<int> all = {listener_.get()};
  for (const Descriptor& caller : callers_) all.push_back(caller.get());
  return all;
}

}  // namespace lrd::net
