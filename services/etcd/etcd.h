#ifndef LRD_SERVICES_ETCD_ETCD_H_
#define LRD_SERVICES_ETCD_ETCD_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "net/credential.h"
#include "proto/etcd.pb.h"

namespace grpc {
class Channel;
}

namespace lrd::services {

// One cluster's part of an etcd. Its values are sealed with the credential, so whoever else can
// reach etcd can neither read the federations' keys nor plant a task. Thread-safe.
class Etcd {
 public:
  using Transaction = etcdserverpb::Transaction;
  struct Entry {
    std::string value;
    int64_t lease = 0;
  };

  // `url` is etcd://HOST[:PORT][,HOST[:PORT]...][/PREFIX]. With etcds:// it uses TLS, and the files
  // named by $ETCDCTL_CACERT, $ETCDCTL_CERT and $ETCDCTL_KEY.
  static absl::StatusOr<Etcd> Open(std::string_view url, const net::Credential& credential);

  // ---- These add to a transaction.

  void IfLease(Transaction& to, std::string_view key, int64_t lease) const;
  void Put(Transaction& to, std::string_view key, std::string_view value, int64_t lease = 0) const;
  // From `key` up to, but without, `end`.
  void Erase(Transaction& to, std::string_view key, std::string_view end = {}) const;
  // Sets the key's number, on condition that it has no higher one.
  void Advance(Transaction& to, std::string_view key, uint64_t number, int64_t lease) const;

  // ---- These call etcd once, and fail with UNAVAILABLE if it is away.

  // Returns whether the conditions held.
  absl::StatusOr<bool> Commit(const Transaction& transaction) const;
  // By the rest of their keys. `folder` ends in '/'.
  absl::StatusOr<std::map<std::string, Entry>> Read(std::string_view folder) const;
  absl::StatusOr<etcdserverpb::Granted> Grant(int64_t seconds) const;
  absl::StatusOr<etcdserverpb::Granted> Renew(int64_t lease) const;
  void Revoke(int64_t lease) const;

 private:
  absl::StatusOr<etcdserverpb::Outcome> Run(const Transaction& transaction) const;

  std::string url_;
  std::string prefix_;
  std::string secret_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace lrd::services

#endif  // LRD_SERVICES_ETCD_ETCD_H_
