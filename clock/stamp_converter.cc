#include "clock/stamp_converter.h"

#include <ctime>

#include "clock/course.h"

namespace lrd::clock {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""ns;

Duration Read(clockid_t id) {
  timespec now{};
  clock_gettime(id, &now);
  return std::chrono::seconds(now.tv_sec) + Duration(now.tv_nsec);
}

}  // namespace

Duration RawCounter() { return Read(CLOCK_MONOTONIC_RAW); }

StampConverter::Anchor StampConverter::ReadAnchor() {
  // The quickest of a few tries is the one that nothing interrupted.
  Anchor best;
  Duration quickest = Duration::max();
  for (int i = 0; i < 3; ++i) {
    const Duration before = Read(CLOCK_REALTIME);
    const Duration raw = RawCounter();
    const Duration steady = Read(CLOCK_MONOTONIC);
    const Duration length = Read(CLOCK_REALTIME) - before;
    if (length < 0ns || length >= quickest) continue;
    quickest = length;
    best = {raw, before + length / 3, steady - length / 3};
  }
  return best;
}

std::optional<Duration> StampConverter::ToRaw(Duration stamp, const Anchor& anchor) {
  const Anchor last = last_.value_or(anchor);
  const Duration elapsed = anchor.steady - last.steady;
  const bool set = abs(anchor.system - last.system - elapsed) > 500ns;
  // Datagrams that were stamped before may still be waiting.
  if (set) distrusted_until_ = anchor.raw + 100ms;
  if (elapsed > 5ms) skew_ = Seconds(anchor.raw - last.raw - elapsed) / Seconds(elapsed);
  if (set || elapsed > 5ms || !last_) last_ = anchor;
  const Duration age = anchor.system - stamp;
  if (anchor.raw < distrusted_until_ || age < 0ns || age > 100ms) return std::nullopt;
  return anchor.raw - age - Scale(age, skew_);
}

}  // namespace lrd::clock
