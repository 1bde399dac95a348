#ifndef LRD_CLI_MONITOR_TRACK_H_
#define LRD_CLI_MONITOR_TRACK_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "cli/monitor/place.h"

namespace lrd::monitor {

// Where an object has been, in a fixed number of points. However often the object moves, they come
// to span a minute or two: until they do, a full track drops every other point.
class Track {
 public:
  static constexpr size_t kMaxPoints = 32;
  static constexpr Time kSpan = std::chrono::seconds(60);

  // The object has just moved on from `point`, where it had been since `time`.
  void Add(Point point, Time time) {
    if (points_.empty()) began_ = time;
    if (moves_++ % stride_ != 0) return;
    if (points_.size() == kMaxPoints && time - began_ < kSpan && stride_ < kMaxStride) {
      for (size_t i = 0; i < kMaxPoints / 2; ++i) points_[i] = points_[2 * i];
      points_.resize(kMaxPoints / 2);
      stride_ *= 2;
    } else if (points_.size() == kMaxPoints) {
      points_.erase(points_.begin());
    }
    points_.push_back(point);
  }

  // The oldest first.
  const std::vector<Point>& points() const { return points_; }

 private:
  // For a run whose time stands still.
  static constexpr uint32_t kMaxStride = 1 << 12;

  std::vector<Point> points_;
  Time began_{0};
  uint32_t moves_ = 0;
  uint32_t stride_ = 1;  // Moves for each point.
};

}  // namespace lrd::monitor

#endif  // LRD_CLI_MONITOR_TRACK_H_
