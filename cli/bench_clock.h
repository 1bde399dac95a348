// The workloads of `lrd bench` that measure time. They judge by the host's raw counter, so all
// their federates must share one machine.

#ifndef LRD_CLI_BENCH_CLOCK_H_
#define LRD_CLI_BENCH_CLOCK_H_

#include "lrd/federate.h"

namespace lrd::cli {

// Runs a compounded clock on a distorted oscillator, and compares all members' readings.
void MeasureClock(Federate& federate);
// Steps at 1 kHz in real time, beside a bare timer loop.
void MeasureRealTime(Federate& federate);

}  // namespace lrd::cli

#endif  // LRD_CLI_BENCH_CLOCK_H_
