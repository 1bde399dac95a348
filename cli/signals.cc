#include "cli/signals.h"

#include <sys/signalfd.h>

#include <csignal>

#include "absl/log/check.h"

namespace lrd::cli {

Signals::Signals() {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : {SIGINT, SIGTERM, SIGCHLD}) sigaddset(&set, number);
  // Under nohup, a hang-up is to be ignored.
  if (signal(SIGHUP, SIG_IGN) != SIG_IGN) {
    signal(SIGHUP, SIG_DFL);
    sigaddset(&set, SIGHUP);
  }
  signal(SIGCHLD, SIG_DFL);
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
  descriptor_ = net::Descriptor(signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK));
  PCHECK(descriptor_.valid()) << "signalfd";
}

int Signals::TakeStopSignal() {
  int stop = 0;
  for (signalfd_siginfo info{}; read(fd(), &info, sizeof info) > 0;) {
    if (info.ssi_signo != SIGCHLD) stop = info.ssi_signo;
  }
  return stop;
}

}  // namespace lrd::cli
