#ifndef LRD_FEDERATES_SDK_CORE_PACER_H_
#define LRD_FEDERATES_SDK_CORE_PACER_H_

#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "clock/course.h"
#include "model/tag.h"
#include "proto/task_group.pb.h"
#include "proto/time.pb.h"

namespace lrd::core {

// Holds each grant back until the compounded clock has reached it, by the TimeService's pace, and
// keeps count of the grants that were late.
class Pacer {
 public:
  void Configure(const v1::Settings& settings, bool observer);
  void OnPace(const v1::Pace& pace);
  const v1::Pace& pace() const { return pace_; }

  // Whom a change of pace was waiting for, when the TimeService last said.
  void set_holdouts(v1::HoldResponse holdouts) { holdouts_ = std::move(holdouts); }
  const v1::HoldResponse& holdouts() const { return holdouts_; }

  // Whether it has anything to do. If so, call OnClock() before each of the other calls.
  bool is_active() const { return active_; }
  // Fails if the clock is needed and has not locked in time.
  absl::Status OnClock(const clock::Reading& reading, Instant now);
  bool has_clock() const { return pace_.rate() == 0 || reading_.state != clock::State::kAcquiring; }
  Duration clock_time() const { return reading_.time; }

  // The logical time that is due now. Empty when the run goes as fast as it can.
  std::optional<Duration> TimeNow() const;
  bool IsDue(Duration time) const;
  // When to look again whether `time` is due.
  Instant WhenDue(Duration time) const;

  void OnRequest() { requested_ = reading_.time; }
  // Call just before a grant. Fails if this was an overrun, and that is to fail the run.
  absl::Status OnGrant(Duration from, Duration to);
  // Whether an overrun calls for everyone to slip. Its grant then waits for the new pace.
  bool slip_owed() const { return slip_owed_; }
  bool TakeSlip() { return std::exchange(slip_owed_, false); }

  uint64_t overruns() const { return overruns_; }
  Duration worst_lateness() const { return worst_lateness_; }

 private:
  Duration DueAt(Duration time) const;

  bool active_ = false;
  bool observer_ = false;
  v1::Settings::OverrunPolicy on_overrun_ = v1::Settings::OVERRUN_POLICY_CATCH_UP;
  Duration lock_timeout_{0};
  v1::Pace pace_;
  v1::HoldResponse holdouts_;
  Duration held_at_{0};  // The time does not go back from here.

  clock::Reading reading_;
  Instant read_at_;
  Instant lock_deadline_ = kNever;

  Duration requested_{0};  // These two by the clock.
  std::optional<Duration> granted_;
  uint64_t overruns_ = 0;
  Duration worst_lateness_{0};
  bool slip_owed_ = false;
  Duration slipping_until_ = Duration::min();
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_PACER_H_
