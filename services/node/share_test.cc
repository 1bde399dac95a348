// A node checks for itself what it is told to run, whatever the manager has checked.

#include "services/node/share.h"

#include <fstream>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "net/waker.h"

namespace lrd::services {
namespace {

using ::testing::HasSubstr;

absl::StatusOr<Catalogue> Read(const std::string& text) {
  const std::string path = testing::TempDir() + "catalogue.yaml";
  std::ofstream(path) << text;
  return ReadCatalogue(path);
}

// What the job prints, and how it ends.
std::string Outcome(const std::string& model, const Parameters& parameters,
                    const std::string& file = "in.txt", const std::string& federation = "task") {
  const Catalogue catalogue = *Read(R"(models:
  - name: echo
    command: [echo, "{word}", "n={n}", "{input}"]
    params: {word: text, n: {type: integer, default: 2, min: 1, max: 9}, input: {type: file, default: in.txt}}
)");
  v1::Work::Share work;
  work.set_federation(federation);
  work.add_files()->set_path(file);
  v1::Job& job = *work.add_jobs();
  job.set_model(model);
  job.set_version("1");
  *job.mutable_parameters() = parameters;
  const net::Waker waker = *net::Waker::Create();
  std::string outcome;
  bool ended = false;
  Share share({.catalogue = &catalogue,
               .node_name = "n",
               .folder = testing::TempDir() + "work",
               .wake = [&] { waker.Wake(); },
               .environment = [] { return std::map<std::string, std::string>(); },
               .listener = {.on_line = [&](auto&, std::string_view line) { outcome += line; },
                            .on_exit =
                                [&](auto&, const std::string& failure) {
                                  outcome += failure;
                                  ended = true;
                                }}},
              work);
  share.SetJobs(work.jobs(), Now());
  for (share.Poll(Now()); !ended; share.Poll(Now())) waker.Sleep(kNever, share.descriptors());
  return outcome;
}

Parameters With(std::initializer_list<std::pair<std::string, std::string>> entries) {
  return {entries.begin(), entries.end()};
}

TEST(ShareTest, PassesParametersAsArgumentsWithNoShell) {
  EXPECT_EQ(Outcome("echo", With({{"word", "$HOME; `id` {n}"}})), "$HOME; `id` {n} n=2 in.txt");
}

TEST(ShareTest, RefusesAModelOutsideTheCatalogue) {
  EXPECT_EQ(Outcome("/bin/true", {}),
            "the node n refused it: the model /bin/true 1 is not in its catalogue");
}

TEST(ShareTest, RefusesParametersThatTheModelDoesNotTake) {
  EXPECT_THAT(Outcome("echo", {}), HasSubstr("needs the parameter 'word'"));
  EXPECT_THAT(Outcome("echo", With({{"word", "a"}, {"n", "10"}})), HasSubstr("must be at most 9"));
  EXPECT_THAT(Outcome("echo", With({{"word", "a"}, {"n", "1.5"}})),
              HasSubstr("must be a whole number"));
  EXPECT_THAT(Outcome("echo", With({{"word", "--help"}})), HasSubstr("would take it for a flag"));
  EXPECT_THAT(Outcome("echo", With({{"word", "a"}, {"input", "other"}})),
              HasSubstr("not among the task's files"));
}

TEST(ShareTest, RefusesPathsThatLeaveTheTasksFolder) {
  const Parameters plain = With({{"word", "a"}});
  for (const std::string& path : {std::string("../escaped"), std::string("a/../../escaped"),
                                  testing::TempDir() + "work/escaped"}) {
    EXPECT_THAT(Outcome("echo", plain, path), HasSubstr("does not stay within the task's folder"));
    EXPECT_THAT(Outcome("echo", plain, "in.txt", path), HasSubstr("does not stay within"));
    EXPECT_THAT(Outcome("echo", With({{"word", "a"}, {"input", path}})),
                HasSubstr("stays within the task's folder"));
  }
  EXPECT_FALSE(std::filesystem::exists(testing::TempDir() + "work/escaped"));
}

TEST(CatalogueTest, MistakesAreReportedWithTheirLine) {
  const std::pair<const char*, const char*> cases[] = {
      {"command: [echo, '{rang}']", ":3: the command has {rang}, which is not among"},
      {"command: [echo, ./absent.py]", ":3: there is no ./absent.py beside this file"},
      {"command: [echo, catalogue.yaml]", "write ./catalogue.yaml"},
      {"command: echo\n    params: {n: real}", ":4: "},
      {"command: echo\n    params: {n: {type: number, default: 0, min: 1}}", "must be at least 1"},
      {"command: echo\n  - {name: m, command: echo}", ":4: the model m 1 is listed twice"}};
  for (const auto& [rest, error] : cases) {
    EXPECT_THAT(Read(std::string("models:\n  - name: m\n    ") + rest).status().message(),
                HasSubstr(error));
  }
}

}  // namespace
}  // namespace lrd::services
