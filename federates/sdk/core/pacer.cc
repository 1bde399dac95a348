#include "federates/sdk/core/pacer.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "model/text.h"

namespace lrd::core {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""us;

// Less late than this is the jitter of any timer.
constexpr Duration kTolerance = 200us;

// Saturates at about 140 years, so that sums cannot overflow.
Duration FromNanoseconds(long double ns) {
  return Duration(std::llround(std::clamp(ns, -0x1p62L, 0x1p62L)));
}

}  // namespace

void Pacer::Configure(const v1::Settings& settings, bool observer) {
  observer_ = observer;
  on_overrun_ = settings.on_overrun();
  lock_timeout_ = Duration(settings.lock_timeout_ns());
  pace_.set_rate(settings.rate());
  pace_.set_changing(active_ = settings.rate() != 0);
}

void Pacer::OnPace(const v1::Pace& pace) {
  // Nobody waits for an observer's answer, so it keeps the old pace until there is a new one.
  if (pace.number() <= pace_.number() || (observer_ && pace.changing())) return;
  held_at_ = TimeNow().value_or(Duration(0));
  pace_ = pace;
  holdouts_.Clear();
  active_ = pace.rate() != 0 || pace.paused() || pace.changing();
  granted_.reset();
  slipping_until_ = Duration::min();
}

absl::Status Pacer::OnClock(const clock::Reading& reading, Instant now) {
  reading_ = reading;
  read_at_ = now;
  if (has_clock()) return absl::OkStatus();
  lock_deadline_ = std::min(lock_deadline_, After(now, lock_timeout_));
  if (now < lock_deadline_) return absl::OkStatus();
  return absl::AbortedError(absl::StrCat(
      "its clock did not lock within ", model::FormatTime(lock_timeout_), " (lock_timeout): ",
      reading.error_bound == Duration::max()
          ? "no beacon reached it"
          : absl::StrCat("its error bound is ", model::FormatTime(reading.error_bound),
                         "; see lock_bound")));
}

Duration Pacer::DueAt(Duration time) const {
  return FromNanoseconds(
      pace_.epoch_ns() +
      std::ceil(static_cast<long double>(time.count() - pace_.origin_ns()) / pace_.rate()));
}

std::optional<Duration> Pacer::TimeNow() const {
  if (!active_) return std::nullopt;
  if (pace_.changing() || !has_clock()) return held_at_;
  const long double elapsed =
      pace_.paused() ? 0 : std::max<int64_t>(reading_.time.count() - pace_.epoch_ns(), 0);
  return std::max(held_at_,
                  FromNanoseconds(pace_.origin_ns() + std::floor(elapsed * pace_.rate())));
}

bool Pacer::IsDue(Duration time) const {
  if (!active_ || time == model::kForever) return true;
  if (pace_.changing() || !has_clock()) return false;
  return pace_.paused() ? time.count() <= pace_.origin_ns()
                        : reading_.time >= std::max(DueAt(time), slipping_until_);
}

Instant Pacer::WhenDue(Duration time) const {
  if (!has_clock()) return read_at_ + 5ms;
  if (pace_.changing() || pace_.paused() || IsDue(time)) return kNever;
  // The timer's clock runs at another rate than ours, so a long wait is made in parts.
  const Duration wait = std::min<Duration>(std::max(DueAt(time), slipping_until_) - reading_.time,
                                           std::chrono::hours(1));
  return read_at_ + (wait > 5ms ? wait - wait / 100 : wait + 2us);
}

absl::Status Pacer::OnGrant(Duration from, Duration to) {
  if (pace_.rate() == 0 || pace_.paused() || to == model::kForever) return absl::OkStatus();
  const std::optional<Duration> began = std::exchange(granted_, reading_.time);
  if (!began || to == from) return absl::OkStatus();
  const Duration due = DueAt(to);
  worst_lateness_ = std::max(worst_lateness_, reading_.time - due);
  // One that is late only because others were, or that is catching up, is not to blame.
  const Duration took = requested_ - *began;
  const Duration allowed = due - DueAt(from);
  if (requested_ <= due + kTolerance || took <= allowed) return absl::OkStatus();
  ++overruns_;
  if (observer_) return absl::OkStatus();
  slip_owed_ = on_overrun_ == v1::Settings::OVERRUN_POLICY_SLIP;
  // If the TimeService is away, it catches up after all.
  if (slip_owed_) slipping_until_ = reading_.time + std::chrono::seconds(2);
  if (on_overrun_ != v1::Settings::OVERRUN_POLICY_FAIL) return absl::OkStatus();
  return absl::AbortedError(absl::StrCat("it overran: it took ", model::FormatTime(took), " at ",
                                         model::FormatTime(from), ", and had ",
                                         model::FormatTime(allowed), " (on_overrun)"));
}

}  // namespace lrd::core
