#include "services/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

#include "absl/strings/str_cat.h"
#include "net/discovery.h"
#include "net/files.h"
#include "net/status.h"
#include "proto/client.h"
#include "services/data/service.h"
#include "services/directory.h"
#include "services/etcd/election.h"
#include "services/gate.h"
#include "services/metrics.h"
#include "services/registry/service.h"
#include "services/task_group/service.h"
#include "services/time/service.h"

namespace lrd::services {
namespace {

using std::chrono_literals::operator""s;

constexpr Duration kSeekTime = 10s;

struct Kind {
  const char* name;
  const char* full_name;
};

// A process's default port is that of its first service in this list.
constexpr Kind kKinds[] = {
    {"registry", v1::FederationRegistry::service_full_name()},
    {"task-group", v1::TaskGroupManager::service_full_name()},
    {"time", v1::TimeService::service_full_name()},
    {"data", v1::DataDistribution::service_full_name()},
};

class GrpcServer final : public Server {
 public:
  explicit GrpcServer(Options options) : options_(std::move(options)) {}

  ~GrpcServer() override {
    if (election_ != nullptr) election_->GiveUp();
    standby_ = {};
    metrics_.reset();
    if (others_ != nullptr) others_->Shutdown();
    StopListening();
  }

  absl::Status Run() {
    for (const Kind& kind : kKinds) {
      if (std::ranges::count(options_.services, kind.name) != 0) kinds_.push_back(&kind);
    }
    if (kinds_.empty()) return absl::InvalidArgumentError("no service was named");
    address_ = {options_.interface.ip,
                options_.port.value_or(rpc::kDefaultPort + (kinds_[0] - kKinds))};
    if (!options_.etcd_url.empty()) LRD_RETURN_IF_ERROR(EnterElection());
    gate_ = std::make_shared<Gate>(options_.calls_per_second, [this] {
      return stopping_  ? "the services there are stopping"
             : IsOpen() ? ""
                        : "the services there have lost touch with etcd";
    });
    if (election_ == nullptr || election_->has_won()) {
      LRD_RETURN_IF_ERROR(Serve());
    } else {
      LRD_RETURN_IF_ERROR(Listen());
      standby_ = std::jthread(std::bind_front(&GrpcServer::StandBy, this));
    }
    if (HasRegistry() && !options_.interface.IsLoopback()) {
      LRD_ASSIGN_OR_RETURN(announcer_,
                           net::Announcer::Start(options_.interface, options_.credential,
                                                 {address_, options_.temporary}));
    }
    if (!options_.metrics_address.empty()) {
      LRD_ASSIGN_OR_RETURN(metrics_,
                           MetricsServer::Start(options_.metrics_address,
                                                std::bind_front(&GrpcServer::Collect, this)));
    }
    return absl::OkStatus();
  }

  net::Address address() const override { return address_; }
  bool is_standing_by() const override { return !serving_; }
  uint64_t call_count() const override { return gate_->counts().calls; }

 private:
  bool IsOpen() const { return election_ == nullptr || election_->IsSure(); }
  bool HasRegistry() const { return kinds_[0] == kKinds; }

  absl::Status EnterElection() {
    Election::Options bid{
        .address = address_.ToString(), .log = options_.log, .on_deposed = options_.on_deposed};
    for (const Kind* kind : kinds_) bid.services.emplace_back(kind->full_name);
    LRD_ASSIGN_OR_RETURN(Etcd etcd, Etcd::Open(options_.etcd_url, options_.credential));
    LRD_ASSIGN_OR_RETURN(election_, Election::Enter(std::move(etcd), std::move(bid)));
    return absl::OkStatus();
  }

  void StandBy(const std::stop_token& stop) {
    if (!election_->WaitToWin(stop)) return;
    // gRPC takes no further services once it is listening.
    StopListening();
    const absl::Status status = Serve();
    options_.log(status.ok() ? "has taken over, and is serving"
                             : absl::StrCat("cannot take over: ", status.message()));
    if (!status.ok()) options_.on_deposed();
  }

  absl::StatusOr<Store> OpenStore(const std::string& name) {
    if (election_ != nullptr) return election_->OpenStore(name);
    if (options_.state_folder.empty()) return Store();
    LRD_RETURN_IF_ERROR(net::MakeFolder(options_.state_folder));
    return OpenSqliteStore(absl::StrCat(options_.state_folder, "/", name, ".db"));
  }

  absl::StatusOr<std::unique_ptr<Hosted>> Create(const std::string& name) {
    LRD_ASSIGN_OR_RETURN(Store store, OpenStore(name));
    if (name == "registry") return NewRegistryService(std::move(store));
    if (name == "time") return NewTimeService(std::move(store));
    if (name == "data") return NewDataService(std::move(store));
    LRD_ASSIGN_OR_RETURN(Store files, OpenStore("files"));
    return NewTaskGroupService(
        std::move(store), std::move(files),
        {options_.federate_ports, options_.temporary, [this] { return IsOpen(); }});
  }

