#include "services/time/service.h"

#include <chrono>
#include <mutex>

#include "proto/time.grpc.pb.h"
#include "services/metrics.h"
#include "services/replies.h"
#include "services/table.h"
#include "services/time/timeline.h"

namespace lrd::services {
namespace {

using Context = grpc::ServerContext;

// Those of members that have gone are left out after this.
constexpr Duration kMetricsLifetime = std::chrono::seconds(30);

void AddReports(const std::string& federation, const v1::TimeStatus& status, Metrics& metrics) {
  for (const v1::MemberReport& report : status.reports()) {
    if (Duration(report.age_ns()) > kMetricsLifetime) continue;
    const auto add = [&](const std::string& name, const char* help, double value) {
      metrics.Add("federate_" + name, help, value,
                  {{"federation", federation}, {"federate", report.name()}});
    };
    add("time_seconds", "Its logical time", report.time_ns() / 1e9);
    add("report_age_seconds", "How old these figures are", report.age_ns() / 1e9);
    add("waiting_for", "How many others it is stuck waiting for", report.waiting_for_size());
    add("unicast_peers", "Peers that do not hear its multicast", report.no_multicast_size());
    add("overruns_total", "Steps that it made late", report.overruns());
    if (report.clock().state() != v1::ClockReport::STATE_ACQUIRING) {
      add("clock_error_seconds", "The error bound of its clock",
          report.clock().error_bound_ns() / 1e9);
    }
    for (const auto& [counter, count] : report.counters()) {
      metrics.Add("federate_traffic_total", "The counters of lrd status", count,
                  {{"federation", federation}, {"federate", report.name()}, {"counter", counter}});
    }
  }
}

class TimeService final
    : public v1::TimeService::WithCallbackMethod_WatchPace<v1::TimeService::Service>,
      public Hosted {
 public:
  explicit TimeService(Store store) : table_(std::move(store)) {}

  grpc::Service* service() override { return this; }

  void EndWatches() override {
    const std::lock_guard lock(mutex_);
    watchers_.EndAll();
  }

  void Collect(Metrics& metrics) override {
    const std::lock_guard lock(mutex_);
    for (const auto& [id, timeline] : table_) AddReports(id, timeline.Status(Now()), metrics);
  }

  grpc::Status Admit(Context*, const v1::AdmitRequest* request, v1::Admission* response) override {
    const std::lock_guard lock(mutex_);
    auto admission = table_.FindOrAdd(request->federation()).Admit(*request);
    table_.Save(request->federation());
    return Reply(std::move(admission), response);
  }

  Watchers<v1::Pace>::Reactor* WatchPace(grpc::CallbackServerContext*,
                                         const v1::WatchPaceRequest* request) override {
    const std::lock_guard lock(mutex_);
    Timeline& timeline = table_.FindOrAdd(request->federation());
    if (const absl::Status status = timeline.Open(request->rate()); !status.ok())
      return watchers_.Refuse(status);
    return watchers_.Add(request->federation(), timeline.pace());
  }

  grpc::Status SetPace(Context*, const v1::SetPaceRequest* request, v1::Pace* response) override {
    const std::lock_guard lock(mutex_);
    Timeline& timeline = table_.FindOrAdd(request->federation());
    const absl::Status status = timeline.SetPace(*request);
    Commit(request->federation(), *response = timeline.pace());
    return Reply(status);
  }

  grpc::Status Hold(Context*, const v1::HoldRequest* request, v1::HoldResponse* response) override {
    const std::lock_guard lock(mutex_);
    Timeline& timeline = table_.FindOrAdd(request->federation());
    const uint64_t before = timeline.pace().number();
    *response = timeline.Hold(*request);
    if (timeline.pace().number() != before) Commit(request->federation(), timeline.pace());
    return grpc::Status::OK;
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
    watchers_.EndAll(request->federation(), absl::NotFoundError("the run ended long ago"));
    return grpc::Status::OK;
  }

 private:
  void Commit(const std::string& federation, const v1::Pace& pace) {
    table_.Save(federation);
    watchers_.Publish(federation, pace);
  }

  std::mutex mutex_;
  Watchers<v1::Pace> watchers_;
  Table<Timeline> table_;
};

}  // namespace

std::unique_ptr<Hosted> NewTimeService(Store store) {
  return std::make_unique<TimeService>(std::move(store));
}

}  // namespace lrd::services
