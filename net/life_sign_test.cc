#include "net/life_sign.h"

#include "gtest/gtest.h"

namespace lrd::net {
namespace {

TEST(LifeSignTest, SeemsDeadOnlyOnceItHasGone) {
  Address address;
  {
    const LifeSign sign = *LifeSign::Open(*FindInterface(""));
    address = sign.address();
    EXPECT_EQ(LifeSign::Probe(address, 10'000), LifeSign::Answer::kAlive);
    for (int i = 0; i < 10; ++i) EXPECT_NE(LifeSign::Probe(address, 1), LifeSign::Answer::kDead);
  }
  EXPECT_EQ(LifeSign::Probe(address, 10'000), LifeSign::Answer::kDead);
}

}  // namespace
}  // namespace lrd::net
