#ifndef LRD_FEDERATES_DIS_FLAT_TRACK_H_
#define LRD_FEDERATES_DIS_FLAT_TRACK_H_

// Works out an entity's motion from nothing but its successive positions on flat ground.

#include <optional>

#include "federates/dis/dead_reckoning.h"
#include "net/time.h"

namespace lrd::dis {

class FlatTrack {
 public:
  // It is there at that logical time. It is taken to go on as it came, nose first and wings level.
  void MoveTo(const Geodetic& place, Duration time);

  // Models do not update what stands still. So once two updates are overdue, this stops it where
  // it last was, and returns true.
  bool MaybeHalt(Duration now);

  const Motion& motion() const { return motion_; }
  Duration moved_at() const { return last_ ? last_->time : Duration(0); }

 private:
  struct Fix {
    Vector location;
    Duration time;
  };

  Motion motion_{.algorithm = Algorithm::kFpw};
  std::optional<Fix> last_;
  std::optional<Fix> earlier_;  // The last that had an earlier time.
};

}  // namespace lrd::dis

#endif  // LRD_FEDERATES_DIS_FLAT_TRACK_H_
