// The shipped examples give the answers that theory, or a plain loop, gives.

#include <algorithm>
#include <cmath>

#include "federates/examples/spring.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/integration/process.h"

namespace lrd::testing {
namespace {

using ::testing::HasSubstr;

std::string Example(const std::string& name) { return Runfile("federates/examples/" + name); }

Json ResultsOf(const std::string& federate, const std::string& file) {
  return Member(Process(Lrd({"run", Example(file), "--json"})).json(), federate).at("results");
}

TEST(ExamplesTest, TheReadmeShowsACompleteFederateOfAtMostTwentyLines) {
  const std::string source = Contents(Example("hello.cc"));
  EXPECT_LE(std::ranges::count(source, '\n'), 20);
  const std::string readme = Contents("README.md");
  EXPECT_THAT(readme, HasSubstr("```cpp\n" + source + "```"));
  EXPECT_THAT(readme, HasSubstr("```yaml\n" + Contents(Example("hello.yaml")) + "```"));
  Process run(Lrd({"run", Example("hello.yaml")}));
  EXPECT_EQ(run.Wait(), 0);
  EXPECT_THAT(run.out(), HasSubstr("[slow] fast is at 90 m\n"));
}

TEST(ExamplesTest, TheDuelAgreesWithTheSquareLaw) {
  const Json red = ResultsOf("red", "lanchester.yaml");
  const double error = red.at("standard_error");
  EXPECT_LT(error, 3);
  EXPECT_NEAR(red.at("mean_survivors"), std::sqrt(300 * 300 - 2 * 150 * 150), 3 * error);
}

double ControlInOneProcess(bool same_instant) {
  control_loop::Plant plant;
  control_loop::Controller controller;
  double measured = 0;
  double force = 0;
  double next_force = 0;
  for (int step = 0; step <= 5 * 60; ++step) {
    if (step % 3 == 0 && same_instant) force = controller.Step(plant.position);
    if (step % 3 == 0 && !same_instant)
      force = std::exchange(next_force, controller.Step(measured));
    measured = plant.position;
    plant.Step(force);
  }
  return plant.position;
}

TEST(ExamplesTest, TheControlLoopMatchesASingleProcessExactly) {
  EXPECT_EQ(ResultsOf("plant", "control_loop.yaml").at("position"), ControlInOneProcess(false));
  EXPECT_EQ(ResultsOf("plant", "same_instant.yaml").at("position"), ControlInOneProcess(true));
  EXPECT_NE(ControlInOneProcess(false), ControlInOneProcess(true));
}

}  // namespace
}  // namespace lrd::testing
