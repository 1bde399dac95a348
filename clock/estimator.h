// Estimates the reference clock from the datagrams that were exchanged with the beacon sender.
//
// No datagram arrives before it was sent. So each one that we receive gives a floor under the
// reference's lead over our counter, and each one that we send gives a ceiling. Delay only ever
// loosens these limits. The line that keeps the widest margin from them shows which limits are
// tight, and a regression over those then averages out their noise. Where the exchanges' midpoints
// scatter less than that, the regression is over them instead.
//
// A long window averages well but lags a wandering oscillator. So the estimate comes from the
// longest window that agrees with all shorter ones.

#ifndef LRD_CLOCK_ESTIMATOR_H_
#define LRD_CLOCK_ESTIMATOR_H_

#include <deque>

#include "clock/course.h"
#include "net/time.h"

namespace lrd::clock {

// At `counter`, the reference clock read at least, or at most, `time`.
struct Limit {
  Duration lead() const { return time - counter; }

  Duration counter;
  Duration time;
};

struct Exchange {
  Limit floor;
  Limit ceiling;
};

struct Estimate {
  Line line;
  // What the limits themselves prove, at line.counter.
  Duration bound{0};
  double skew_bound = 0;
  // No working oscillator could have given the recent limits.
  bool wild = false;
};

class Estimator {
 public:
  // Well beyond any working quartz oscillator.
  static constexpr double kMostSkew = 500e-6;

  Estimate Add(const Exchange& exchange);
  size_t size() const { return exchanges_.size(); }

 private:
  std::deque<Exchange> exchanges_;  // The newest first.
};

}  // namespace lrd::clock

#endif  // LRD_CLOCK_ESTIMATOR_H_
