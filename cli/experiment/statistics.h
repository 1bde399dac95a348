#ifndef LRD_CLI_EXPERIMENT_STATISTICS_H_
#define LRD_CLI_EXPERIMENT_STATISTICS_H_

#include <cstdint>
#include <optional>

namespace lrd::cli {

// The t for which Student's distribution has 95% of its weight between -t and t.
double StudentT95(int64_t degrees_of_freedom);

// The mean of independent samples, and how sure it is.
class Estimate {
 public:
  void Add(double sample);

  int64_t count() const { return count_; }
  double mean() const { return mean_; }
  // Half the width of the mean's 95% confidence interval. That takes two samples.
  std::optional<double> margin() const;

 private:
  int64_t count_ = 0;
  double mean_ = 0;
  double squares_ = 0;  // Of the distances from the mean.
};

}  // namespace lrd::cli

#endif  // LRD_CLI_EXPERIMENT_STATISTICS_H_
