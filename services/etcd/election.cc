// The keys, under the cluster's prefix:
//
//   live/leader/SERVICE          its leader's address, under that one's lease
//   live/copy/ADDRESS            the same for each process
//   writes/STORE                 how many writes the leader has made
//   state/STORE/KEY              a StoredRow; the key is in hexadecimal
//   state/STORE/KEY/RANDOM/N     the further parts of a row that is too large for one request

#include "services/etcd/election.h"

#include <algorithm>
#include <chrono>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "net/crypto.h"
#include "net/status.h"
#include "proto/stored.pb.h"

namespace lrd::services {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;

// The least that etcd grants with its default settings.
constexpr int64_t kLeaseSeconds = 2;
constexpr Duration kRenewal = 300ms;
constexpr Duration kTick = 100ms;
constexpr Duration kPatience = 5s;
// etcd takes requests of up to 1.5 MiB.
constexpr size_t kPartSize = 1280 << 10;

std::string LeaderKey(std::string_view service) { return absl::StrCat("leader/", service); }

}  // namespace

absl::StatusOr<std::unique_ptr<Election>> Election::Enter(Etcd etcd, Options options) {
  std::unique_ptr<Election> election(new Election(std::move(etcd), std::move(options)));
  for (const Instant deadline = Now() + kPatience;; std::this_thread::sleep_for(kTick)) {
    absl::Status status = election->KeepLease();
    if (status.ok()) status = election->Bid();
    if (status.ok()) break;
    if (Now() >= deadline) return status;
  }
  election->renewer_ = std::jthread(std::bind_front(&Election::Renew, election.get()));
  // By then the leaders have seen this copy, so a client that starts later is told of it.
  if (!election->won_) std::this_thread::sleep_for(3 * kTick);
  election->thread_ = std::jthread(std::bind_front(&Election::Run, election.get()));
  return election;
}

Election::~Election() {
  thread_ = {};
  renewer_ = {};
  if (lease_ != 0) etcd_.Revoke(lease_);
}

void Election::Pause(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, stop, kTick, [] { return false; });
}

void Election::Run(const std::stop_token& stop) {
  for (bool told = false; !stop.stop_requested(); Pause(stop)) {
    const absl::Status status = Bid();
    if (absl::IsDataLoss(status) && !std::exchange(told, true))
      options_.log(std::string(status.message()));
  }
}

// On a thread of its own, so that no slow read can cost the lease.
void Election::Renew(const std::stop_token& stop) {
  for (bool away = false; !stop.stop_requested(); Pause(stop)) {
    const absl::Status status = KeepLease();
    if (!away && !status.ok() && !IsSure()) {
      away = true;
      options_.log(absl::StrCat(status.message(), "; nobody can join until it is back"));
    }
    if (status.ok() && std::exchange(away, false)) options_.log("etcd is back");
  }
}

absl::Status Election::KeepLease() {
  const Instant asked = Now();
  if (lease_ != 0 && asked < renewed_ + kRenewal) return absl::OkStatus();
  LRD_ASSIGN_OR_RETURN(const etcdserverpb::Granted granted,
                       lease_ == 0 ? etcd_.Grant(kLeaseSeconds) : etcd_.Renew(lease_));
  if (granted.seconds() <= 0) {
    if (won_) options_.on_deposed();
    lease_ = 0;
    return KeepLease();
  }
  lease_ = granted.id();
  renewed_ = asked;
  // The margin is for clocks that run at different rates.
  sure_until_ = asked + granted.seconds() * 950ms;
  return absl::OkStatus();
}

absl::Status Election::Bid() {
  const int64_t own = lease_;
  if (own == 0) return absl::OkStatus();
  LRD_ASSIGN_OR_RETURN(auto live, etcd_.Read("live/"));
  const auto all_under = [&](int64_t lease) {
    return std::ranges::all_of(options_.services, [&](const std::string& service) {
      const auto leader = live.find(LeaderKey(service));
      return (leader == live.end() ? 0 : leader->second.lease) == lease;
    });
  };
  Etcd::Transaction bid;
  if (const std::string key = "copy/" + options_.address; live[key].lease != own) {
    etcd_.Put(bid, "live/" + key, options_.address, own);
  }
  if (!won_ && all_under(0)) {
    for (const std::string& service : options_.services) {
      etcd_.IfLease(bid, "live/" + LeaderKey(service), 0);
      etcd_.Put(bid, "live/" + LeaderKey(service), options_.address, own);
    }
  }
  if (!bid.operations().empty()) {
    LRD_RETURN_IF_ERROR(etcd_.Commit(bid).status());
    LRD_ASSIGN_OR_RETURN(live, etcd_.Read("live/"));
  }
  if (won_ && !all_under(own)) options_.on_deposed();
  const std::lock_guard lock(mutex_);
  won_ = all_under(own) && own == lease_;
  live_ = std::move(live);
  changed_.notify_all();
  return absl::OkStatus();
}

