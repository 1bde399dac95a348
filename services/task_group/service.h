#ifndef LRD_SERVICES_TASK_GROUP_SERVICE_H_
#define LRD_SERVICES_TASK_GROUP_SERVICE_H_

#include <memory>

#include "net/address.h"
#include "services/hosted.h"
#include "services/store.h"

namespace lrd::services {

// Serves lrd.v1.TaskGroupManager. `ports` are the federates'. A `temporary` one is one run's own.
std::unique_ptr<Hosted> NewTaskGroupService(Store groups, Store files, net::PortRange ports,
                                            bool temporary);

}  // namespace lrd::services

#endif  // LRD_SERVICES_TASK_GROUP_SERVICE_H_
