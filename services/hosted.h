#ifndef LRD_SERVICES_HOSTED_H_
#define LRD_SERVICES_HOSTED_H_

namespace grpc {
class Service;
}
namespace lrd::rpc {
class Client;
}

namespace lrd::services {

class Metrics;

// A service, as the server that hosts it sees it.
class Hosted {
 public:
  virtual ~Hosted() = default;

  virtual grpc::Service* service() = 0;

  // Called once the server is listening. `others` reaches the other services, wherever they run,
  // and is shut down before this object is destroyed.
  virtual void Start(rpc::Client* /*others*/) {}

  // Ends its watches, so that the server can close its connections in good order.
  virtual void EndWatches() {}

  virtual void Collect(Metrics& /*metrics*/) {}
};

}  // namespace lrd::services

#endif  // LRD_SERVICES_HOSTED_H_
