#include "cli/federation_file.h"

#include <fstream>

#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace lrd::cli {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr char kFile[] = R"(name: demo
until: 1.5s
federates:
  - name: radar
    run: [/bin/sh, -c, exit]
    count: 2
    on_loss: restart
    params: {range_km: 120}
)";

absl::StatusOr<Plan> Read(const std::string& text, const std::vector<std::string>& external = {}) {
  const std::string path = testing::TempDir() + "f.yaml";
  std::ofstream(path) << text;
  return ReadFederationFile(path, external);
}

std::string Changed(const std::string& from, const std::string& to) {
  return absl::StrReplaceAll(kFile, {{from, to}});
}

TEST(FederationFileTest, ReadsSettingsAndNumbersCopies) {
  const Plan plan = *Read(kFile, {"radar-2"});
  EXPECT_EQ(plan.task.settings().until_ns(), 1'500'000'000);
  ASSERT_EQ(plan.task.roster_size(), 2);
  const v1::Role& second = plan.task.roster(1);
  EXPECT_EQ(second.name(), "radar-2");
  EXPECT_EQ(second.index(), 1);
  EXPECT_EQ(second.parameters().at("range_km"), "120");
  EXPECT_EQ(second.terms().on_loss(), v1::LOSS_POLICY_RESTART);
  EXPECT_FALSE(second.launched());
  EXPECT_THAT(plan.commands.at("radar-1").arguments, ElementsAre("/bin/sh", "-c", "exit"));
}

TEST(FederationFileTest, AFileAsPeopleSaveItReadsTheSame) {
  const std::string expected = Read(kFile)->task.SerializeAsString();
  for (const std::string& text :
       {Changed("\n", "\r\n"), Changed("\n", "  \n\n"), "\xef\xbb\xbf" + std::string(kFile),
        Changed("on_loss: restart", "On-Loss: Restart"), Changed("1.5s", "1500 ms")}) {
    const absl::StatusOr<Plan> plan = Read(text);
    ASSERT_TRUE(plan.ok()) << plan.status();
    EXPECT_EQ(plan->task.SerializeAsString(), expected) << text;
  }
}

TEST(FederationFileTest, AMistakeIsReportedWithItsLineAndCause) {
  const std::pair<std::string, std::string> cases[] = {
      {Changed("count", "cuont"), ":6: unknown key 'cuont'; did you mean 'count'?"},
      {Changed("count: 2", "count: 0"), ":6: 'count' is '0', but must be a whole number from 1"},
      {Changed("1.5s", "15"), ":2: "},
      {Changed("restart", "retry"), ":7: 'on_loss' is 'retry', but must be one of"},
      {Changed("/bin/sh", "./missing"), "missing: there is no such file"},
      {Changed("[/bin/sh, -c, exit]", "sh -c exit"), ":5: write a command with spaces as a list"},
      {Changed("until: 1.5s", "name: again"), ":2: 'name' is given twice"},
      {Changed("120}", "120"), "not valid YAML"},
      {std::string(kFile) + "  - {name: radar-1, run: /bin/sh}",
       ":9: two federates are named radar-1"},
      {"", ":1: the file is empty"},
      {std::string(100'000, '['), "not valid YAML"},
      {std::string(5 << 20, '#'), "f.yaml"},
  };
  for (const auto& [text, error] : cases)
    EXPECT_THAT(Read(text).status().message(), HasSubstr(error));
  EXPECT_THAT(Read(kFile, {"radar"}).status().message(), HasSubstr("did you mean 'radar-1'?"));
}

}  // namespace
}  // namespace lrd::cli
