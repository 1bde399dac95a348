#include "clock/discipline.h"

#include <cmath>

namespace lrd::clock {
namespace {

class DefaultDiscipline final : public Discipline {
 public:
  bool OnExchange(const Exchange& exchange, Duration now, Course& course) override {
    const Estimate estimate = estimator_.Add(exchange);
    Duration bound = estimate.bound;
    if (course.was_locked) {
      // After a change of sender, the old frequency is better than a few rounds can give.
      const bool steered = estimator_.size() >= kRoundsToLock && course.SteerTo(estimate.line, now);
      const Duration off = abs(course.At(now) - estimate.line.At(now));
      bound += std::max(
          off, steered ? abs(course.slew.time - estimate.line.At(course.slew.counter)) : off);
      course.skew_bound = estimate.skew_bound + std::abs(course.estimate.skew - estimate.line.skew);
    } else {
      course = Course::Along(estimate.line);
      course.skew_bound = estimate.skew_bound;
    }
    course.known = true;
    course.wild = estimate.wild;
    course.measured = estimate.line.counter;
    course.bound = bound;
    CountRound(bound <= lock_bound(), now, course);
    return true;
  }

 private:
  Estimator estimator_;
};

class ThesisDiscipline final : public Discipline {
 public:
  bool OnBeacon(const Beacon& beacon, Duration now, Course& course) override {
    if (!course.known) {  // Zero-point alignment.
      course = Course::Along({beacon.arrived, beacon.time});
      course.known = true;
      return true;
    }
    if (!beacon.mean_and_own || beacon.mean_and_own->second <= Duration(0)) return false;
    const auto [mean, own] = *beacon.mean_and_own;
    const double alpha = Seconds(mean) / Seconds(own);
    const Line line{now, course.At(now), Calibrate(1 + course.estimate.skew, alpha) - 1};
    course.old = course.slew = course.estimate = line;
    course.measured = now;
    course.bound = abs(mean - own);
    CountRound(std::abs(alpha - 1) <= kBand, now, course);
    return true;
  }

 private:
  static constexpr double kBand = 0.005;

  // Multiplying alone oscillates. So once the frequency has turned both ways, it takes the
  // midpoint.
  double Calibrate(double frequency, double alpha) {
    frequency = std::clamp(frequency * alpha, 0.5, 2.0);
    if (alpha == 1) return frequency;
    if (rising_ == (alpha < 1)) (*rising_ ? highest_ : lowest_) = frequency;
    rising_ = alpha > 1;
    if (!highest_ || !lowest_) return frequency;
    frequency = (*highest_ + *lowest_) / 2;
    rising_.reset();
    highest_ = lowest_ = std::nullopt;
    return frequency;
  }

  std::optional<bool> rising_;
  std::optional<double> highest_;
  std::optional<double> lowest_;
};

}  // namespace

std::unique_ptr<Discipline> NewDefaultDiscipline() { return std::make_unique<DefaultDiscipline>(); }
std::unique_ptr<Discipline> NewThesisDiscipline() { return std::make_unique<ThesisDiscipline>(); }

}  // namespace lrd::clock
