#ifndef LRD_SERVICES_TASK_GROUP_NODE_POOL_H_
#define LRD_SERVICES_TASK_GROUP_NODE_POOL_H_

#include <chrono>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "net/time.h"
#include "proto/node.pb.h"
#include "services/task_group/task_group.h"

namespace lrd::services {

// The nodes that have applied for work, and the queue of tasks that want them. It does no I/O and
// stores nothing: nodes repeat their offers, and each group knows where its federates are.
class NodePool {
 public:
  static constexpr int kMaxNodes = 4096;
  // Without an offer for so long, a node has gone.
  static constexpr Duration kSilence = std::chrono::seconds(5);

  explicit NodePool(Instant now) : began_(now), last_round_(now) {}

  // Returns whether it is news.
  absl::StatusOr<bool> Offer(const v1::Node& node, Instant now);
  // A watch of the node's has begun (+1) or ended (-1).
  void CountWatch(const std::string& id, int change, Instant now);

  // Places what can be placed, first come first served. Call it after each change, and several
  // times a second. Returns the groups that it has changed.
  std::vector<TaskGroup*> Schedule(std::vector<TaskGroup*> groups, Instant now);

  // As of the last Schedule().
  const v1::Work& WorkOf(const std::string& id) const;
  // The nodes whose work has changed since the last call.
  std::vector<std::string> TakeNews() { return std::exchange(news_, {}); }
  v1::Nodes List() const;

 private:
  struct Entry {
    v1::Node node;  // With no id until it has offered.
    Instant heard;
    int watches = 0;
    v1::Work work;
  };

  void CountSlots(const std::vector<TaskGroup*>& groups);
  void HandOut(const std::vector<TaskGroup*>& groups);

  Instant began_;
  Instant last_round_;
  std::map<std::string, Entry> entries_;
  std::vector<std::string> news_;
};

}  // namespace lrd::services

#endif  // LRD_SERVICES_TASK_GROUP_NODE_POOL_H_
