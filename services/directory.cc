#include "services/directory.h"

#include <chrono>

#include "services/replies.h"

namespace lrd::services {

grpc::Status DirectoryService::Register(grpc::ServerContext* /*context*/,
                                        const v1::Location* request, v1::Empty* /*response*/) {
  const std::lock_guard lock(mutex_);
  locations_[request->service()] = *request;
  return grpc::Status::OK;
}

grpc::Status DirectoryService::Locate(grpc::ServerContext* /*context*/,
                                      const v1::LocateRequest* request, v1::Location* response) {
  if (election_ != nullptr) {
    response->set_service(request->service());
    response->set_address(election_->LeaderOf(request->service()));
    for (const std::string& copy : election_->Copies()) response->add_copies(copy);
    return response->address().empty() ? Reply(absl::UnavailableError("no copy of it is active"))
                                       : grpc::Status::OK;
  }
  std::unique_lock lock(mutex_);
  if (const auto known = locations_.find(request->service()); known != locations_.end()) {
    *response = known->second;
    return grpc::Status::OK;
  }
  lock.unlock();
  if (rpc::Client* registry = registry_) {
    return Reply(registry->Call(&rpc::Directory::Locate, *request, Now() + std::chrono::seconds(1)),
                 response);
  }
  return Reply(absl::UnavailableError("it has not been started; see `lrd serve`"));
}

}  // namespace lrd::services
