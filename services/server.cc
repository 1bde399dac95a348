#include "services/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <thread>

#include "absl/strings/str_cat.h"
#include "net/files.h"
#include "net/status.h"
#include "proto/client.h"
#include "services/data/service.h"
#include "services/registry/service.h"
#include "services/replies.h"
#include "services/task_group/service.h"
#include "services/time/service.h"

namespace lrd::services {
namespace {

using std::chrono_literals::operator""s;

struct Kind {
  const char* name;
  const char* full_name;
  std::unique_ptr<Hosted> (*create)(Store);
};

// A process's default port is that of its first service in this list.
constexpr Kind kKinds[] = {
    {"registry", v1::FederationRegistry::service_full_name(), NewRegistryService},
    {"task-group", v1::TaskGroupManager::service_full_name(), NewTaskGroupService},
    {"time", v1::TimeService::service_full_name(), NewTimeService},
    {"data", v1::DataDistribution::service_full_name(), NewDataService},
};

class DirectoryService final : public v1::Directory::Service {
 public:
  // Passes on questions about services that are not here.
  void ForwardTo(rpc::Client* registry) { registry_ = registry; }

  grpc::Status Register(grpc::ServerContext*, const v1::Location* request, v1::Empty*) override {
    const std::lock_guard lock(mutex_);
    locations_[request->service()] = *request;
    return grpc::Status::OK;
  }

  grpc::Status Locate(grpc::ServerContext*, const v1::LocateRequest* request,
                      v1::Location* response) override {
    std::unique_lock lock(mutex_);
    if (const auto known = locations_.find(request->service()); known != locations_.end()) {
      *response = known->second;
      return grpc::Status::OK;
    }
    lock.unlock();
    if (rpc::Client* registry = registry_) {
      return Reply(registry->Call(&rpc::Directory::Locate, *request, Now() + 1s), response);
    }
    return Reply(absl::UnavailableError("it has not been started; see `lrd serve`"));
  }

 private:
  std::atomic<rpc::Client*> registry_ = nullptr;
  std::mutex mutex_;
  std::map<std::string, v1::Location> locations_;
};

class CallCounter final : public grpc::experimental::ServerInterceptorFactoryInterface {
 public:
  explicit CallCounter(std::atomic<uint64_t>* count) : count_(count) {}

  grpc::experimental::Interceptor* CreateServerInterceptor(
      grpc::experimental::ServerRpcInfo*) override {
    ++*count_;
    return nullptr;
  }

 private:
  std::atomic<uint64_t>* count_;
};

class GrpcServer final : public Server {
 public:
  ~GrpcServer() override {
    if (others_ != nullptr) others_->Shutdown();
    // Watches never end by themselves, so there is nothing to wait for.
    if (server_ != nullptr) server_->Shutdown(gpr_inf_past(GPR_CLOCK_MONOTONIC));
  }

  absl::Status Run(const Options& options) {
    std::vector<const Kind*> kinds;
    for (const Kind& kind : kKinds) {
      if (std::ranges::count(options.services, kind.name) != 0) kinds.push_back(&kind);
    }
    if (kinds.empty()) return absl::InvalidArgumentError("no service was named");
    if (!options.state_folder.empty()) LRD_RETURN_IF_ERROR(net::MakeFolder(options.state_folder));
    for (const Kind* kind : kinds) {
      const std::string& folder = options.state_folder;
      LRD_ASSIGN_OR_RETURN(
          Store store,
          Store::Open(folder.empty() ? "" : absl::StrCat(folder, "/", kind->name, ".db")));
      hosted_.push_back(kind->create(std::move(store)));
    }
    address_ = {options.interface.ip,
                options.port.value_or(rpc::kDefaultPort + (kinds[0] - kKinds))};
    LRD_RETURN_IF_ERROR(Listen(options.credential));

    const bool has_registry = kinds[0] == kKinds;
    std::string registry = has_registry ? address_.ToString() : options.registry_address;
    LRD_ASSIGN_OR_RETURN(others_, rpc::Client::Create(std::move(registry), options.credential));
    if (options.interface.IsLoopback() && !others_->address().IsLoopback()) {
      return absl::InvalidArgumentError(
          "the registry is on another host, so name an interface that reaches it with --interface");
    }
    std::vector<v1::Location> locations;
    for (const Kind* kind : kinds) {
      v1::Location& location = locations.emplace_back();
      location.set_service(kind->full_name);
      location.set_address(address_.ToString());
      static_cast<void>(directory_.Register(nullptr, &location, nullptr));
      server_->GetHealthCheckService()->SetServingStatus(kind->full_name, true);
    }
    for (const auto& hosted : hosted_) hosted->Start(others_.get());
    if (!has_registry) {
      directory_.ForwardTo(others_.get());
      announcer_ = std::jthread([this, locations] { Announce(locations); });
    }
    return absl::OkStatus();
  }

  net::Address address() const override { return address_; }
  uint64_t call_count() const override { return call_count_; }

 private:
  absl::Status Listen(const net::Credential& credential) {
    grpc::SslServerCredentialsOptions tls(
        GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
    tls.pem_root_certs = credential.certificate;
    tls.pem_key_cert_pairs = {{credential.private_key, credential.certificate}};
    const auto credentials = grpc::SslServerCredentials(tls);

    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
    builder.SetMaxReceiveMessageSize(16 << 20);
    int port = 0;
    builder.AddListeningPort(address_.ToString(), credentials, &port);
    if (!address_.IsLoopback() && address_.port != 0) {
      builder.AddListeningPort(net::Address{net::kLoopbackIp, address_.port}.ToString(),
                               credentials);
    }
    builder.RegisterService(&directory_);
    for (const auto& hosted : hosted_) builder.RegisterService(hosted->service());
    std::vector<std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface>> counters;
    counters.push_back(std::make_unique<CallCounter>(&call_count_));
    builder.experimental().SetInterceptorCreators(std::move(counters));
    server_ = builder.BuildAndStart();
    if (server_ == nullptr) {
      return absl::AlreadyExistsError(absl::StrCat("cannot listen on ", address_.ToString(),
                                                   "; is the port in use? Choose one with --port"));
    }
    address_.port = port;
    return absl::OkStatus();
  }

  // Again and again, because the registry's process keeps its directory only in memory.
  void Announce(const std::vector<v1::Location>& locations) {
    do {
      for (const v1::Location& location : locations) {
        const absl::Status status = others_->Call(&rpc::Directory::Register, location).status();
        if (absl::IsUnauthenticated(status))
          std::fprintf(stderr, "lrd: %s\n", status.ToString().c_str());
      }
    } while (others_->SleepUntil(Now() + 1s));
  }

  net::Address address_;
  std::atomic<uint64_t> call_count_ = 0;
  std::unique_ptr<rpc::Client> others_;
  DirectoryService directory_;
  std::vector<std::unique_ptr<Hosted>> hosted_;
  std::unique_ptr<grpc::Server> server_;
  std::jthread announcer_;
};

}  // namespace

std::vector<std::string> ServiceNames() {
  std::vector<std::string> names;
  for (const Kind& kind : kKinds) names.emplace_back(kind.name);
  return names;
}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const Options& options) {
  auto server = std::make_unique<GrpcServer>();
  LRD_RETURN_IF_ERROR(server->Run(options));
  return server;
}

}  // namespace lrd::services
