#include "clock/stamp_converter.h"

#include "gtest/gtest.h"

namespace lrd::clock {
namespace {

using std::chrono_literals::operator""h;
using std::chrono_literals::operator""ms;

// A host whose system clock runs 400 ppm fast, and has been set forward by `step`.
StampConverter::Anchor AnchorAt(Duration raw, Duration step) {
  const Duration steady = raw + raw / 2500;
  return {raw, steady + 400'000h + step, steady};
}

TEST(StampConverterTest, IsUnmovedByASlewedOrSteppedSystemClock) {
  StampConverter converter;
  converter.ToRaw({}, AnchorAt(1000ms, {}));
  const auto convert = [&](Duration raw, Duration step_then, Duration step_now) {
    return converter.ToRaw(AnchorAt(raw, step_then).system, AnchorAt(raw + 5ms, step_now));
  };
  EXPECT_NEAR(convert(1060ms, {}, {})->count(), Duration(1060ms).count(), 2);
  EXPECT_EQ(convert(1120ms, {}, 1ms), std::nullopt);
  EXPECT_EQ(convert(1121ms, {}, 1ms), std::nullopt);
  EXPECT_NEAR(convert(1300ms, 1ms, 1ms)->count(), Duration(1300ms).count(), 2);
}

}  // namespace
}  // namespace lrd::clock
