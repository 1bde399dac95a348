#include "cli/csv.h"
#include "cli/experiment/design.h"
#include "cli/experiment/journal.h"
#include "cli/experiment/statistics.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "net/files.h"

namespace lrd::cli {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(StatisticsTest, AgreesWithTheTableOfStudentsT) {
  for (const auto& [freedom, t] :
       {std::pair(1, 12.706), {2, 4.303}, {3, 3.182}, {10, 2.228}, {29, 2.045}, {100'000, 1.960}}) {
    EXPECT_NEAR(StudentT95(freedom), t, 5e-4) << freedom;
  }
  Estimate estimate;
  for (const double sample : {1, 2, 3, 4}) estimate.Add(1e9 + sample);
  EXPECT_EQ(estimate.mean(), 1e9 + 2.5);
  EXPECT_NEAR(estimate.margin().value_or(0), 2.054, 5e-4);
}

TEST(DesignTest, CrossesSeedsAndSweeps) {
  const Design design =
      *Design::Parse("7, 18446744073709551614..18446744073709551615", {"n=-1..0", "map=../a b,c"});
  EXPECT_THAT(design.seeds, ElementsAre(7, UINT64_MAX - 1, UINT64_MAX));
  EXPECT_EQ(design.size(), 12);
  EXPECT_EQ(design[3].Name(), "n=0,map=c,seed=7");
  EXPECT_THAT(design[0].Name(), testing::MatchesRegex(R"(n=-1,map=\.\._a_b,[0-9a-f]+,seed=7)"));
}

TEST(DesignTest, RefusesWhatIsUnclearOrTooLarge) {
  for (const char* seeds :
       {"5..1", "1-500", "1,,2", "1..3,2", "1,01", "-1", "1..", "1..999999999999999999999999"}) {
    EXPECT_FALSE(Design::Parse(seeds, {}).ok()) << seeds;
  }
  EXPECT_THAT(Design::Parse("1..1000", {"a=1..1000"}).status().message(),
              HasSubstr("at most 200000"));
  EXPECT_THAT(Design::Parse("1", {"a=0.1..0.5"}).status().message(), HasSubstr("whole numbers"));
}

TEST(JournalTest, TextStaysText) {
  EXPECT_EQ(CsvField("=1+1"), "'=1+1");
  EXPECT_EQ(CsvField(" @a,\"b\""), R"("' @a,""b""")");
  EXPECT_EQ(CsvField("-2.5"), "-2.5");
  EXPECT_EQ(CsvField(UINT64_MAX), "18446744073709551615");
}

TEST(JournalTest, GrowsColumnsAndIsOpenedOnceAtATime) {
  const std::string folder = testing::TempDir() + "journal";
  {
    Journal journal = *Journal::Open(folder, Json::object());
    for (const auto& [seed, name] : {std::pair(10u, "b"), {9u, "a"}}) {
      ASSERT_TRUE(journal.Begin({seed}).ok());
      ASSERT_TRUE(journal.Add({seed}, {{"status", "finished"}, {"results", {{name, seed}}}}).ok());
    }
    EXPECT_THAT(Journal::Open(folder, Json::object()).status().message(),
                HasSubstr("another lrd run"));
    EXPECT_EQ(
        *net::ReadFile(journal.csv(), 1000),
        "seed,status,error,lost,wall_seconds,trace,a,b\n9,finished,,,,,9,\n10,finished,,,,,,10\n");
  }
  ASSERT_TRUE(net::WriteFile(folder + "/experiment.json", R"({"format": 2})").ok());
  EXPECT_THAT(Journal::Open(folder, Json::object()).status().message(), HasSubstr("has format 2"));
  EXPECT_THAT(Journal::Open(testing::TempDir(), Json::object()).status().message(),
              HasSubstr("holds no experiment"));
}

}  // namespace
}  // namespace lrd::cli
