// Networks as they really are, and what `lrd doctor` says of them.

#include <optional>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/integration/cluster.h"
#include "tests/integration/process.h"

namespace lrd::testing {
namespace {

using ::testing::HasSubstr;

class NetworksTest : public ::testing::Test {
 protected:
  NetworksTest() { Hosts({"offload", "off"}); }

  void Start(const Words& serve_flags = {}, const Words& hosts = {"2", "3", "4"}) {
    expected_ = CombatTrace();
    cluster_.emplace(serve_flags);
    for (const std::string& host : hosts)
      cluster_->AddNode(std::stoi(host), Runfile("federates/combat/catalogue.yaml"));
  }

  // Returns its warnings.
  std::string RunCombat() const {
    const Json summary = Ask({"run", Runfile("federates/combat/combat_on_nodes.yaml"), "--trace"});
    EXPECT_EQ(summary.value("trace", Json()), expected_) << summary;
    return summary.at("warnings").dump();
  }

  static std::string Doctor(int expected_status) {
    Process doctor(LrdOn(1, {"doctor"}));
    EXPECT_EQ(doctor.Wait(), expected_status) << doctor.out();
    return doctor.out();
  }

  static void Ip(int host, const std::string& commands) {
    const Words command = {"sh", "-c", "PATH=$PATH:/usr/sbin:/sbin; echo \"$0\" | ip -batch -",
                           commands};
    ASSERT_EQ(Process(host == 0 ? command : OnHost(host, command)).Wait(), 0);
  }

  Json expected_;
  std::optional<Cluster> cluster_;
};

TEST_F(NetworksTest, TwoHostsWithNoMulticastUseUnicastAndSaySo) {
  Hosts({"multicast", "2", "none"});
  Start({}, {"2", "3"});
  EXPECT_THAT(RunCombat(), HasSubstr("so unicast is used instead"));
  EXPECT_THAT(Doctor(0), HasSubstr("multicast from this host, node3 does not reach node2"));
  Hosts({"multicast", "2", "both"});
  EXPECT_THAT(Doctor(0), HasSubstr("multicast and full-sized datagrams pass in both directions"));
}

TEST_F(NetworksTest, OneWayMulticastAndASmallMtu) {
  Hosts({"multicast", "3", "out"});
  Ip(4, "link set eth0 mtu 600");
  Hosts({"narrow", "4", "600"});
  Start();
  EXPECT_THAT(RunCombat(), HasSubstr("unicast is used"));
  EXPECT_THAT(Doctor(0), ::testing::AllOf(HasSubstr("does not reach node3"),
                                          ::testing::Not(HasSubstr("multicast from node3"))));
  Hosts({"multicast", "3", "both"});
  Ip(4, "link set eth0 mtu 1500");
  Hosts({"narrow", "4", "1500"});
}

TEST_F(NetworksTest, APathThatIsNarrowerThanItsInterfaces) {
  // TCP needs its segments clamped, as it would be on such a network.
  Ip(1, "route replace 10.88.0.0/24 dev eth0 advmss 1300 mtu 1500");
  Ip(3, "route add 10.88.0.1/32 dev eth0 advmss 1300");
  Hosts({"narrow", "3", "1400"});
  Start();
  EXPECT_THAT(RunCombat(), HasSubstr("so they use an MTU of 1400"));
  EXPECT_THAT(Doctor(0), HasSubstr("lower the interfaces' MTU"));
  Hosts({"narrow", "3", "1500"});
}

TEST_F(NetworksTest, OfTwoInterfacesTheNamedOneIsUsed) {
  for (const int host : {1, 2, 3, 4}) {
    Ip(host,
       absl::StrCat("link add decoy up type veth peer name decoy-end\nlink set decoy-end "
                    "up\naddress add 10.1.0.",
                    host,
                    "/24 dev decoy\nroute add default dev decoy\nroute add 224.0.0.0/4 dev decoy"));
  }
  Start();
  EXPECT_EQ(RunCombat(), "[]");
  Process wrong(
      OnHost(2, Lrd({"doctor", "--interface", "10.1.0.0/24", "--services", "10.88.0.1"})));
  EXPECT_EQ(wrong.Wait(), 1);
  EXPECT_THAT(wrong.out(), HasSubstr("their interfaces are on one network"));
  for (const int host : {1, 2, 3, 4}) Ip(host, "link delete decoy");
}

TEST_F(NetworksTest, AFirewallNeedOpenOnlyTheDocumentedPorts) {
  Hosts({"firewall", "7420", "20000-20020"});
  Start({"--ports", "20000-20020"});
  EXPECT_EQ(RunCombat(), "[]");
  Hosts({"firewall", "7420", "27400-29999"});
  EXPECT_THAT(Doctor(1), HasSubstr("fix: open UDP ports 20000-20020"));
  Hosts({"firewall", "off"});
}

TEST_F(NetworksTest, ASnoopingSwitch) {
  Ip(0,
     "link set eth0 type bridge mcast_snooping 1 mcast_query_response_interval 10 mcast_querier 1");
  Start();
  RunCombat();
  EXPECT_THAT(Doctor(0), HasSubstr("multicast and full-sized datagrams pass in both directions"));
  Ip(0, "link set eth0 type bridge mcast_snooping 0");
}

}  // namespace
}  // namespace lrd::testing
