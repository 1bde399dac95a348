#include "federates/dis/dead_reckoning.h"

#include "gtest/gtest.h"

namespace lrd::dis {
namespace {

using enum Algorithm;

Motion Tumbling(Algorithm algorithm, double spin = 1) {
  return {algorithm,
          false,
          {10, 20, 30},
          {0.4, -0.3, 1},
          {100, 5, -8},
          {2, -3, 1},
          spin * Vector{0.1, -0.15, 0.2}};
}

// In small steps, from the definitions, and with the Euler angles' own rates.
Motion Integrate(Motion m, double seconds, bool rotates, bool accelerates, bool in_body) {
  constexpr int kSteps = 200'000;
  const double dt = seconds / kSteps;
  for (int i = 0; i < kSteps; ++i) {
    m.location = m.location +
                 dt * (in_body ? Axes::FromEuler(m.orientation).ToWorld(m.velocity) : m.velocity);
    if (accelerates) m.velocity = m.velocity + dt * m.acceleration;
    if (!rotates) continue;
    const auto [psi, theta, phi] = m.orientation;
    const auto [p, q, r] = m.angular_velocity;
    const double yaw = (q * std::sin(phi) + r * std::cos(phi)) / std::cos(theta);
    m.orientation = m.orientation + dt * Vector{yaw, q * std::cos(phi) - r * std::sin(phi),
                                                p + yaw * std::sin(theta)};
  }
  return m;
}

TEST(DeadReckoningTest, EachAlgorithmEqualsItsIntegralHoweverSlightTheTurn) {
  const std::pair<Algorithm, std::string_view> all[] = {{kFpw, "FPW"}, {kRpw, "RPW"}, {kRvw, "RVW"},
                                                        {kFvw, "FVW"}, {kFpb, "FPB"}, {kRpb, "RPB"},
                                                        {kRvb, "RVB"}, {kFvb, "FVB"}};
  for (const auto& [algorithm, name] : all) {
    for (const double spin : {1.0, 1e-4, 5e-5, 0.0}) {
      SCOPED_TRACE(testing::Message() << name << " " << spin);
      const Motion got = Extrapolate(Tumbling(algorithm, spin), 4);
      const Motion want =
          Integrate(Tumbling(algorithm, spin), 4, name[0] == 'R', name[1] == 'V', name[2] == 'B');
      EXPECT_LT(Length(got.location - want.location), 0.005);
      EXPECT_LT(Length(got.velocity - want.velocity), 1e-6);
      EXPECT_LT(Length(got.orientation - want.orientation), 1e-4);
    }
  }
}

TEST(DeadReckoningTest, WhatIsStaticFrozenOrUnknownStaysPut) {
  Motion frozen = Tumbling(kRvw);
  frozen.frozen = true;
  for (const Motion& motion :
       {frozen, Tumbling(kStatic), Tumbling(kOther), Tumbling(Algorithm{99})})
    EXPECT_EQ(Extrapolate(motion, 5), motion);
}

TEST(DeadReckoningTest, SpeedingUpKeepsThePath) {
  const Motion fast = Extrapolate(SpeedUp(Tumbling(kRvb), 10), 0.3);
  const Motion slow = Extrapolate(Tumbling(kRvb), 3);
  EXPECT_LT(Length(fast.location - slow.location), 1e-9);
  EXPECT_LT(Length(fast.orientation - slow.orientation), 1e-9);
}

}  // namespace
}  // namespace lrd::dis
