#ifndef LRD_SERVICES_TIME_SERVICE_H_
#define LRD_SERVICES_TIME_SERVICE_H_

#include <memory>

#include "services/hosted.h"
#include "services/store.h"

namespace lrd::services {

// Serves lrd.v1.TimeService.
std::unique_ptr<Hosted> NewTimeService(Store store);

}  // namespace lrd::services

#endif  // LRD_SERVICES_TIME_SERVICE_H_
