#include "services/etcd/etcd.h"

#include <grpcpp/create_channel.h>

#include <chrono>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "net/crypto.h"
#include "net/files.h"
#include "net/seal.h"
#include "net/status.h"
#include "proto/client.h"
#include "proto/etcd.grpc.pb.h"

namespace lrd::services {
namespace {

using Condition = Etcd::Transaction::Condition;

constexpr uint16_t kEtcdPort = 2379;
constexpr Duration kLeaseCallTimeout = std::chrono::milliseconds(600);
constexpr Duration kCallTimeout = std::chrono::seconds(2);
constexpr int kEntriesInAPage = 32;

// Ties a value to its key.
std::string PurposeOf(std::string_view key) {
  net::Digest digest;
  digest.Add(key);
  return "lrd etcd " + digest.Bytes();
}

std::string Digits(uint64_t number) { return absl::StrCat(absl::Dec(number, absl::kZeroPad20)); }

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> Tls() {
  grpc::SslCredentialsOptions options;
  for (const auto& [variable, text] : {std::pair("ETCDCTL_CACERT", &options.pem_root_certs),
                                       {"ETCDCTL_CERT", &options.pem_cert_chain},
                                       {"ETCDCTL_KEY", &options.pem_private_key}}) {
    if (const std::string path = net::Environment(variable); !path.empty()) {
      LRD_ASSIGN_OR_RETURN(*text, net::ReadFile(path, 4 << 20));
    }
  }
  return grpc::SslCredentials(options);
}

template <typename Response>
absl::StatusOr<Response> Call(const std::string& url, Duration timeout, auto call) {
  grpc::ClientContext context;
  rpc::SetDeadline(context, Now() + timeout);
  Response response;
  const grpc::Status status = call(&context, &response);
  if (status.ok()) return response;
  return absl::UnavailableError(absl::StrCat("cannot use ", url, ": ", status.error_message()));
}

}  // namespace

absl::StatusOr<Etcd> Etcd::Open(std::string_view url, const net::Credential& credential) {
  Etcd etcd;
  etcd.url_ = url;
  const bool secure = absl::ConsumePrefix(&url, "etcds://");
  if (!secure && !absl::ConsumePrefix(&url, "etcd://")) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the store '", url, "' is not etcd://HOST[:PORT],... or etcds://HOST[:PORT],..."));
  }
  const std::pair<std::string_view, std::string_view> parts =
      absl::StrSplit(url, absl::MaxSplits('/', 1));
  const std::vector<std::string> hosts = absl::StrSplit(parts.first, ',');
  std::vector<std::string> addresses;
  for (const std::string& host : hosts) {
    LRD_ASSIGN_OR_RETURN(const net::Address address, net::Resolve(host, kEtcdPort));
    addresses.push_back(address.ToString());
  }
  etcd.prefix_ = absl::StrCat("/", parts.second.empty() ? "lrd" : parts.second, "/",
                              absl::Hex(net::Hash64({credential.certificate})), "/");
  etcd.secret_ = credential.private_key;
  LRD_ASSIGN_OR_RETURN(const auto security, secure ? Tls() : grpc::InsecureChannelCredentials());
  grpc::ChannelArguments arguments = rpc::PlainChannelArguments();
  if (secure) arguments.SetSslTargetNameOverride(hosts[0].substr(0, hosts[0].find(':')));
  // So that a member which has gone silent costs one try, not all.
  arguments.SetLoadBalancingPolicyName("round_robin");
  // gRPC also has the kernel drop a connection whose data is unanswered for that timeout.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 2000);
  etcd.channel_ =
      grpc::CreateCustomChannel("ipv4:" + absl::StrJoin(addresses, ","), security, arguments);
  return etcd;
}

void Etcd::IfLease(Transaction& to, std::string_view key, int64_t lease) const {
  Condition& condition = *to.add_conditions();
  condition.set_subject(Condition::LEASE);
  condition.set_key(absl::StrCat(prefix_, key));
  condition.set_lease(lease);
}

void Etcd::Put(Transaction& to, std::string_view key, std::string_view value, int64_t lease) const {
  Transaction::Put& put = *to.add_operations()->mutable_put();
  put.set_key(absl::StrCat(prefix_, key));
  put.set_value(net::SealAlone(secret_, PurposeOf(put.key()), value));
  put.set_lease(lease);
}

