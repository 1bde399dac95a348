#include "services/registry/federation.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "net/seal.h"

namespace lrd::services {
namespace {

using std::chrono_literals::operator""s;
using ::testing::HasSubstr;

// Members 1 to 3, named a to c, with a silence timeout of ten seconds.
class FederationTest : public testing::Test {
 protected:
  FederationTest() {
    for (const char name : {'a', 'b', 'c'})
      EXPECT_TRUE(federation_.Join(Request(name, name), now_).ok());
  }

  static v1::JoinRequest Request(char name, char join_id) {
    v1::JoinRequest request;
    request.set_wire_version(net::kWireVersion);
    request.mutable_member()->set_name(std::string(1, name));
    request.mutable_member()->set_join_id(std::string(16, join_id));
    return request;
  }

  // For 30 seconds, each member that is listed reports that it cannot hear those listed with it.
  void Pass(const std::map<uint32_t, std::vector<uint32_t>>& reports) {
    for (Duration length = 1s; length <= 30s; length += 1s) {
      now_ += 1s;
      for (const auto& [member, unheard] : reports) {
        v1::HeartbeatRequest request;
        request.set_member(member);
        for (const uint32_t id : length < 5s ? std::vector<uint32_t>() : unheard) {
          request.add_silent()->set_member(id);
          request.mutable_silent()->rbegin()->set_length_ns(length.count());
        }
        federation_.Heartbeat(request, now_).IgnoreError();
      }
      federation_.OnTime(now_);
    }
  }

  Instant now_ = Now();
  Federation federation_{Federation::New("key", 10s), now_};
};

TEST_F(FederationTest, AnObserverOnAnotherNetworkKeepsNoFederateOut) {
  Federation fresh(Federation::New("key", 10s), now_);
  v1::JoinRequest observer = Request('o', 'o');
  observer.mutable_member()->mutable_terms()->set_observer(true);
  observer.mutable_member()->mutable_data_address()->set_ip(0x7f000001);
  ASSERT_TRUE(fresh.Join(observer, now_).ok());
  EXPECT_TRUE(fresh.Join(Request('a', 'a'), now_).ok());
  EXPECT_EQ(fresh.view().error(), "");
  EXPECT_THAT(fresh.view().losses(0).reason(), HasSubstr("another network than a"));
  EXPECT_THAT(fresh.Join(observer, now_).status().message(), HasSubstr("is on loopback"));
}

TEST_F(FederationTest, AJoinMayBeRepeatedButANameOrAnotherVersionIsRefused) {
  EXPECT_EQ(federation_.Join(Request('b', 'b'), now_)->member(), 2);
  EXPECT_TRUE(absl::IsAlreadyExists(federation_.Join(Request('b', 'x'), now_).status()));
  v1::JoinRequest later = Request('d', 'd');
  later.set_wire_version(99);
  EXPECT_THAT(federation_.Join(later, now_).status().message(), HasSubstr("wire version 99"));
}

TEST_F(FederationTest, NeverEvictsForALostConnectionAlone) {
  Pass({{1, {}}, {2, {}}});
  EXPECT_EQ(federation_.view().members_size(), 3);
}

TEST_F(FederationTest, EvictsOneThatAPeerCannotHearAndFailsTheRunInTheSameView) {
  Pass({{1, {3}}, {2, {3}}});
  EXPECT_EQ(federation_.view().members_size(), 2);
  EXPECT_EQ(federation_.view().error(), "c was lost: a heard nothing from it for 10s");
}

TEST_F(FederationTest, EvictsADeafMemberAndNotThoseThatItAccuses) {
  Pass({{1, {2, 3}}, {2, {}}, {3, {}}});
  EXPECT_EQ(federation_.view().members_size(), 2);
  EXPECT_EQ(federation_.Find(1), nullptr);
}

TEST_F(FederationTest, AJoinersWordAloneEvictsOnlyTheJoiner) {
  federation_.Start(1);
  ASSERT_TRUE(federation_.Join(Request('d', 'd'), now_).ok());
  Pass({{1, {}}, {2, {}}, {4, {3}}});
  EXPECT_EQ(federation_.view().error(), "d was lost: no datagram from c reached it for 10s");
}

TEST_F(FederationTest, SparesASuspendedMember) {
  federation_.SetSuspended("c", true, now_);
  Pass({{1, {3}}, {2, {3}}});
  EXPECT_EQ(federation_.view().members_size(), 3);
}

TEST_F(FederationTest, ASyncPointPassesWhenTheLastMemberThatIsMissingLeaves) {
  v1::ReachRequest request;
  request.set_label("x");
  request.set_count(1);
  for (const uint32_t member : {1, 2, 2}) {
    request.set_member(member);
    ASSERT_TRUE(federation_.Reach(request).ok());
  }
  EXPECT_EQ(federation_.view().sync_points(0).passed(), 0);
  v1::LeaveRequest leave;
  leave.set_member(3);
  federation_.Leave(leave);
  EXPECT_EQ(federation_.view().sync_points(0).passed(), 1);
}

}  // namespace
}  // namespace lrd::services
