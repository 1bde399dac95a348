#include "model/text.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace lrd::model {
namespace {

using std::chrono_literals::operator""s;
using std::chrono_literals::operator""us;

TEST(TextTest, ReadsTimesAsPeopleWriteThem) {
  EXPECT_EQ(*ParseTime("600s"), 600s);
  EXPECT_EQ(*ParseTime("1.5 MS"), 1500us);
  EXPECT_EQ(*ParseTime("10 min"), 600s);
  EXPECT_THAT(ParseTime("600").status().message(), testing::HasSubstr("a unit"));
  EXPECT_FALSE(ParseTime("-1s").ok());
  EXPECT_FALSE(ParseTime("9999999h").ok());
}

TEST(TextTest, WritesTimesThatReadBack) {
  EXPECT_EQ(FormatTime(600s), "600s");
  EXPECT_EQ(FormatTime(1500us), "1.5ms");
  EXPECT_EQ(*ParseTime(FormatTime(100s + 1us)), 100s + 1us);
}

TEST(TextTest, FindsTheNearestWord) {
  EXPECT_EQ(Nearest("Untill", {"name", "until", "run"}), "until");
}

}  // namespace
}  // namespace lrd::model
