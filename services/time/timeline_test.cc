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

TEST(TimelineTest, APaceHoldsOnceEveryMemberOfTheNewestViewHasAnswered) {
  Timeline timeline;
  ASSERT_TRUE(timeline.Open(2).ok());
  const auto hold = [&](uint32_t member, const std::vector<uint32_t>& members, uint64_t view,
                        int64_t granted) {
    v1::HoldRequest request;
    request.set_number(timeline.pace().number());
    request.set_member(member);
    request.set_view(view);
    request.mutable_members()->Assign(members.begin(), members.end());
    request.set_granted_ns(granted);
    request.set_clock_ns(1000 * member);
    timeline.Hold(request);
  };
  hold(1, {1, 2, 3}, 5, 30);
  hold(2, {1, 2}, 4, 20);
  EXPECT_TRUE(timeline.pace().changing());
  hold(2, {1, 2}, 6, 20);
  EXPECT_FALSE(timeline.pace().changing());
  EXPECT_EQ(timeline.pace().origin_ns(), 30);
  EXPECT_GT(timeline.pace().epoch_ns(), 2000);

  Timeline restarted(timeline.stored());
  ASSERT_TRUE(restarted.Open(7).ok());
  EXPECT_EQ(restarted.pace().rate(), 2);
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