bool Election::WaitToWin(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  return changed_.wait(lock, stop, [&] { return won_.load(); });
}

std::string Election::LeaderOf(const std::string& service) {
  const std::lock_guard lock(mutex_);
  const auto leader = live_.find(LeaderKey(service));
  return leader == live_.end() ? "" : leader->second.value;
}

std::vector<std::string> Election::Copies() {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> copies;
  for (const auto& [key, entry] : live_) {
    if (key.starts_with("copy/")) copies.push_back(entry.value);
  }
  return copies;
}

absl::StatusOr<Store> Election::OpenStore(const std::string& name) {
  Commit(name, 0, {});
  const std::string folder = absl::StrCat("state/", name, "/");
  auto entries = etcd_.Read(folder);
  for (const Instant deadline = Now() + kPatience;
       absl::IsUnavailable(entries.status()) && Now() < deadline;) {
    std::this_thread::sleep_for(kTick);
    entries = etcd_.Read(folder);
  }
  LRD_RETURN_IF_ERROR(entries.status());
  Store::Rows rows;
  for (const auto& [hex, entry] : *entries) {
    std::string key;
    v1::StoredRow row;
    if (!absl::HexStringToBytes(hex, &key)) continue;  // A further part.
    if (!row.ParseFromString(entry.value) || row.format() > Store::kFormatVersion) {
      return absl::FailedPreconditionError(absl::StrCat("the state in etcd has format ",
                                                        row.format(), ", and this lrd reads up to ",
                                                        Store::kFormatVersion, "; upgrade lrd"));
    }
    std::string& value = rows[key] = row.first_part();
    for (const std::string& part : row.further_parts()) {
      if (!entries->contains(part))
        return absl::DataLossError(absl::StrCat("etcd has lost ", folder, part));
      value += entries->at(part).value;
    }
  }
  return Store(std::move(rows), [this, name, count = uint64_t{0}](auto key, auto value) mutable {
    Write(name, count, key, value);
  });
}

void Election::Write(const std::string& store, uint64_t& count, std::string_view key,
                     std::optional<std::string_view> value) {
  const std::string folder = absl::StrCat("state/", store, "/");
  const std::string head = absl::BytesToHexString(key);
  const std::string parts = absl::StrCat(head, "/", absl::BytesToHexString(net::RandomBytes(8)));
  Etcd::Transaction last;
  if (value) {
    v1::StoredRow row;
    row.set_format(Store::kFormatVersion);
    row.set_first_part(value->substr(0, kPartSize));
    for (size_t at = kPartSize; at < value->size(); at += kPartSize) {
      row.add_further_parts(absl::StrCat(parts, "/", at / kPartSize));
      Etcd::Transaction part;
      etcd_.Put(part, folder + *row.further_parts().rbegin(), value->substr(at, kPartSize));
      Commit(store, ++count, std::move(part));
    }
    etcd_.Put(last, folder + head, row.SerializeAsString());
  } else {
    etcd_.Erase(last, folder + head);
  }
  // The parts of earlier values. '0' is the character after '/'.
  etcd_.Erase(last, folder + head + "/", folder + parts);
  etcd_.Erase(last, folder + parts + "0", folder + head + "0");
  Commit(store, ++count, std::move(last));
}

void Election::Commit(const std::string& store, uint64_t number, Etcd::Transaction transaction) {
  etcd_.IfLease(transaction, "live/" + LeaderKey(options_.services.front()), lease_);
  // A try that timed out may yet reach etcd, and must not undo a later write.
  etcd_.Advance(transaction, "writes/" + store, number, lease_);
  absl::StatusOr<bool> held = etcd_.Commit(transaction);
  for (bool told = false; !held.ok() && !giving_up_; held = etcd_.Commit(transaction)) {
    if (!std::exchange(told, true))
      options_.log(absl::StrCat(held.status().message(), "; trying again"));
    std::this_thread::sleep_for(kTick);
  }
  if (!held.value_or(false)) options_.on_deposed();
}

}  // namespace lrd::services
