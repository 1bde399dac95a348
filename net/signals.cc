#include "net/signals.h"

#include <poll.h>
#include <sys/signalfd.h>

#include <atomic>
#include <csignal>

#include "absl/log/check.h"

namespace lrd::net {
namespace {

std::atomic<int> last_signal = 0;

}  // namespace

Signals::Signals() {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : {SIGINT, SIGTERM}) sigaddset(&set, number);
  // Under nohup, a hang-up is to be ignored.
  if (signal(SIGHUP, SIG_IGN) != SIG_IGN) {
    signal(SIGHUP, SIG_DFL);
    sigaddset(&set, SIGHUP);
  }
  signal(SIGCHLD, SIG_DFL);
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
  descriptor_ = Descriptor(signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK));
  PCHECK(descriptor_.valid()) << "signalfd";
}

int Signals::Received() {
  for (signalfd_siginfo info{}; read(fd(), &info, sizeof info) > 0;) last_signal = info.ssi_signo;
  return last_signal;
}

int Signals::Last() { return last_signal; }

void Signals::Wait() {
  for (pollfd input{.fd = fd(), .events = POLLIN}; Received() == 0;) poll(&input, 1, -1);
}

}  // namespace lrd::net
