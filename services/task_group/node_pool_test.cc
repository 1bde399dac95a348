#include "services/task_group/node_pool.h"

#include <list>
#include <random>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace lrd::services {
namespace {

using std::chrono_literals::operator""s;
using Names = std::vector<std::string>;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class NodePoolTest : public testing::Test {
 protected:
  void AddNode(const std::string& id, int slots, const Names& models,
               const std::string& version = "1") {
    v1::Node& node = nodes_[id];
    node.set_id(id);
    node.set_name(id);
    node.set_slots(slots);
    for (const std::string& name : models) {
      node.add_models()->set_name(name);
      node.mutable_models()->rbegin()->set_version(version);
    }
    pool_.CountWatch(id, +1, now_);
  }

  TaskGroup& AddTask(const Names& models, bool pack = false) {
    v1::AnnounceRequest request;
    request.set_federation(absl::StrCat("task", groups_.size()));
    v1::Task& task = *request.mutable_task();
    task.set_name("task");
    task.mutable_settings()->set_queueing(v1::Settings::QUEUEING_ALWAYS);
    task.mutable_settings()->set_pack(pack);
    for (const std::string& model : models) {
      v1::Role& role = *task.add_roster();
      role.set_name(absl::StrCat("f", task.roster_size()));
      role.set_model(model);
    }
    TaskGroup::Stored stored = *TaskGroup::New(request);
    stored.set_serial(groups_.size());
    TaskGroup& group = groups_.emplace_back(std::move(stored), now_);
    Pass(1);
    return group;
  }

  void Pass(int seconds) {
    std::vector<TaskGroup*> all;
    for (TaskGroup& group : groups_) all.push_back(&group);
    for (int i = 0; i < seconds; ++i) {
      now_ += 1s;
      for (const auto& [id, node] : nodes_) ASSERT_TRUE(pool_.Offer(node, now_).ok());
      pool_.Schedule(all, now_);
    }
  }

  static Names NodesOf(const TaskGroup& group) {
    Names nodes;
    for (const v1::Seat& seat : group.group().seats()) nodes.push_back(seat.node());
    return nodes;
  }

  Instant now_;
  NodePool pool_{now_};
  std::map<std::string, v1::Node> nodes_;
  std::list<TaskGroup> groups_;
};

TEST_F(NodePoolTest, SpreadsOrPacks) {
  AddNode("x", 4, {"m"});
  AddNode("y", 4, {"m"});
  EXPECT_THAT(NodesOf(AddTask({"m", "m"})), ElementsAre("x", "y"));
  EXPECT_THAT(NodesOf(AddTask({"m", "m", "m", "m"}, /*pack=*/true)),
              ElementsAre("x", "x", "x", "y"));
  EXPECT_EQ(pool_.WorkOf("x").shares(1).jobs_size(), 3);
}

TEST_F(NodePoolTest, ALargeTaskIsNotOvertakenOnItsOwnNodes) {
  AddNode("x", 2, {"m"});
  AddNode("y", 1, {"other"});
  TaskGroup& first = AddTask({"m"});
  const TaskGroup& hopeless = AddTask({"m", "m", "m"});
  const TaskGroup& large = AddTask({"m", "m"});
  const TaskGroup& small = AddTask({"m"});
  EXPECT_THAT(small.group().missing(), HasSubstr("an earlier task"));
  EXPECT_TRUE(AddTask({"other"}).group().placed());
  first.Fail("stopped");
  Pass(1);
  EXPECT_TRUE(large.group().placed());
  EXPECT_FALSE(small.group().placed() || hopeless.group().placed());
}

TEST_F(NodePoolTest, AJobThatASilentNodeNeverStartedGoesElsewhere) {
  AddNode("x", 1, {"m"});
  const TaskGroup& group = AddTask({"m"});
  nodes_.erase("x");
  AddNode("y", 1, {"m"});
  Pass(6);
  EXPECT_THAT(NodesOf(group), ElementsAre("y"));
  EXPECT_EQ(group.group().seats(0).incarnation(), 1);
  EXPECT_EQ(pool_.WorkOf("x").shares_size(), 0);
}

TEST_F(NodePoolTest, DoesNotGuessBetweenVersions) {
  AddNode("x", 1, {"m"}, "1");
  AddNode("y", 1, {"m"}, "2");
  EXPECT_THAT(AddTask({"m"}).group().error(), HasSubstr("offer the versions 1, 2; choose one"));
}

// Hall's theorem says when there is a way: no set of models may want more than its nodes' slots.
TEST_F(NodePoolTest, FindsAWayWheneverThereIsOne) {
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  int placed = 0;
  for (int round = 0; round < 1000; ++round) {
    pool_ = NodePool(now_);
    nodes_.clear();
    groups_.clear();
    std::vector<std::pair<unsigned, int>> offers;
    for (int node = 0; node < 4; ++node) {
      const auto [set, slots] = offers.emplace_back(random() % 16, 1 + random() % 3);
      Names models;
      for (int bit = 0; bit < 4; ++bit) {
        if ((set >> bit & 1) != 0) models.push_back(absl::StrCat(bit));
      }
      AddNode(absl::StrCat("n", node), slots, models);
    }
    Names wanted(6);
    for (std::string& model : wanted) model = absl::StrCat(random() % 4);
    bool possible = true;
    for (unsigned set = 1; set < 16; ++set) {
      int slots = 0;
      for (const auto& [offered, count] : offers) slots += (offered & set) != 0 ? count : 0;
      possible &= std::ranges::count_if(wanted, [&](const std::string& m) {
                    return (set >> (m[0] - '0') & 1) != 0;
                  }) <= slots;
    }
    const TaskGroup& group = AddTask(wanted);
    ASSERT_EQ(group.group().placed(), possible) << round;
    if (!possible) continue;
    ++placed;
    for (const v1::Seat& seat : group.group().seats()) {
      ASSERT_NE(ModelFor(seat.role(), nodes_.at(seat.node())), nullptr);
      ASSERT_LE(std::ranges::count(NodesOf(group), seat.node()), nodes_.at(seat.node()).slots());
    }
  }
  EXPECT_GT(placed, 100);
}

}  // namespace
}  // namespace lrd::services
