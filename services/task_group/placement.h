#ifndef LRD_SERVICES_TASK_GROUP_PLACEMENT_H_
#define LRD_SERVICES_TASK_GROUP_PLACEMENT_H_

// Chooses a node for each federate that names a model.

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/task_group.pb.h"
#include "services/models.h"

namespace lrd::services {

struct Placement {
  const v1::Seat* seat = nullptr;
  const v1::Node* node = nullptr;
  const v1::Model* model = nullptr;
  Parameters parameters;  // With the defaults.
};

// The node's model for that role, if it has the labels too; or null.
const v1::Model* ModelFor(const v1::Role& role, const v1::Node& node);

// Places all of `seats`, if there is any way to. Otherwise says what is missing, with
// RESOURCE_EXHAUSTED if that is only slots that are in use, NOT_FOUND if it takes further nodes,
// and INVALID_ARGUMENT if the task is at fault.
absl::StatusOr<std::vector<Placement>> Place(const v1::Group& group,
                                             const std::vector<const v1::Seat*>& seats,
                                             const std::vector<const v1::Node*>& nodes);

}  // namespace lrd::services

#endif  // LRD_SERVICES_TASK_GROUP_PLACEMENT_H_