  absl::Status Serve() {
    for (const Kind* kind : kinds_) {
      LRD_ASSIGN_OR_RETURN(hosted_.emplace_back(), Create(kind->name));
    }
    LRD_RETURN_IF_ERROR(Listen());
    const bool knows_all = HasRegistry() || election_ != nullptr;
    LRD_ASSIGN_OR_RETURN(
        others_, rpc::Client::Connect(knows_all ? address_.ToString() : options_.registry_address,
                                      options_.credential, options_.interface, Now() + kSeekTime));
    std::vector<v1::Location> locations;
    for (const Kind* kind : kinds_) {
      v1::Location& location = locations.emplace_back();
      location.set_service(kind->full_name);
      location.set_address(address_.ToString());
      static_cast<void>(directory_->Register(nullptr, &location, nullptr));
      server_->GetHealthCheckService()->SetServingStatus(kind->full_name, true);
    }
    for (const auto& hosted : hosted_) hosted->Start(others_.get());
    if (!knows_all) {
      directory_->ForwardTo(others_.get());
      registrar_ = std::jthread([this, locations] { Register(locations); });
    }
    serving_ = true;
    return absl::OkStatus();
  }

  absl::Status Listen() {
    const net::Credential& credential = options_.credential;
    grpc::SslServerCredentialsOptions tls(
        GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
    tls.pem_root_certs = credential.certificate;
    tls.pem_key_cert_pairs = {{credential.private_key, credential.certificate}};
    const auto credentials = grpc::SslServerCredentials(tls);
    credentials->SetAuthMetadataProcessor(gate_);

    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
    // gRPC has the kernel drop a connection whose data goes unacknowledged for so long.
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10'000);
    builder.SetMaxReceiveMessageSize(16 << 20);
    int port = 0;
    builder.AddListeningPort(address_.ToString(), credentials, &port);
    if (!address_.IsLoopback() && address_.port != 0) {
      builder.AddListeningPort(net::Address{net::kLoopbackIp, address_.port}.ToString(),
                               credentials);
    }
    builder.RegisterService(&directory_.emplace(election_.get()));
    for (const auto& hosted : hosted_) builder.RegisterService(hosted->service());
    if (options_.guest) {
      guest_ = options_.guest(*this);
      builder.RegisterService(guest_->service());
    }
    server_ = builder.BuildAndStart();
    if (server_ == nullptr) {
      return absl::AlreadyExistsError(absl::StrCat("cannot listen on ", address_.ToString(),
                                                   "; is the port in use? Choose one with --port"));
    }
    if (address_.port == 0) address_.port = port;
    return absl::OkStatus();
  }

  void StopListening() {
    if (server_ == nullptr) return;
    // A connection that is cut with calls on it has gRPC log that in every federate.
    stopping_ = true;
    for (const auto& hosted : hosted_) {
      if (hosted != nullptr) hosted->EndWatches();
    }
    server_->Shutdown(
        gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC), gpr_time_from_millis(200, GPR_TIMESPAN)));
    stopping_ = false;
    server_.reset();
    guest_.reset();
  }

  // Again and again, because the registry's process keeps its directory only in memory.
  void Register(const std::vector<v1::Location>& locations) {
    do {
      for (const v1::Location& location : locations) {
        const absl::Status status = others_->Call(&rpc::Directory::Register, location).status();
        if (!status.ok() && !absl::IsCancelled(status)) options_.log(std::string(status.message()));
      }
    } while (others_->SleepUntil(Now() + 1s));
  }

  void Collect(Metrics& metrics) {
    const Gate::Counts counts = gate_->counts();
    metrics.Add("calls_total", "Calls to this process", counts.calls);
    metrics.Add("calls_refused_total", "Of those, the ones refused for their version or rate",
                counts.refused);
    const bool serving = serving_ && IsOpen();
    for (const Kind* kind : kinds_) {
      metrics.Add("service_active", "1, or 0 for a standby", serving ? 1 : 0,
                  {{"service", kind->name}});
    }
    if (!serving) return;
    for (const auto& hosted : hosted_) hosted->Collect(metrics);
  }

  const Options options_;
  std::vector<const Kind*> kinds_;
  net::Address address_;
  std::unique_ptr<Election> election_;
  std::shared_ptr<Gate> gate_;
  std::atomic<bool> serving_ = false;
  std::atomic<bool> stopping_ = false;
  std::unique_ptr<rpc::Client> others_;
  std::optional<DirectoryService> directory_;
  std::vector<std::unique_ptr<Hosted>> hosted_;
  std::unique_ptr<Hosted> guest_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<net::Announcer> announcer_;
  std::unique_ptr<MetricsServer> metrics_;
  std::jthread registrar_;
  std::jthread standby_;
};

}  // namespace

std::vector<std::string> ServiceNames() {
  std::vector<std::string> names;
  for (const Kind& kind : kKinds) names.emplace_back(kind.name);
  return names;
}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const Options& options) {
  auto server = std::make_unique<GrpcServer>(options);
  LRD_RETURN_IF_ERROR(server->Run());
  return server;
}

}  // namespace lrd::services
