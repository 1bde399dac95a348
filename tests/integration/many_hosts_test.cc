#include <list>
#include <set>

#include "gtest/gtest.h"
#include "tests/integration/cluster.h"
#include "tests/integration/process.h"

namespace lrd::testing {
namespace {

TEST(ManyHostsTest, ThirtyTwoRunOneFederation) {
  const Cluster cluster;
  std::list<Process> nodes;
  const std::string catalogue = PuppetCatalogue();
  for (int host = 1; host <= 32; ++host)
    nodes.emplace_back(NodeCommand(host, catalogue, {"--slots", "1"}));
  // Each puppet checks that it gets every step of every other.
  const Json summary =
      Ask({"run", TaskFile("t", "until: 200ms", {"name: p, model: puppet, count: 32"}), "--queue"});
  ASSERT_EQ(summary.at("status"), "finished") << summary.at("error");
  std::set<std::string> used;
  for (const Json& federate : summary.at("federates")) {
    used.insert(federate.at("node"));
    EXPECT_EQ(federate.at("results").at("steps"), 200);
    EXPECT_GT(federate.at("counters").at("multicast_bytes"), 0);
  }
  EXPECT_EQ(used.size(), 32);
}

}  // namespace
}  // namespace lrd::testing
