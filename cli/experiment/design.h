#ifndef LRD_CLI_EXPERIMENT_DESIGN_H_
#define LRD_CLI_EXPERIMENT_DESIGN_H_

// Which runs an experiment has: each seed, at each combination of the swept values.

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace lrd::cli {

// Parameters and their values, in the order of the flags.
using Point = std::vector<std::pair<std::string, std::string>>;

struct Replication {
  uint64_t seed = 0;
  Point point;

  // For its folder, such as "range_km=120,seed=7".
  std::string Name() const;
};

struct Design {
  static constexpr size_t kMaxReplications = 200'000;

  // `seeds` is like "1..500" or "3,7,10..20". Each sweep is like "range_km=80,100" or
  // "missiles=2..6".
  static absl::StatusOr<Design> Parse(const std::string& seeds,
                                      const std::vector<std::string>& sweeps);

  size_t size() const { return seeds.size() * points.size(); }
  // Seed by seed, so that an unfinished experiment has some runs of every point.
  Replication operator[](size_t index) const {
    return {seeds[index / points.size()], points[index % points.size()]};
  }

  std::vector<uint64_t> seeds;
  std::vector<Point> points;
};

// Splits "NAME=VALUE". `flag` is for the error message.
absl::StatusOr<std::pair<std::string, std::string>> SplitAssignment(const char* flag,
                                                                    const std::string& text);

}  // namespace lrd::cli

#endif  // LRD_CLI_EXPERIMENT_DESIGN_H_
