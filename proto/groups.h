// What is often asked of a task group.

#ifndef LRD_PROTO_GROUPS_H_
#define LRD_PROTO_GROUPS_H_

#include <algorithm>

#include "proto/task_group.pb.h"

namespace lrd::v1 {

inline bool IsOver(const Group& group) { return group.phase() >= Group::PHASE_FINISHED; }

inline bool HasNodes(const Group& group) {
  return std::ranges::any_of(group.seats(), [](const Seat& s) { return !s.node_name().empty(); });
}

}  // namespace lrd::v1

#endif  // LRD_PROTO_GROUPS_H_
