#include "services/task_group/task_group.h"

#include "gtest/gtest.h"

namespace lrd::services {
namespace {

using std::chrono_literals::operator""s;

class TaskGroupTest : public testing::Test {
 protected:
  // Two launched federates, of which "b" has the terms given.
  void Announce(const v1::Terms& terms = {}) {
    v1::AnnounceRequest request;
    request.set_federation("id");
    request.mutable_task()->set_name("task");
    for (const char* name : {"a", "b"}) {
      v1::Role& role = *request.mutable_task()->add_roster();
      role.set_name(name);
      role.set_launched(true);
    }
    *request.mutable_task()->mutable_roster(1)->mutable_terms() = terms;
    group_.emplace(*TaskGroup::New(request), now_);
    Show();
  }

  void Show() {
    group_->OnView(view_, now_);
    group_->Advance(now_);
  }

  void Join(const std::string& name) {
    v1::ApplyRequest request;
    request.set_name(name);
    v1::Member& member = *view_.add_members();
    member.set_id(view_.members_size());
    member.set_name(name);
    member.set_incarnation(group_->Apply(request, now_)->incarnation());
    Show();
  }

  void Exit(const std::string& name, uint32_t incarnation, const std::string& failure) {
    v1::ProcessReport report;
    report.set_name(name);
    report.set_incarnation(incarnation);
    report.set_failure(failure);
    group_->OnProcess(report, now_);
    group_->Advance(now_);
  }

  v1::Group::Phase phase() const { return group_->group().phase(); }

  Instant now_ = Now();
  v1::View view_;
  std::optional<TaskGroup> group_;
};

TEST_F(TaskGroupTest, GoesFromAnnouncedToFinished) {
  Announce();
  EXPECT_EQ(phase(), v1::Group::PHASE_ANNOUNCED);
  Join("b");
  EXPECT_EQ(phase(), v1::Group::PHASE_STARTING);
  EXPECT_FALSE(group_->PendingOrders().start);
  Join("a");
  EXPECT_EQ(group_->PendingOrders().start->beacon_sender(), 1);
  view_.clear_members();
  Show();
  for (const char* name : {"a", "b"}) {
    v1::FinishRequest finish;
    finish.set_name(name);
    finish.set_incarnation(1);
    group_->Finish(finish);
    EXPECT_EQ(phase(), v1::Group::PHASE_RUNNING);
    Exit(name, 1, "");
  }
  EXPECT_EQ(phase(), v1::Group::PHASE_FINISHED);
  EXPECT_TRUE(group_->PendingOrders().close);
}

TEST_F(TaskGroupTest, WaitsForAnExternalFederateWithoutLimitButNotForOthers) {
  v1::Terms terms;
  for (const bool external : {true, false}) {
    terms.set_external(external);
    view_.Clear();
    Announce(terms);
    Join("a");
    group_->Advance(now_ + 9999s);
    EXPECT_EQ(group_->group().error(),
              external ? "" : "b was lost: it did not join within 60s (join_timeout)");
  }
}

TEST_F(TaskGroupTest, SaysWhyTheNameOfALaunchedFederateThatHasGoneIsNotFree) {
  v1::Terms terms;
  terms.set_on_loss(v1::LOSS_POLICY_CONTINUE);
  Announce(terms);
  Join("a");
  Join("b");
  Exit("b", 1, "it crashed");
  v1::ApplyRequest request;
  request.set_name("b");
  request.set_application("another");
  EXPECT_EQ(group_->Apply(request, now_).status().message(),
            "the name b was that of a federate that id started itself, and cannot be used again");
}

TEST_F(TaskGroupTest, RestartsAFederateOnlySoOften) {
  v1::Terms terms;
  terms.set_on_loss(v1::LOSS_POLICY_RESTART);
  Announce(terms);
  for (uint32_t incarnation = 1; incarnation <= 4; ++incarnation) {
    EXPECT_FALSE(group_->ended());
    Exit("b", incarnation, "it crashed");
  }
  EXPECT_EQ(group_->group().error(), "b was lost again after 3 restarts: it crashed");
}

}  // namespace
}  // namespace lrd::services
