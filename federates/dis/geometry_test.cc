#include "federates/dis/geometry.h"

#include "gtest/gtest.h"

namespace lrd::dis {
namespace {

TEST(GeometryTest, PlacesAreOnWgs84) {
  EXPECT_NEAR(Length(ToGeocentric({0, 90 * kDegree, 100}) - Vector{0, 6378237, 0}), 0, 1e-6);
  EXPECT_NEAR(ToGeocentric({-90 * kDegree, 0, 0}).z, -6356752.3142, 1e-3);
  EXPECT_NEAR(Length(ToGeocentric({45 * kDegree, 0, 0}) - Vector{4517590.879, 0, 4487348.409}), 0,
              1e-2);
}

TEST(GeometryTest, LevelAxesAreNorthEastAndDown) {
  const Geodetic place{0.6, -2.1, 0};
  const auto toward = [&](const Geodetic& other) {
    const Vector way = ToGeocentric(other) - ToGeocentric(place);
    return 1 / Length(way) * way;
  };
  const Axes axes = LevelAxes(place);
  EXPECT_NEAR(Length(axes.forward - toward({0.600001, -2.1, 0})), 0, 1e-5);
  EXPECT_NEAR(Length(axes.right - toward({0.6, -2.099999, 0})), 0, 1e-5);
  EXPECT_NEAR(Length(axes.down - toward({0.6, -2.1, -1})), 0, 1e-5);
}

TEST(GeometryTest, EulerAnglesComeBackEvenAlongTheEarthsAxis) {
  const Vector angles{2.5, -0.7, -3};
  EXPECT_NEAR(Length(Axes::FromEuler(angles).ToEuler() - angles), 0, 1e-12);
  const Axes northward{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}};
  EXPECT_NEAR(AngleBetween(Axes::FromEuler(northward.ToEuler()), northward), 0, 1e-7);
  EXPECT_NEAR(AngleBetween(Axes::FromEuler({3.1, 0, 0}), Axes::FromEuler({-3.1, 0, 0})),
              360 * kDegree - 6.2, 1e-9);
}

TEST(GeometryTest, FlatGroundKeepsDistancesAndHeightsEvenAtAPole) {
  for (const double latitude : {0.0, 36.6, -90.0}) {
    const Geodetic origin{latitude * kDegree, 179.9 * kDegree, 0};
    const Vector way = ToGeocentric(FromFlat(origin, {60e3, 80e3, 0})) - ToGeocentric(origin);
    const Axes level = LevelAxes(origin);
    EXPECT_NEAR(Length(way), 100e3, 15);
    EXPECT_NEAR(Dot(way, level.right), 60e3, 15);
    EXPECT_NEAR(Dot(way, level.forward), 80e3, 15);
    EXPECT_NEAR(Dot(way, level.down), 785, 10);
    EXPECT_NEAR(
        Length(ToGeocentric(FromFlat(origin, {0, 0, 50})) - ToGeocentric(origin) + 50 * level.down),
        0, 1e-6);
  }
}

}  // namespace
}  // namespace lrd::dis
