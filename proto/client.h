// Calls LRD's services, given the address of any one of them.
//
//   LRD_ASSIGN_OR_RETURN(auto client, rpc::Client::Create("host:7420", credential));
//   LRD_ASSIGN_OR_RETURN(v1::Routes routes, client->Call(&rpc::Data::Plan, ref, Now() + 5s));

#ifndef LRD_PROTO_CLIENT_H_
#define LRD_PROTO_CLIENT_H_

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/security/credentials.h>

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "net/address.h"
#include "net/credential.h"
#include "net/time.h"
#include "proto/chunks.h"
#include "proto/data.grpc.pb.h"
#include "proto/directory.grpc.pb.h"
#include "proto/registry.grpc.pb.h"
#include "proto/task_group.grpc.pb.h"
#include "proto/time.grpc.pb.h"

namespace lrd::rpc {

inline constexpr uint16_t kDefaultPort = 7420;

// See common.proto.
inline constexpr char kProtocolHeader[] = "lrd-protocol";
inline constexpr char kProtocol[] = "1";
inline constexpr char kClientHeader[] = "lrd-client";
inline constexpr char kTooManyCalls[] = "too many calls";

using Data = v1::DataDistribution::Stub;
using Directory = v1::Directory::Stub;
using Registry = v1::FederationRegistry::Stub;
using TaskGroups = v1::TaskGroupManager::Stub;
using Time = v1::TimeService::Stub;

inline const char* NameOf(const Data*) { return v1::DataDistribution::service_full_name(); }
inline const char* NameOf(const Directory*) { return v1::Directory::service_full_name(); }
inline const char* NameOf(const Registry*) { return v1::FederationRegistry::service_full_name(); }
inline const char* NameOf(const TaskGroups*) { return v1::TaskGroupManager::service_full_name(); }
inline const char* NameOf(const Time*) { return v1::TimeService::service_full_name(); }

// "TimeService", given one of its methods.
template <typename Stub, typename Method>
std::string ShortName(Method Stub::* /*method*/) {
  const std::string name = NameOf(static_cast<Stub*>(nullptr));
  return name.substr(name.rfind('.') + 1);
}

// Thread-safe. A call that finds its service away tries again, wherever the service now is, until
// its deadline, and then fails with UNAVAILABLE.
class Client {
 public:
  // `addresses` is HOST or HOST:PORT, or several with commas between. If empty, it is
  // $LRD_SERVICES, or else this host.
  static absl::StatusOr<std::unique_ptr<Client>> Create(std::string addresses,
                                                        const net::Credential& credential);
  // The same, for those who take part through `interface`. Unless that is loopback, services with
  // no address, or only ":PORT", are sought on its network until the deadline.
  static absl::StatusOr<std::unique_ptr<Client>> Connect(std::string addresses,
                                                         const net::Credential& credential,
                                                         const net::Interface& interface,
                                                         Instant deadline);

  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                             Response*),
                                const Request& request, Instant deadline = kNever) {
    Response response;
    absl::Status status = Retry(NameOf(static_cast<Stub*>(nullptr)), deadline, /*stream=*/false,
                                [&](const ChannelPointer& channel, grpc::ClientContext& context) {
                                  return (Stub(channel).*method)(&context, request, &response);
                                });
    if (!status.ok()) return status;
    return response;
  }

  // Passes each state that a stream sends to `handle`, until that returns false. Reconnects for as
  // long as it takes.
  template <typename Stub, typename Request, typename State, typename Handler>
  absl::Status Watch(std::unique_ptr<grpc::ClientReader<State>> (Stub::*method)(
                         grpc::ClientContext*, const Request&),
                     const Request& request, Handler handle) {
    return Retry(NameOf(static_cast<Stub*>(nullptr)), kNever, /*stream=*/true,
                 [&](const ChannelPointer& channel, grpc::ClientContext& context) {
                   Stub stub(channel);
                   const auto reader = (stub.*method)(&context, request);
                   bool more = true;
                   for (State state; more && reader->Read(&state);) more = handle(state);
                   if (more) return reader->Finish();
                   context.TryCancel();
                   static_cast<void>(reader->Finish());
                   return grpc::Status::OK;
                 });
  }

  // To and from the task group manager. Each piece has `timeout` to itself.
  absl::Status Upload(const Chunks& chunks, Duration timeout);
  absl::StatusOr<std::string> Download(const v1::InputFile& file, Duration timeout);

  // Ends all calls, now and later, with CANCELLED.
  void Shutdown();
  // Returns false, at once, after Shutdown().
  bool SleepUntil(Instant time);

  // For Create(): those given, and the standbys that it has heard of since.
  std::string addresses();
  // Takes those of another client too.
  void Add(const std::string& addresses);

 private:
  struct Location {
    std::string address;
    Instant expiry;
  };
  using ChannelPointer = std::shared_ptr<grpc::Channel>;
  using Attempt = absl::FunctionRef<grpc::Status(const ChannelPointer&, grpc::ClientContext&)>;

  Client(std::vector<std::string> addresses, const net::Credential& credential);

  absl::Status Retry(const std::string& service, Instant deadline, bool stream, Attempt attempt);
  absl::StatusOr<std::string> Locate(const std::string& service, Instant deadline);
  absl::Status Try(const std::string& service, const std::string& address, Instant deadline,
                   Attempt attempt);
  std::string DirectoryAddress();
  Instant LimitOf(Instant deadline, int timeouts);
  void OnFailure(const std::string& service, const std::string& address);

  const std::string id_;
  const std::string credential_path_;
  const std::shared_ptr<grpc::ChannelCredentials> credentials_;

  std::mutex mutex_;
  std::condition_variable wake_;
  bool shut_down_ = false;
  std::vector<std::string> addresses_;              // Of directories. The first is the one to ask.
  std::map<std::string, Location> locations_;       // By service.
  std::map<std::string, ChannelPointer> channels_;  // By address.
  std::map<grpc::ClientContext*, std::pair<std::string, std::string>> active_;  // Service, address.
};

v1::FederationRef Ref(const std::string& federation);

// For any channel of LRD's: no proxy, and quick to reconnect.
grpc::ChannelArguments PlainChannelArguments();
void SetDeadline(grpc::ClientContext& context, Instant deadline);

}  // namespace lrd::rpc

#endif  // LRD_PROTO_CLIENT_H_
