#include "lrd/datum.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace lrd {
namespace {

using ::testing::ElementsAre;
using ::testing::StrEq;
using ::testing::ThrowsMessage;

Datum Tank() {
  return Record{{"Place", Record{{"X", 1.5}, {"Y", 300}}},
                {"Side", Enumerator{2, "Red"}},
                {"Crew", List{"a", "b"}},
                {"Code", Bytes("\x01\xff")}};
}

TEST(DatumTest, ReadsItsParts) {
  const Datum tank = Tank();
  EXPECT_EQ(tank["Place"]["X"].As<double>(), 1.5);
  EXPECT_EQ(tank["Place"]["Y"].As<float>(), 300);
  EXPECT_EQ(tank["Side"].As<int>(), 2);
  EXPECT_EQ(tank["Side"].As<std::string>(), "Red");
  EXPECT_EQ(tank["Crew"][1], "b");
  EXPECT_THAT(tank["Crew"].As<std::vector<std::string>>(), ElementsAre("a", "b"));
  EXPECT_THAT(tank["Code"].As<std::vector<int>>(), ElementsAre(1, 255));
  EXPECT_EQ(tank.Find("Gun"), nullptr);
  EXPECT_EQ(tank.ToString(),
            R"({Place: {X: 1.5, Y: 300}, Side: Red, Crew: ["a", "b"], Code: <01ff>})");
}

TEST(DatumTest, SaysWhatCannotBeRead) {
  const Datum tank = Tank();
  EXPECT_THAT(
      [&] { tank["place"]; },
      ThrowsMessage<Error>(StrEq("this record has no field 'place'; did you mean 'Place'?")));
  EXPECT_THAT([&] { tank["Crew"][2]; },
              ThrowsMessage<Error>(StrEq("a list of 2 has no element 2")));
  EXPECT_THAT([&] { tank["Place"]["Y"].As<int8_t>(); },
              ThrowsMessage<Error>(StrEq("300 cannot be read as an integer of that size")));
  EXPECT_THAT([&] { tank.As<double>(); },
              ThrowsMessage<Error>(StrEq("a record cannot be read as a number")));
}

TEST(DatumTest, ComparesByMeaning) {
  EXPECT_EQ(Datum(Record{{"A", 1}, {"B", 2U}}), Datum(Record{{"B", 2.0}, {"A", true}}));
  EXPECT_NE(Datum(Record{{"A", 1}}), Datum(Record{{"B", 1}}));
  EXPECT_NE(Datum(-1), Datum(UINT64_MAX));
  EXPECT_NE(Datum("a"), Datum(Bytes("a")));
  EXPECT_NE(Datum(1.5), Datum(2.5));
  EXPECT_NE(Datum(), Datum(0));
}

}  // namespace
}  // namespace lrd
