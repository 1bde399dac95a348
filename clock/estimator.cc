#include "clock/estimator.h"

#include <algorithm>
#include <cmath>

namespace lrd::clock {
namespace {

constexpr size_t kWindow = 32;
// Well beyond any working quartz oscillator.
constexpr double kMaxSkew = 500e-6;

}  // namespace

void Estimator::Add(const Exchange& exchange) {
  window_.push_back(exchange);
  if (window_.size() > kWindow) window_.pop_front();

  // The offsets at the newest exchange that all limits allow, given a skew. They are counted from
  // that exchange's own lower limit, so that doubles lose nothing.
  const Duration origin = exchange.t3 - exchange.t4;
  const auto allowed = [&](double skew) {
    const auto project = [&](Duration offset, Duration at) {
      return static_cast<double>((offset - origin).count()) +
             skew * static_cast<double>((exchange.t4 - at).count());
    };
    double low = -INFINITY;
    double high = INFINITY;
    for (const Exchange& e : window_) {
      low = std::max(low, project(e.t3 - e.t4, e.t4));
      high = std::min(high, project(e.t2 - e.t1, e.t1));
    }
    return std::pair(low, high);
  };
  const auto width = [&](double skew) { return allowed(skew).second - allowed(skew).first; };

  // The width is concave in the skew, so a ternary search finds its peak.
  double from = window_.size() < 3 ? 0 : -kMaxSkew;
  double to = -from;
  while (to - from > 1e-10) {
    const double third = (to - from) / 3;
    if (width(from + third) < width(to - third)) {
      from += third;
    } else {
      to -= third;
    }
  }
  const auto [low, high] = allowed(from);
  mapping_ = {exchange.t4, exchange.t3 + Duration(std::llround((low + high) / 2)), from};

  // The truth lies within each exchange's limits, and has since drifted by at most the two skews.
  margin_ = Duration::max();
  for (const Exchange& e : window_) {
    const Duration within = std::max(abs(mapping_.At(e.t4) - e.t3), abs(e.t2 - mapping_.At(e.t1)));
    margin_ = std::min(
        margin_, within + Duration(std::llround(
                              2 * kMaxSkew * static_cast<double>((exchange.t4 - e.t1).count()))));
  }
}

Duration Estimator::ErrorBound(Duration raw) const {
  if (window_.empty()) return Duration::max();
  const auto since = static_cast<double>((raw - mapping_.raw_zero).count());
  return margin_ + Duration(std::llround((kMaxSkew + std::abs(mapping_.skew)) * since));
}

}  // namespace lrd::clock
