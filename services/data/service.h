#ifndef LRD_SERVICES_DATA_SERVICE_H_
#define LRD_SERVICES_DATA_SERVICE_H_

#include <memory>

#include "services/hosted.h"
#include "services/store.h"

namespace lrd::services {

// Serves lrd.v1.DataDistribution.
std::unique_ptr<Hosted> NewDataService(Store store);

}  // namespace lrd::services

#endif  // LRD_SERVICES_DATA_SERVICE_H_
