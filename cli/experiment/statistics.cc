#include "cli/experiment/statistics.h"

#include <cmath>
#include <numbers>

namespace lrd::cli {
namespace {

// The weight between -t and t, where t is sqrt(freedom) * tan(angle). For whole degrees of freedom
// it is a finite series (Abramowitz and Stegun, 26.7.3 and 26.7.4).
double WeightWithin(double angle, int64_t freedom) {
  const bool odd = freedom % 2 == 1;
  const double cosine = std::cos(angle);
  double sum = 0;
  double term = odd ? cosine : 1;
  for (int64_t power = odd ? 1 : 0; power <= freedom - 2; power += 2) {
    sum += term;
    term *= cosine * cosine * (power + 1) / (power + 2);
  }
  return odd ? (angle + std::sin(angle) * sum) * 2 / std::numbers::pi : std::sin(angle) * sum;
}

}  // namespace

double StudentT95(int64_t degrees_of_freedom) {
  double low = 0;
  double high = std::numbers::pi / 2;
  for (int halvings = 0; halvings < 50; ++halvings) {
    const double middle = (low + high) / 2;
    (WeightWithin(middle, degrees_of_freedom) < 0.95 ? low : high) = middle;
  }
  return std::sqrt(degrees_of_freedom) * std::tan(low);
}

void Estimate::Add(double sample) {
  const double distance = sample - mean_;
  mean_ += distance / ++count_;
  squares_ += distance * (sample - mean_);
}

std::optional<double> Estimate::margin() const {
  if (count_ < 2) return std::nullopt;
  return StudentT95(count_ - 1) * std::sqrt(squares_ / (count_ - 1) / count_);
}

}  // namespace lrd::cli
