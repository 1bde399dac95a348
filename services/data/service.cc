#include "services/data/service.h"

#include <mutex>

#include "net/crypto.h"
#include "proto/data.grpc.pb.h"
#include "services/data/router.h"
#include "services/table.h"

namespace lrd::services {
namespace {

using Context = grpc::ServerContext;

class DataService final : public v1::DataDistribution::Service, public Hosted {
 public:
  explicit DataService(Store store) : table_(std::move(store)) {}

  grpc::Service* service() override { return this; }

  grpc::Status Declare(Context*, const v1::DeclareRequest* request, v1::Routes* response) override {
    const std::lock_guard lock(mutex_);
    Router& router = RouterOf(request->federation());
    router.Declare(request->declaration());
    table_.Save(request->federation());
    *response = router.routes();
    return grpc::Status::OK;
  }

  grpc::Status Plan(Context*, const v1::FederationRef* request, v1::Routes* response) override {
    const std::lock_guard lock(mutex_);
    Router& router = RouterOf(request->federation());
    if (!router.routes().planned()) {
      router.Plan();
      table_.Save(request->federation());
    }
    *response = router.routes();
    return grpc::Status::OK;
  }

  grpc::Status GetDeclarations(Context*, const v1::FederationRef* request,
                               v1::Declarations* response) override {
    const std::lock_guard lock(mutex_);
    if (const auto router = table_.Find(request->federation()); router.ok()) {
      *response->mutable_declarations() = (*router)->stored().declarations();
    }
    return grpc::Status::OK;
  }

  grpc::Status Forget(Context*, const v1::FederationRef* request, v1::Empty*) override {
    const std::lock_guard lock(mutex_);
    table_.Erase(request->federation());
    return grpc::Status::OK;
  }

 private:
  Router& RouterOf(const std::string& federation) {
    // Ids end in a random suffix.
    return table_.FindOrAdd(federation, Router::New(net::Hash64({federation})));
  }

  std::mutex mutex_;
  Table<Router> table_;
};

}  // namespace

std::unique_ptr<Hosted> NewDataService(Store store) {
  return std::make_unique<DataService>(std::move(store));
}

}  // namespace lrd::services
