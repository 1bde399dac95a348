#include "services/time/service.h"

#include <mutex>

#include "proto/time.grpc.pb.h"
#include "services/replies.h"
#include "services/table.h"
#include "services/time/timeline.h"

namespace lrd::services {
namespace {

using Context = grpc::ServerContext;

class TimeService final : public v1::TimeService::Service, public Hosted {
 public:
  explicit TimeService(Store store) : table_(std::move(store)) {}

  grpc::Service* service() override { return this; }

  grpc::Status Admit(Context*, const v1::AdmitRequest* request, v1::Admission* response) override {
    const std::lock_guard lock(mutex_);
    auto admission = table_.FindOrAdd(request->federation()).Admit(*request);
    table_.Save(request->federation());
    return Reply(std::move(admission), response);
  }

  grpc::Status Report(Context*, const v1::ReportRequest* request, v1::Empty*) override {
    const std::lock_guard lock(mutex_);
    table_.FindOrAdd(request->federation()).Report(request->report(), Now());
    return grpc::Status::OK;
  }

  grpc::Status GetStatus(Context*, const v1::FederationRef* request,
                         v1::TimeStatus* response) override {
    const std::lock_guard lock(mutex_);
    if (const auto timeline = table_.Find(request->federation()); timeline.ok()) {
      *response = (*timeline)->Status(Now());
    }
    return grpc::Status::OK;
  }

  grpc::Status Forget(Context*, const v1::FederationRef* request, v1::Empty*) override {
    const std::lock_guard lock(mutex_);
    table_.Erase(request->federation());
    return grpc::Status::OK;
  }

 private:
  std::mutex mutex_;
  Table<Timeline> table_;
};

}  // namespace

std::unique_ptr<Hosted> NewTimeService(Store store) {
  return std::make_unique<TimeService>(std::move(store));
}

}  // namespace lrd::services
