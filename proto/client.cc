#include "proto/client.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <chrono>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "net/files.h"
#include "net/status.h"

namespace lrd::rpc {
namespace {

using std::chrono_literals::operator""s;
using std::chrono_literals::operator""ms;

// A call that takes longer than this is taken to be lost, and is made again.
constexpr Duration kAttemptTimeout = 10s;

grpc::ChannelArguments Arguments() {
  grpc::ChannelArguments arguments;
  arguments.SetSslTargetNameOverride(net::kCredentialName);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 500);
  // Without this, a watch would never notice that its service's host has gone.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 5000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetMaxReceiveMessageSize(64 << 20);
  return arguments;
}

}  // namespace

v1::FederationRef Ref(const std::string& federation) {
  v1::FederationRef ref;
  ref.set_federation(federation);
  return ref;
}

absl::StatusOr<std::unique_ptr<Client>> Client::Create(std::string address,
                                                       const net::Credential& credential) {
  if (address.empty()) address = net::Environment("LRD_SERVICES");
  if (address.empty()) address = "127.0.0.1";
  LRD_ASSIGN_OR_RETURN(const net::Address resolved, net::Resolve(address, kDefaultPort));
  return std::unique_ptr<Client>(new Client(resolved, credential));
}

Client::Client(const net::Address& address, const net::Credential& credential)
    : address_(address),
      credential_path_(credential.path),
      credentials_(grpc::SslCredentials(
          {credential.certificate, credential.private_key, credential.certificate})) {}

void Client::Shutdown() {
  const std::lock_guard lock(mutex_);
  shut_down_ = true;
  for (grpc::ClientContext* context : active_) context->TryCancel();
  wake_.notify_all();
}

bool Client::SleepUntil(Instant time) {
  std::unique_lock lock(mutex_);
  return !wake_.wait_until(lock, time, [&] { return shut_down_; });
}

absl::Status Client::Retry(const std::string& service, Instant deadline, bool stream,
                           Attempt attempt) {
  std::string cause;
  for (Duration pause = 5ms;; pause = std::min<Duration>(2 * pause, 200ms)) {
    const Instant limit = std::min(deadline, Now() + kAttemptTimeout);
    const absl::StatusOr<std::string> where = Locate(service, limit);
    absl::Status status =
        where.ok() ? Try(*where, stream ? kNever : limit, attempt) : where.status();
    // A server that shuts down cancels its calls.
    if (!absl::IsUnavailable(status) && !absl::IsDeadlineExceeded(status) &&
        !absl::IsCancelled(status)) {
      return status;
    }
    const std::string at = where.value_or(address_.ToString());
    if (absl::StrContains(status.message(), "certificate verify failed")) {
      return absl::UnauthenticatedError(
          absl::StrCat("the services at ", at, " have another credential than ", credential_path_,
                       "; copy theirs to this host"));
    }
    {
      const std::lock_guard lock(mutex_);
      locations_.erase(service);
    }
    // The last try may have had too little time left to find out why.
    if (cause.empty() || !absl::IsDeadlineExceeded(status)) cause = status.message();
    if (Now() + pause >= deadline) {
      // gRPC wraps the cause in several layers of its own words.

      if (absl::StrContains(cause, "Connection refused")) {
        cause = absl::StrCat("nothing is listening there",
                             address_.IsLoopback() ? "" : "; was it started with --interface?");
      }
      return absl::UnavailableError(absl::StrCat(
          "cannot reach ", service.substr(service.rfind('.') + 1), " at ", at, ": ", cause));
    }
    if (!SleepUntil(Now() + pause)) return absl::CancelledError("the client was shut down");
  }
}

absl::StatusOr<std::string> Client::Locate(const std::string& service, Instant deadline) {
  if (service == v1::Directory::service_full_name()) return address_.ToString();
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = locations_.find(service); known != locations_.end())
      return known->second;
  }
  v1::LocateRequest request;
  request.set_service(service);
  v1::Location location;
  LRD_RETURN_IF_ERROR(Try(address_.ToString(), deadline,
                          [&](const ChannelPointer& channel, grpc::ClientContext& context) {
                            return Directory(channel).Locate(&context, request, &location);
                          }));
  const std::lock_guard lock(mutex_);
  return locations_[service] = location.address();
}

absl::Status Client::Try(const std::string& address, Instant deadline, Attempt attempt) {
  grpc::ClientContext context;
  if (deadline != kNever) {
    context.set_deadline(gpr_time_from_nanos((deadline - Now()).count(), GPR_TIMESPAN));
  }
  std::unique_lock lock(mutex_);
  if (shut_down_) return absl::CancelledError("the client was shut down");
  ChannelPointer& channel = channels_[address];
  if (channel == nullptr) {
    channel = grpc::CreateCustomChannel("ipv4:" + address, credentials_, Arguments());
  }
  active_.insert(&context);
  lock.unlock();
  const grpc::Status status = attempt(channel, context);
  lock.lock();
  active_.erase(&context);
  return absl::Status(static_cast<absl::StatusCode>(status.error_code()), status.error_message());
}

}  // namespace lrd::rpc
