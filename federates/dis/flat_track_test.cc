#include "federates/dis/flat_track.h"

#include "gtest/gtest.h"

namespace lrd::dis {
namespace {

using std::chrono_literals::operator""s;

constexpr Geodetic kOrigin{0.6, -2.1, 0};

TEST(FlatTrackTest, ItFliesAsItCameNoseFirstAndHaltsWhenUpdatesCease) {
  const Axes level = LevelAxes(kOrigin);
  FlatTrack track;
  track.MoveTo(FromFlat(kOrigin, {-600, 0, 0}), 10s);
  EXPECT_EQ(track.motion().velocity, Vector());
  EXPECT_FALSE(track.MaybeHalt(100s));
  // A second update for one instant corrects the first.
  track.MoveTo(FromFlat(kOrigin, {0, 500, 0}), 12s);
  track.MoveTo(kOrigin, 12s);
  EXPECT_LT(Length(track.motion().velocity - 300 * level.right), 0.1);
  const Axes eastward{level.right, -1 * level.forward, level.down};
  EXPECT_LT(AngleBetween(Axes::FromEuler(track.motion().orientation), eastward), 1e-3);

  EXPECT_FALSE(track.MaybeHalt(16s));
  EXPECT_TRUE(track.MaybeHalt(17s));
  EXPECT_FALSE(track.MaybeHalt(18s));
  EXPECT_LT(Length(Extrapolate(track.motion(), 5).location - ToGeocentric(kOrigin)), 1e-6);
  track.MoveTo(kOrigin, 20s);
  EXPECT_LT(AngleBetween(Axes::FromEuler(track.motion().orientation), eastward), 1e-3);
}

}  // namespace
}  // namespace lrd::dis
