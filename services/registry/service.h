#ifndef LRD_SERVICES_REGISTRY_SERVICE_H_
#define LRD_SERVICES_REGISTRY_SERVICE_H_

#include <memory>

#include "services/hosted.h"
#include "services/store.h"

namespace lrd::services {

// Serves lrd.v1.FederationRegistry.
std::unique_ptr<Hosted> NewRegistryService(Store store);

}  // namespace lrd::services

#endif  // LRD_SERVICES_REGISTRY_SERVICE_H_
