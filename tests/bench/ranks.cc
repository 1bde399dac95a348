#include "tests/bench/ranks.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "net/descriptor.h"

namespace lrd::bench {

void* SharedZeroes(size_t size) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  PCHECK(memory != MAP_FAILED);
  return memory;
}

void Number(char* message, uint64_t number) { std::memcpy(message, &number, sizeof number); }

void Verify(std::string_view message, uint64_t number) {
  static const std::string filling(1 << 20, 'x');
  CHECK(std::memcmp(message.begin(), &number, sizeof number) == 0 &&
        filling.starts_with(message.substr(sizeof number)));
}

Case Case::FromArguments(int argc, char** argv) {
  QCHECK_EQ(argc, 6) << "usage: one|hosts WORKLOAD PROCESSES BYTES SECONDS";
  const int ranks = std::stoi(argv[3]);
  QCHECK_LE(ranks, Board::kMostRanks);
  return {.on_hosts = std::string_view(argv[1]) == "hosts",
          .workload = argv[2],
          .ranks = ranks,
          .bytes = std::stoul(argv[4]),
          .length = Duration(static_cast<int64_t>(std::stod(argv[5]) * 1e9)),
          .board = static_cast<Board*>(SharedZeroes(sizeof(Board)))};
}

void Case::Run(absl::FunctionRef<void(int)> play) const {
  const auto enter = [&](int rank) {
    if (on_hosts) {
      const net::Descriptor host(
          open(absl::StrCat("/run/netns/host", rank + 1).c_str(), O_RDONLY | O_CLOEXEC));
      PCHECK(setns(host.get(), CLONE_NEWNET) == 0) << "run this under tools/hosts.sh";
    }
    play(rank);
  };
  std::vector<pid_t> others;
  for (int rank = 1; rank < ranks; ++rank) {
    const pid_t pid = fork();
    PCHECK(pid >= 0);
    if (pid == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      enter(rank);
      _exit(0);
    }
    others.push_back(pid);
  }
  enter(0);
  for (const pid_t pid : others) kill(pid, SIGKILL);
  for (const pid_t pid : others) waitpid(pid, nullptr, 0);
}

void Case::Meet() const {
  for (++board->ready; board->ready < ranks;) usleep(200);
}

uint64_t Case::SlowestCount() const {
  uint64_t least = UINT64_MAX;
  for (int rank = 1; rank < ranks; ++rank)
    least = std::min(least, board->counts[rank].value.load());
  return least;
}

void Case::TimeSteps(absl::FunctionRef<void()> work) const {
  const Instant began = Now();
  uint64_t steps = 0;
  for (; steps % 16 != 0 || Now() < began + length; ++steps) work();
  absl::PrintF("{\"steps_per_second\": %f}\n", steps / Seconds(Now() - began));
}

void Case::TimeRoundTrips(absl::FunctionRef<void()> work) const {
  std::vector<double> trips;
  for (Instant sent = Now(), end = sent + length; sent < end; sent = Now()) {
    work();
    trips.push_back(Seconds(Now() - sent) * 1e6);
  }
  std::ranges::sort(trips);
  absl::PrintF("{\"p50_us\": %f, \"p99_us\": %f}\n", trips[trips.size() / 2],
               trips[trips.size() * 99 / 100]);
}

void Case::TimeFanOut(absl::FunctionRef<void()> work) const {
  const Instant began = Now();
  while (Now() < began + length) work();
  absl::PrintF("{\"messages_per_second\": %f}\n", SlowestCount() / Seconds(Now() - began));
}

}  // namespace lrd::bench
