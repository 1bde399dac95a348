#include "services/time/timeline.h"

#include "gtest/gtest.h"

namespace lrd::services {
namespace {

v1::AdmitRequest Joiner(uint32_t member, int64_t earliest_ns, uint32_t microstep, int64_t step_ns) {
  v1::AdmitRequest request;
  request.set_member(member);
  request.set_name("a");
  request.mutable_earliest()->set_ns(earliest_ns);
  request.mutable_earliest()->set_microstep(microstep);
  if (step_ns != 0) {
    request.mutable_step()->set_ns(step_ns);
    request.mutable_step()->set_parts(1);
  }
  return request;
}

TEST(TimelineTest, AdmitsAtTheFirstWholeInstantOrStepThatIsSafe) {
  Timeline timeline;
  EXPECT_EQ(timeline.Admit(Joiner(1, 20, 0, 0))->start_ns(), 20);
  EXPECT_EQ(timeline.Admit(Joiner(2, 20, 1, 0))->start_ns(), 21);
  EXPECT_EQ(timeline.Admit(Joiner(3, 20, 0, 10))->start_ns(), 20);
  EXPECT_EQ(timeline.Admit(Joiner(4, 20, 1, 10))->start_ns(), 30);
  EXPECT_FALSE(timeline.Admit(Joiner(5, 0, 0, -1)).ok());
}

TEST(TimelineTest, RepeatsItsAnswerAfterARestartAndRefusesAnOlderIncarnation) {
  Timeline before;
  ASSERT_TRUE(before.Admit(Joiner(2, 20, 0, 0)).ok());
  Timeline after(before.stored());
  EXPECT_EQ(after.Admit(Joiner(2, 99, 0, 0))->start_ns(), 20);
  EXPECT_TRUE(absl::IsAborted(after.Admit(Joiner(1, 0, 0, 0)).status()));
}

}  // namespace
}  // namespace lrd::services
