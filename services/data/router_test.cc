#include "services/data/router.h"

#include "gtest/gtest.h"

namespace lrd::services {
namespace {

v1::Declaration Declared(const std::string& name, const std::vector<std::string>& publishes,
                         const std::vector<std::string>& subscribes) {
  v1::Declaration declaration;
  declaration.set_name(name);
  declaration.mutable_publishes()->Assign(publishes.begin(), publishes.end());
  declaration.mutable_subscribes()->Assign(subscribes.begin(), subscribes.end());
  return declaration;
}

TEST(RouterTest, ClassesShareAChannelIfTheyHaveTheSameSubscribersAndNeverMove) {
  Router router(Router::New(1));
  router.Declare(Declared("a", {"All", "B1", "B2", "C"}, {}));
  router.Declare(Declared("b", {}, {"All", "B1", "B2"}));
  router.Declare(Declared("c", {}, {"All", "C"}));
  router.Plan();
  const auto channels = router.routes().channels();
  EXPECT_EQ(channels.at("All"), 0);
  EXPECT_NE(channels.at("B1"), 0);
  EXPECT_EQ(channels.at("B1"), channels.at("B2"));
  EXPECT_NE(channels.at("B1"), channels.at("C"));

  router.Declare(Declared("late", {}, {"B1", "New"}));
  EXPECT_EQ(router.routes().channels().at("B1"), channels.at("B1"));
  EXPECT_TRUE(router.routes().channels().contains("New"));
}

TEST(RouterTest, MoreSetsOfSubscribersThanChannelsShareThem) {
  Router router(Router::New(1));
  for (int i = 0; i < 40; ++i) router.Declare(Declared(std::to_string(i), {}, {std::to_string(i)}));
  router.Plan();
  std::set<uint32_t> used;
  for (const auto& [name, channel] : router.routes().channels()) used.insert(channel);
  EXPECT_EQ(used.size(), 14);
  EXPECT_EQ(*used.rbegin(), 14);
}

}  // namespace
}  // namespace lrd::services
