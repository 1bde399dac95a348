#ifndef LRD_CLOCK_STAMP_CONVERTER_H_
#define LRD_CLOCK_STAMP_CONVERTER_H_

#include <optional>

#include "net/time.h"

namespace lrd::clock {

// Turns the kernel's timestamps into readings of the raw counter. They are in the system clock,
// which NTP slews and anyone may set.
class StampConverter {
 public:
  // The host's clocks at one instant. The steady one is slewed with the system's, but never set.
  struct Anchor {
    Duration raw{0};
    Duration system{0};
    Duration steady{0};
  };

  static Anchor ReadAnchor();

  // `anchor` is from just after the stamp. Empty if the system clock has lately been set.
  std::optional<Duration> ToRaw(Duration stamp, const Anchor& anchor);

 private:
  std::optional<Anchor> last_;
  double skew_ = 0;  // Of the raw counter against the system clock.
  Duration distrusted_until_{0};
};

// The host's monotonic counter, which NTP does not slew.
Duration RawCounter();

}  // namespace lrd::clock

#endif  // LRD_CLOCK_STAMP_CONVERTER_H_
