#include "proto/client.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <chrono>
#include <set>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "net/crypto.h"
#include "net/discovery.h"
#include "net/files.h"
#include "net/status.h"

namespace lrd::rpc {
namespace {

using std::chrono_literals::operator""s;
using std::chrono_literals::operator""ms;

// A call that takes longer than this is taken to be lost, and is made again.
constexpr Duration kAttemptTimeout = 10s;

// With a standby to turn to, the first tries are shorter.
constexpr Duration kShortTimeout = 800ms;
constexpr int kShortTries = 6;
constexpr Duration kLocationLifetime = 2s;
constexpr size_t kMostAddresses = 32;

grpc::ChannelArguments Arguments() {
  grpc::ChannelArguments arguments = PlainChannelArguments();
  arguments.SetSslTargetNameOverride(net::kCredentialName);
  // Without this, a watch would never notice that its service's host has gone.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 5000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  return arguments;
}

bool IsLoopback(std::string_view address) { return address.starts_with("127."); }

bool MayPass(const absl::Status& status) {
  // A server that shuts down cancels its calls, and a standby has only the directory.
  return absl::IsUnimplemented(status) || absl::IsUnavailable(status) ||
         absl::IsDeadlineExceeded(status) || absl::IsCancelled(status) ||
         (absl::IsResourceExhausted(status) && status.message().starts_with(kTooManyCalls));
}

}  // namespace

grpc::ChannelArguments PlainChannelArguments() {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 500);
  arguments.SetMaxReceiveMessageSize(64 << 20);
  return arguments;
}

void SetDeadline(grpc::ClientContext& context, Instant deadline) {
  if (deadline == kNever) return;
  context.set_deadline(gpr_time_from_nanos((deadline - Now()).count(), GPR_TIMESPAN));
}

v1::FederationRef Ref(const std::string& federation) {
  v1::FederationRef ref;
  ref.set_federation(federation);
  return ref;
}

absl::StatusOr<std::unique_ptr<Client>> Client::Create(std::string addresses,
                                                       const net::Credential& credential) {
  if (addresses.empty()) addresses = net::Environment("LRD_SERVICES");
  if (addresses.empty() || addresses[0] == ':') addresses.insert(0, "127.0.0.1");
  std::vector<std::string> resolved;
  for (const std::string_view address : absl::StrSplit(addresses, ',')) {
    LRD_ASSIGN_OR_RETURN(const net::Address one,
                         net::Resolve(absl::StripAsciiWhitespace(address), kDefaultPort));
    resolved.push_back(one.ToString());
  }
  return std::unique_ptr<Client>(new Client(std::move(resolved), credential));
}

absl::StatusOr<std::unique_ptr<Client>> Client::Connect(std::string addresses,
                                                        const net::Credential& credential,
                                                        const net::Interface& interface,
                                                        Instant deadline) {
  if (addresses.empty()) addresses = net::Environment("LRD_SERVICES");
  if (!interface.IsLoopback() && (addresses.empty() || addresses[0] == ':')) {
    LRD_ASSIGN_OR_RETURN(const net::Address wanted,
                         net::Resolve("127.0.0.1" + addresses, kDefaultPort));
    LRD_ASSIGN_OR_RETURN(const net::Announcement found,
                         net::Seek(interface, wanted.port, credential, deadline));
    addresses = found.address.ToString();
  }
  LRD_ASSIGN_OR_RETURN(std::unique_ptr<Client> client, Create(addresses, credential));
  if (interface.IsLoopback() && !std::ranges::all_of(client->addresses_, IsLoopback)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the services are at ", client->addresses(),
        ", so name the interface that reaches them, with --interface or LRD_INTERFACE"));
  }
  return client;
}

Client::Client(std::vector<std::string> addresses, const net::Credential& credential)
    : id_(absl::BytesToHexString(net::RandomBytes(8))),
      credential_path_(credential.path),
      credentials_(grpc::SslCredentials(
          {credential.certificate, credential.private_key, credential.certificate})),
      addresses_(std::move(addresses)) {}

std::string Client::addresses() {
  const std::lock_guard lock(mutex_);
  return absl::StrJoin(addresses_, ",");
}

void Client::Add(const std::string& addresses) {
  const std::lock_guard lock(mutex_);
  for (const std::string_view address : absl::StrSplit(addresses, ',', absl::SkipEmpty())) {
    if (addresses_.size() < kMostAddresses && std::ranges::count(addresses_, address) == 0)
      addresses_.emplace_back(address);
  }
}

std::string Client::DirectoryAddress() {
  const std::lock_guard lock(mutex_);
  return addresses_.front();
}

Instant Client::LimitOf(Instant deadline, int timeouts) {
  const std::lock_guard lock(mutex_);
  const bool hurry = addresses_.size() > 1 && timeouts % (kShortTries + 1) < kShortTries;
  return std::min(deadline, Now() + (hurry ? kShortTimeout : kAttemptTimeout));
}

void Client::OnFailure(const std::string& service, const std::string& address) {
  const std::lock_guard lock(mutex_);
  locations_.erase(service);
  if (addresses_.front() == address) std::ranges::rotate(addresses_, addresses_.begin() + 1);
}

