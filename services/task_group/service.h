#ifndef LRD_SERVICES_TASK_GROUP_SERVICE_H_
#define LRD_SERVICES_TASK_GROUP_SERVICE_H_

#include <functional>
#include <memory>

#include "net/address.h"
#include "services/hosted.h"
#include "services/store.h"

namespace lrd::services {

struct TaskGroupOptions {
  net::PortRange ports;    // The federates'.
  bool temporary = false;  // The service is one run's own.
  // Whether calls are being let in. While they are not, nobody's silence counts.
  std::function<bool()> is_open;
};

// Serves lrd.v1.TaskGroupManager.
std::unique_ptr<Hosted> NewTaskGroupService(Store groups, Store files, TaskGroupOptions options);

}  // namespace lrd::services

#endif  // LRD_SERVICES_TASK_GROUP_SERVICE_H_
