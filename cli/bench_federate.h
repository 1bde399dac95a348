#ifndef LRD_CLI_BENCH_FEDERATE_H_
#define LRD_CLI_BENCH_FEDERATE_H_

namespace lrd::cli {

// One federate of `lrd bench`, on the public SDK with its default settings. Its parameters name the
// workload. Returns the exit status, which is 1 if any message was wrong, missing or out of order.
int RunBenchFederate();

}  // namespace lrd::cli

#endif  // LRD_CLI_BENCH_FEDERATE_H_