void Client::Shutdown() {
  const std::lock_guard lock(mutex_);
  shut_down_ = true;
  for (const auto& [context, where] : active_) context->TryCancel();
  wake_.notify_all();
}

bool Client::SleepUntil(Instant time) {
  std::unique_lock lock(mutex_);
  return !wake_.wait_until(lock, time, [&] { return shut_down_; });
}

absl::Status Client::Retry(const std::string& service, Instant deadline, bool stream,
                           Attempt attempt) {
  std::string cause;
  int timeouts = 0;
  for (Duration pause = 5ms;; pause = std::min<Duration>(2 * pause, 200ms)) {
    const std::string directory = DirectoryAddress();
    const absl::StatusOr<std::string> where = Locate(service, LimitOf(deadline, timeouts));
    absl::Status status =
        where.ok() ? Try(service, *where, stream ? kNever : LimitOf(deadline, timeouts), attempt)
                   : where.status();
    if (!MayPass(status)) return status;
    if (absl::IsDeadlineExceeded(status)) ++timeouts;
    const std::string at = where.value_or(directory);
    if (absl::StrContains(status.message(), "certificate verify failed")) {
      return absl::UnauthenticatedError(
          absl::StrCat("the services at ", at, " have another credential than ", credential_path_,
                       "; copy theirs to this host"));
    }
    if (!absl::IsResourceExhausted(status)) OnFailure(service, at);
    // The last try may have had too little time left to find out why.
    if (cause.empty() || !absl::IsDeadlineExceeded(status)) cause = status.message();
    if (Now() + pause >= deadline) {
      // gRPC wraps the cause in several layers of its own words.
      if (absl::StrContains(cause, "Connection refused")) {
        cause = absl::StrCat("nothing is listening there",
                             IsLoopback(at) ? "" : "; was it started with --interface?");
      }
      const std::string name = service.substr(service.rfind('.') + 1);
      return absl::UnavailableError(
          where.ok() ? absl::StrCat("cannot reach ", name, " at ", at, ": ", cause)
                     : absl::StrCat("cannot find ", name, " through ", at, ": ", cause));
    }
    if (!SleepUntil(Now() + pause)) return absl::CancelledError("the client was shut down");
  }
}

absl::Status Client::Upload(const Chunks& chunks, Duration timeout) {
  for (const auto& [hash, contents] : chunks) {
    v1::Chunk chunk;
    chunk.set_hash(hash);
    chunk.set_contents(contents);
    LRD_RETURN_IF_ERROR(Call(&TaskGroups::PutChunk, chunk, After(Now(), timeout)).status());
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> Client::Download(const v1::InputFile& file, Duration timeout) {
  std::string contents;
  for (const std::string& hash : file.chunks()) {
    v1::Chunk wanted;
    wanted.set_hash(hash);
    LRD_ASSIGN_OR_RETURN(const v1::Chunk chunk,
                         Call(&TaskGroups::GetChunk, wanted, After(Now(), timeout)));
    contents += chunk.contents();
  }
  return contents;
}

absl::StatusOr<std::string> Client::Locate(const std::string& service, Instant deadline) {
  std::string directory = DirectoryAddress();
  if (service == v1::Directory::service_full_name()) return directory;
  std::unique_lock lock(mutex_);
  if (const auto known = locations_.find(service);
      known != locations_.end() && Now() < known->second.expiry) {
    return known->second.address;
  }

  lock.unlock();
  v1::LocateRequest request;
  request.set_service(service);
  v1::Location location;
  LRD_RETURN_IF_ERROR(Try("", directory, deadline,
                          [&](const ChannelPointer& channel, grpc::ClientContext& context) {
                            return Directory(channel).Locate(&context, request, &location);
                          }));
  Add(absl::StrJoin(location.copies(), ","));
  lock.lock();
  // A watch on a host that has died would take far longer to find that out by itself.
  std::set<std::string> gone;
  for (const auto& [context, where] : active_) {
    if (where.first == service && where.second != location.address()) gone.insert(where.second);
  }
  for (const auto& [context, where] : active_) {
    if (gone.contains(where.second)) context->TryCancel();
  }
  // Where there can be standbys, new ones must be heard of while there is somebody to ask.
  locations_[service] = {location.address(),
                         location.copies().empty() ? kNever : Now() + kLocationLifetime};
  return location.address();
}

absl::Status Client::Try(const std::string& service, const std::string& address, Instant deadline,
                         Attempt attempt) {
  grpc::ClientContext context;
  SetDeadline(context, deadline);
  context.AddMetadata(kProtocolHeader, kProtocol);
  context.AddMetadata(kClientHeader, id_);
  std::unique_lock lock(mutex_);
  if (shut_down_) return absl::CancelledError("the client was shut down");
  ChannelPointer& channel = channels_[address];
  if (channel == nullptr) {
    channel = grpc::CreateCustomChannel("ipv4:" + address, credentials_, Arguments());
  }
  active_[&context] = {service, address};
  lock.unlock();
  const grpc::Status status = attempt(channel, context);
  lock.lock();
  active_.erase(&context);
  return absl::Status(static_cast<absl::StatusCode>(status.error_code()), status.error_message());
}

}  // namespace lrd::rpc