void Etcd::Erase(Transaction& to, std::string_view key, std::string_view end) const {
  etcdserverpb::Keys& keys = *to.add_operations()->mutable_erase();
  keys.set_key(absl::StrCat(prefix_, key));
  if (!end.empty()) keys.set_end(absl::StrCat(prefix_, end));
}

void Etcd::Advance(Transaction& to, std::string_view key, uint64_t number, int64_t lease) const {
  Transaction::Put& put = *to.add_operations()->mutable_put();
  put.set_key(absl::StrCat(prefix_, key));
  put.set_value(Digits(number));
  put.set_lease(lease);
  if (number == 0) return;
  Condition& condition = *to.add_conditions();
  condition.set_subject(Condition::VALUE);
  condition.set_relation(Condition::LESS);
  condition.set_key(put.key());
  condition.set_value(Digits(number + 1));
}

absl::StatusOr<etcdserverpb::Outcome> Etcd::Run(const Transaction& transaction) const {
  return Call<etcdserverpb::Outcome>(url_, kCallTimeout, [&](auto* context, auto* response) {
    return etcdserverpb::KV::Stub(channel_).Txn(context, transaction, response);
  });
}

absl::StatusOr<bool> Etcd::Commit(const Transaction& transaction) const {
  LRD_ASSIGN_OR_RETURN(const etcdserverpb::Outcome outcome, Run(transaction));
  return outcome.held();
}

absl::StatusOr<std::map<std::string, Etcd::Entry>> Etcd::Read(std::string_view folder) const {
  const std::string start = absl::StrCat(prefix_, folder);
  Transaction transaction;
  etcdserverpb::Keys& keys = *transaction.add_operations()->mutable_read();
  keys.set_key(start);
  keys.set_end(start + "\xff");
  keys.set_limit(kEntriesInAPage);
  std::map<std::string, Entry> entries;
  for (bool more = true; more;) {
    LRD_ASSIGN_OR_RETURN(const etcdserverpb::Outcome outcome, Run(transaction));
    if (outcome.results().empty()) return absl::UnavailableError(url_ + " does not answer as etcd");
    for (const auto& entry : outcome.results(0).read().entries()) {
      std::optional<std::string> value =
          net::OpenAlone(secret_, PurposeOf(entry.key()), entry.value());
      if (!value) {
        return absl::DataLossError(absl::StrCat("the key ", absl::CEscape(entry.key()), " of ",
                                                url_, " was not written with this credential"));
      }
      entries[entry.key().substr(start.size())] = {*std::move(value), entry.lease()};
      keys.set_key(entry.key() + '\0');
    }
    more = outcome.results(0).read().more();
  }
  return entries;
}

absl::StatusOr<etcdserverpb::Granted> Etcd::Grant(int64_t seconds) const {
  etcdserverpb::Term term;
  term.set_seconds(seconds);
  return Call<etcdserverpb::Granted>(url_, kCallTimeout, [&](auto* context, auto* response) {
    return etcdserverpb::Lease::Stub(channel_).LeaseGrant(context, term, response);
  });
}

absl::StatusOr<etcdserverpb::Granted> Etcd::Renew(int64_t lease) const {
  etcdserverpb::LeaseRef ref;
  ref.set_id(lease);
  return Call<etcdserverpb::Granted>(url_, kLeaseCallTimeout, [&](auto* context, auto* response) {
    const auto stream = etcdserverpb::Lease::Stub(channel_).LeaseKeepAlive(context);
    const bool answered = stream->Write(ref) && stream->Read(response) && stream->WritesDone();
    const grpc::Status status = stream->Finish();
    return answered ? grpc::Status::OK : grpc::Status(grpc::UNAVAILABLE, status.error_message());
  });
}

void Etcd::Revoke(int64_t lease) const {
  etcdserverpb::LeaseRef ref;
  ref.set_id(lease);
  Call<etcdserverpb::Granted>(url_, kLeaseCallTimeout, [&](auto* context, auto* response) {
    return etcdserverpb::Lease::Stub(channel_).LeaseRevoke(context, ref, response);
  }).IgnoreError();
}

}  // namespace lrd::services
