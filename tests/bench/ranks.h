// What the programs that are measured beside LRD share: their command line, processes and output.
//
//   PROGRAM one|hosts lockstep|ring|pingpong|fanout PROCESSES BYTES SECONDS
//
// Each prints one JSON object with the keys of `lrd bench`, or nothing for a case that it lacks.

#ifndef LRD_TESTS_BENCH_RANKS_H_
#define LRD_TESTS_BENCH_RANKS_H_

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "net/time.h"

namespace lrd::bench {

// Memory that all ranks share. It starts them, and says how far each has come.
struct Board {
  static constexpr int kMostRanks = 256;
  struct alignas(128) Count {
    std::atomic<uint64_t> value;
  };
  std::atomic<int> ready;

  Count counts[kMostRanks];
};

struct Case {
  static Case FromArguments(int argc, char** argv);

  // Runs `play` in a process for each rank, on a test host of its own if `on_hosts`. Returns when
  // rank 0 has, and ends the others.
  void Run(absl::FunctionRef<void(int rank)> play) const;
  // Waits until all ranks have called it.
  void Meet() const;
  // The lowest of the other ranks' counts.
  uint64_t SlowestCount() const;

  // For rank 0: these repeat `work` for the time given, and print the figures.
  void TimeSteps(absl::FunctionRef<void()> work) const;
  void TimeRoundTrips(absl::FunctionRef<void()> work) const;
  void TimeFanOut(absl::FunctionRef<void()> work) const;

  bool on_hosts = false;
  std::string workload;
  int ranks = 0;
  size_t bytes = 0;
  Duration length{0};
  Board* board = nullptr;
};

// Zeroes that later ranks share.
void* SharedZeroes(size_t size);

// Writes a message's number into it; and checks both that and the rest, which is all 'x'.
void Number(char* message, uint64_t number);
void Verify(std::string_view message, uint64_t number);

}  // namespace lrd::bench

#endif  // LRD_TESTS_BENCH_RANKS_H_
