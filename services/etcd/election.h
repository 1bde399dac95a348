#ifndef LRD_SERVICES_ETCD_ELECTION_H_
#define LRD_SERVICES_ETCD_ELECTION_H_

#include <atomic>
#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "net/time.h"
#include "services/etcd/etcd.h"
#include "services/store.h"

namespace lrd::services {

// One process's bid to lead its services. It wins all of them at once, by putting a key for each
// under a lease, and keeps them for as long as etcd renews that. Every write is on condition that
// the keys are still under this lease, so a deposed leader cannot write. Thread-safe.
class Election {
 public:
  struct Options {
    std::vector<std::string> services;
    std::string address;  // Of this process.
    // Says that etcd has gone or come back.
    std::function<void(const std::string&)> log;
    // What this process knows is out of date, or cannot be stored. Must not return.
    std::function<void()> on_deposed;
  };

  // Has bid once by the time that it returns. Fails if etcd stays away for five seconds.
  static absl::StatusOr<std::unique_ptr<Election>> Enter(Etcd etcd, Options options);
  // Hands over at once.
  ~Election();

  // Returns false if it is stopped first.
  bool WaitToWin(const std::stop_token& stop);
  bool has_won() const { return won_; }
  // Whether the lease has certainly not run out. A leader must answer nothing while it is unsure.
  bool IsSure() const { return Now() < sure_until_.load(); }
  // From now on, a write that etcd does not take is not tried again.
  void GiveUp() { giving_up_ = true; }

  // Empty if there is none.
  std::string LeaderOf(const std::string& service);
  // The addresses of all that take part.
  std::vector<std::string> Copies();

  // For a winner. The store must not outlive this.
  absl::StatusOr<Store> OpenStore(const std::string& name);

 private:
  Election(Etcd etcd, Options options) : etcd_(std::move(etcd)), options_(std::move(options)) {}

  void Pause(const std::stop_token& stop);
  void Run(const std::stop_token& stop);
  void Renew(const std::stop_token& stop);
  absl::Status KeepLease();
  absl::Status Bid();
  void Write(const std::string& store, uint64_t& count, std::string_view key,
             std::optional<std::string_view> value);
  void Commit(const std::string& store, uint64_t number, Etcd::Transaction transaction);

  const Etcd etcd_;
  const Options options_;
  std::atomic<int64_t> lease_ = 0;
  Instant renewed_;
  std::atomic<Instant> sure_until_ = Instant();
  std::atomic<bool> won_ = false;
  std::atomic<bool> giving_up_ = false;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<std::string, Etcd::Entry> live_;
  std::jthread renewer_;
  std::jthread thread_;
};

}  // namespace lrd::services

#endif  // LRD_SERVICES_ETCD_ELECTION_H_
