#ifndef LRD_CLI_BENCH_H_
#define LRD_CLI_BENCH_H_

#include <cstddef>
#include <string>

#include "absl/status/status.h"
#include "cli/runner.h"

namespace lrd::cli {

struct BenchOptions {
  std::string workload;
  double drift_ppm = 0;
  std::string discipline = "default";
  int federates = 2;
  size_t bytes = 64;
  double seconds = 2;
  std::string compute = "0s";
  size_t objects = 1000;
  v1::Transport transport = v1::TRANSPORT_AUTO;
  // Words to put before each federate's command. "{}" stands for its number, from 1.
  std::string launcher;
  std::string program;  // Words. It gets the same parameters, and reports the same figures.
  bool recorded = false;
  bool json = false;
};

// `lrd bench`: runs the workload in real processes, and prints its figures.
absl::Status RunBench(const BenchOptions& bench, const Whereabouts& where);

}  // namespace lrd::cli

#endif  // LRD_CLI_BENCH_H_
