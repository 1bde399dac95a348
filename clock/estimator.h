// Estimates the reference clock from exchanges with the beacon sender.
//
// No datagram arrives before it was sent. So an exchange that we began at t1, that the sender got
// at t2 and answered at t3, and that we got back at t4, shows that its clock leads ours by between
// t3 - t4 and t2 - t1. Delay only ever widens these limits, so the tightest are the best, and no
// average is taken. The estimate is the line, of offset against time, that keeps the widest margin
// from the limits of the recent rounds. Its slope is the difference in frequency.

#ifndef LRD_CLOCK_ESTIMATOR_H_
#define LRD_CLOCK_ESTIMATOR_H_

#include <deque>

#include "net/time.h"

namespace lrd::clock {

// t1 and t4 are readings of our raw counter; t2 and t3, of the reference clock.
struct Exchange {
  Duration t1;
  Duration t2;
  Duration t3;
  Duration t4;
};

// The compounded clock as a function of the raw counter: a zero point and a frequency.
struct Mapping {
  Duration At(Duration raw) const {
    const Duration elapsed = raw - raw_zero;
    return zero + elapsed +
           Duration(static_cast<int64_t>(static_cast<double>(elapsed.count()) * skew));
  }

  Duration raw_zero{0};
  Duration zero{0};
  double skew = 0;  // The frequency, less one.
};

class Estimator {
 public:
  void Add(const Exchange& exchange);

  const Mapping& mapping() const { return mapping_; }
  // How far the mapping may be from the reference at `raw`, whatever the asymmetry of the path.
  Duration ErrorBound(Duration raw) const;

 private:
  std::deque<Exchange> window_;
  Mapping mapping_;
  Duration margin_{0};
};

}  // namespace lrd::clock

#endif  // LRD_CLOCK_ESTIMATOR_H_
