#ifndef LRD_FEDERATES_GATEWAY_GATEWAY_H_
#define LRD_FEDERATES_GATEWAY_GATEWAY_H_

#include <functional>
#include <memory>

#include "lrd/options.h"

namespace grpc {
class Service;
}

namespace lrd::gateway {

// Serves lrd.v1.Gateway, with a thread and a federate of the SDK for each client. Destroy it after
// its server.
class Gateway {
 public:
  static constexpr int kMaxClients = 1024;

  // `base` gives the options by which those federates find the services.
  static std::unique_ptr<Gateway> Create(std::function<Options()> base);
  virtual ~Gateway() = default;

  virtual grpc::Service* service() = 0;
};

}  // namespace lrd::gateway

#endif  // LRD_FEDERATES_GATEWAY_GATEWAY_H_
