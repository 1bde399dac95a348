#include "model/tag.h"

#include "gtest/gtest.h"

namespace lrd::model {
namespace {

using std::chrono_literals::operator""s;
using std::chrono_literals::operator""ns;

TEST(TagTest, ZeroLookaheadAddsAMicrostep) {
  EXPECT_EQ((Tag{5s, 2}.After(0s)), (Tag{5s, 3}));
  EXPECT_EQ((Tag{5s, 2}.After(1s)), (Tag{6s, 0}));
  EXPECT_EQ((Tag{5s, Tag::kLastMicrostep}.After(0s)), (Tag{5s + 1ns, 0}));
  EXPECT_EQ(Tag::BeforeStart().Next(), Tag{});
}

TEST(TagTest, ForeverAbsorbs) {
  EXPECT_EQ(Tag::Forever().After(1s), Tag::Forever());
  EXPECT_EQ(Tag::Forever().Next(), Tag::Forever());
  EXPECT_EQ(Tag{kForever - 1ns}.After(1s), Tag::Forever());
}

TEST(StepGridTest, SixtyAndTwentyHertzMeet) {
  const StepGrid fast{1s, 60};
  const StepGrid slow{1s, 20};
  for (const int64_t n : {1LL, 7LL, 1'000'000'007LL}) {
    EXPECT_EQ(fast.TimeOf(3 * n), slow.TimeOf(n));
    EXPECT_EQ(fast.FirstAtOrAfter(fast.TimeOf(n)), n);
    EXPECT_EQ(fast.FirstAtOrAfter(fast.TimeOf(n) + 1ns), n + 1);
  }
}

}  // namespace
}  // namespace lrd::model
