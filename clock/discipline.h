#ifndef LRD_CLOCK_DISCIPLINE_H_
#define LRD_CLOCK_DISCIPLINE_H_

#include <memory>
#include <optional>

#include "clock/course.h"
#include "clock/estimator.h"
#include "net/time.h"

namespace lrd::clock {

// A rule that sets a member's course from the rounds of beacons.
class Discipline {
 public:
  enum class Kind { kDefault, kThesis };

  // A beacon, as one member saw it. The beacon sender sees its own.
  struct Beacon {
    Duration arrived;
    Duration time;  // The sender's, when it was sent.
    // Of the round before: the mean of all members' clocks at the beacon, and this member's own.
    std::optional<std::pair<Duration, Duration>> mean_and_own;
  };

  virtual ~Discipline() = default;

  // Each returns whether it has changed the course.
  virtual bool OnBeacon(const Beacon& /*beacon*/, Duration /*now*/, Course& /*course*/) {
    return false;
  }
  virtual bool OnExchange(const Exchange& /*exchange*/, Duration /*now*/, Course& /*course*/) {
    return false;
  }

  void set_lock_bound(Duration bound) { lock_bound_ = bound; }

 protected:
  static constexpr int kRoundsToLock = 10;

  // Ten good rounds in a row make a lock. A bad one ends it, and so does a second with none.
  void CountRound(bool good, Duration now, Course& course) {
    good_rounds_ = good ? std::min(good_rounds_ + 1, kRoundsToLock) : 0;
    if (!good) course.locked_until = Duration::min();
    if (good_rounds_ < kRoundsToLock) return;
    course.locked_until = now + std::chrono::seconds(1);
    course.was_locked = true;
  }

  Duration lock_bound() const { return lock_bound_; }

 private:
  Duration lock_bound_{0};
  int good_rounds_ = 0;
};

// Follows the beacon sender, by the Estimator.
std::unique_ptr<Discipline> NewDefaultDiscipline();
// The rule of Wang Tao's thesis, as docs/clock.md gives it.
std::unique_ptr<Discipline> NewThesisDiscipline();

}  // namespace lrd::clock

#endif  // LRD_CLOCK_DISCIPLINE_H_
