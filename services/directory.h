#ifndef LRD_SERVICES_DIRECTORY_H_
#define LRD_SERVICES_DIRECTORY_H_

#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "proto/client.h"
#include "services/etcd/election.h"

namespace lrd::services {

// Serves lrd.v1.Directory.
class DirectoryService final : public v1::Directory::Service {
 public:
  // With an election, that has all the answers.
  explicit DirectoryService(Election* election) : election_(election) {}

  // Passes on questions about services that are not here.
  void ForwardTo(rpc::Client* registry) { registry_ = registry; }

  grpc::Status Register(grpc::ServerContext* context, const v1::Location* request,
                        v1::Empty* response) override;
  grpc::Status Locate(grpc::ServerContext* context, const v1::LocateRequest* request,
                      v1::Location* response) override;

 private:
  Election* const election_;
  std::atomic<rpc::Client*> registry_ = nullptr;
  std::mutex mutex_;
  std::map<std::string, v1::Location> locations_;
};

}  // namespace lrd::services

#endif  // LRD_SERVICES_DIRECTORY_H_
