#ifndef LRD_SERVICES_TASK_GROUP_MANAGER_H_
#define LRD_SERVICES_TASK_GROUP_MANAGER_H_

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "net/address.h"
#include "services/metrics.h"
#include "services/table.h"
#include "services/task_group/chunk_store.h"
#include "services/task_group/node_pool.h"
#include "services/task_group/output_log.h"
#include "services/task_group/task_group.h"

namespace lrd::services {

// All of a cluster's task groups, with their nodes, files and output. It makes no calls and reads
// no clock; proto/task_group.proto describes what it answers. Not thread-safe.
class Manager {
 public:
  static constexpr int kMaxGroupsUnderWay = 1024;

  // Told of each change, once it is stored.
  struct Listener {
    std::function<void(const v1::Group&)> on_group;
    std::function<void(const std::string& node, const v1::Work&)> on_work;
  };
  struct Round {
    std::vector<TaskGroup::Orders> orders;
    std::vector<std::string> expired;  // To Erase(), once the other services have forgotten them.
  };

  Manager(Store groups, Store files, net::PortRange ports, Listener listener, Instant now);

  // An announcement takes two steps, between which the registry creates the federation. The second
  // returns false if it has been made before.
  absl::StatusOr<TaskGroup::Stored> Prepare(const v1::AnnounceRequest& request, Instant now);
  bool Add(TaskGroup::Stored stored, Instant now);

  // Runs `change` on a group, and then stores and publishes whatever came of it.
  absl::Status Change(const std::string& id, absl::FunctionRef<void(TaskGroup&)> change,
                      Instant now);
  // Most views change nothing that is stored.
  absl::Status OnView(const std::string& id, const v1::View& view, Instant now);
  // Call after each change, and several times a second.
  Round Tick(Instant now);
  // Brings the nodes' work up to date.
  void Schedule(Instant now);
  void Erase(const std::string& id);

  absl::StatusOr<v1::Group> Find(const std::string& wanted, bool or_ended);
  absl::StatusOr<TaskGroup*> Get(const std::string& id) { return table_.Find(id); }
  v1::Groups List(Instant now);
  absl::StatusOr<OutputLog*> OutputOf(const std::string& id);
  void Collect(Metrics& metrics);

  NodePool& nodes() { return nodes_; }
  ChunkStore& chunks() { return chunks_; }

 private:
  void Commit(TaskGroup& group, Instant now);
  std::vector<std::string> Expire(Instant now);

  Table<TaskGroup> table_;
  ChunkStore chunks_;
  NodePool nodes_;
  const net::PortRange ports_;
  const Listener listener_;
  std::map<std::string, OutputLog> outputs_;
  std::map<std::string, Instant> ended_at_;
  uint64_t last_serial_ = 0;
  Instant next_sweep_;
  Instant next_stamp_;
};

}  // namespace lrd::services

#endif  // LRD_SERVICES_TASK_GROUP_MANAGER_H_
