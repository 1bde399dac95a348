#include "services/node/node.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <map>
#include <mutex>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "net/crypto.h"
#include "net/files.h"
#include "net/status.h"
#include "net/waker.h"
#include "proto/client.h"
#include "services/metrics.h"
#include "services/node/manager_link.h"
#include "services/node/offer.h"
#include "services/node/share.h"

namespace lrd::services {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;

constexpr Duration kTick = 100ms;
constexpr Duration kSeekTime = 1s;
constexpr Duration kFetchTimeout = 60s;
// How long the federates of a vanished `lrd run` are left running.
constexpr Duration kOrphanGrace = 5s;
constexpr Duration kLongAbsence = 60s;
constexpr Duration kLongestStop = 4s;

void AddProcess(pid_t pid, const Metrics::Labels& labels, Metrics& metrics) {
  const std::string stat = net::ReadFile(absl::StrCat("/proc/", pid, "/stat"), 4096).value_or("");
  // From the third field on; proc(5) numbers them.
  const std::vector<std::string> fields =
      absl::StrSplit(stat.substr(stat.rfind(')') + 1), ' ', absl::SkipEmpty());
  const auto field = [&](size_t number) {
    double value = 0;
    return number - 3 < fields.size() && absl::SimpleAtod(fields[number - 3], &value) ? value : 0;
  };
  metrics.Add("federate_cpu_seconds_total", "The processor time of its process",
              (field(14) + field(15)) / sysconf(_SC_CLK_TCK), labels);
  metrics.Add("federate_resident_bytes", "The memory of its process",
              field(24) * sysconf(_SC_PAGESIZE), labels);
}

class Node {
 public:
  Node(const NodeOptions& options, net::Signals& signals, net::Waker waker)
      : options_(options),
        signals_(signals),
        waker_(std::move(waker)),
        offer_(options.catalogue, options.name, options.interface) {}

  absl::Status Run() {
    LRD_RETURN_IF_ERROR(net::MakeFolder(options_.work_folder));
    std::unique_ptr<MetricsServer> metrics;
    if (!options_.metrics_address.empty()) {
      LRD_ASSIGN_OR_RETURN(metrics, MetricsServer::Start(options_.metrics_address,
                                                         std::bind_front(&Node::Collect, this)));
    }
    while (signals_.Received() == 0) {
      auto client = rpc::Client::Connect(options_.services, options_.credential, options_.interface,
                                         Now() + kSeekTime);
      if (absl::IsUnavailable(client.status())) {
        NoteContact(client.status());
        continue;
      }
      LRD_RETURN_IF_ERROR(client.status());
      id_ = absl::BytesToHexString(net::RandomBytes(8));
      link_.emplace(
          *std::move(client), id_, [this] { return offer_.Make(); }, [this] { waker_.Wake(); });
      const absl::Status status = Work();
      Stop();
      LRD_RETURN_IF_ERROR(status);
    }
    return absl::OkStatus();
  }

 private:
  // Returns when it is to stop, or to look for other services.
  absl::Status Work() {
    const bool sought = !options_.interface.IsLoopback() &&
                        (options_.services.empty() || options_.services[0] == ':');
    while (signals_.Received() == 0) {
      Sleep();
      const ManagerLink::News news = link_->TakeNews();
      if (!news.status.ok() && !absl::IsUnavailable(news.status)) return news.status;
      if (!news.status.ok() || news.answered != Instant()) NoteContact(news.status);
      const std::lock_guard lock(mutex_);
      if (news.work) Assign(*news.work);
      Poll();
      if (news.status.ok()) continue;
      const Duration away = Now() - news.answered;
      if (shares_.empty() ? sought : news.temporary && away > kOrphanGrace) break;
      if (sought && away > kLongAbsence) TurnToOthers();
    }
    return absl::OkStatus();
  }

  // Lasting services that have come elsewhere may have the same tasks; if not, they say so.
  void TurnToOthers() {
    const auto others = rpc::Client::Connect(options_.services, options_.credential,
                                             options_.interface, Now() + kTick);
    if (!others.ok()) return;
    const auto nodes = (*others)->Call(&rpc::TaskGroups::ListNodes, v1::Empty(), Now() + kSeekTime);
    if (nodes.ok() && !nodes->temporary()) link_->client().Add((*others)->addresses());
  }

  void Stop() {
    if (!shares_.empty()) link_->Withdraw();
    std::unique_lock lock(mutex_);
    stopping_ = true;
    Assign({});
    for (const Instant deadline = Now() + kLongestStop; Now() < deadline; Sleep()) {
      Poll();
      if (shares_.empty() && (link_->reporter().IsIdle() || !in_touch_.value_or(false))) break;
    }
    link_->client().Shutdown();
    shares_.clear();
    link_.reset();
    stopping_ = false;
  }

  void Sleep() {
    std::vector<int> inputs = {signals_.fd()};
    for (const auto& [federation, share] : shares_)
      std::ranges::copy(share.descriptors(), std::back_inserter(inputs));
    waker_.Sleep(Now() + (shares_.empty() && !stopping_ ? kSeekTime : kTick), inputs);
    signals_.Received();
  }

  void Assign(const v1::Work& work) {
    for (auto& [federation, share] : shares_) {
      if (std::ranges::count(work.shares(), federation, &v1::Work::Share::federation) == 0)
        share.SetJobs({}, Now());
    }
    for (const v1::Work::Share& wanted : work.shares()) {
      if (!shares_.contains(wanted.federation())) {
        options_.log(absl::StrCat("running ", wanted.jobs_size(), " of the federates of ",
                                  wanted.federation()));
        shares_.try_emplace(wanted.federation(), SettingFor(wanted.federation()), wanted);
      }
      shares_.at(wanted.federation()).SetJobs(wanted.jobs(), Now());
    }
  }

  void Poll() {
    for (auto& [federation, share] : shares_) share.Poll(Now());
    std::erase_if(shares_, [](const auto& entry) { return entry.second.IsOver(); });
  }

  Share::Setting SettingFor(const std::string& federation) {
    Supervisor::Listener listener = link_->reporter().ListenerFor(federation);
    listener.on_exit = [this, report = listener.on_exit](const Supervisor::Process& process,
                                                         const std::string& failure) {
      ++(failure.empty() ? exits_ : failures_);
      report(process, stopping_ && !failure.empty()
                          ? absl::StrCat("its node ", options_.name, " was stopped")
                          : failure);
    };
    return {.catalogue = &options_.catalogue,
            .node_name = options_.name,
            .folder = std::filesystem::absolute(options_.work_folder),
            // Nodes may share their folder, as on a network file system.
            .folder_suffix = "." + id_.substr(0, 6),
            .fetch = std::bind_front(&Node::Fetch, this),
            .wake = [this] { waker_.Wake(); },
            .environment =
                [this] {
                  return FederateEnvironment(link_->client().addresses(), options_.credential,
                                             options_.interface);
                },
            .listener = std::move(listener)};
  }

  absl::StatusOr<std::string> Fetch(const std::string& hash) {
    v1::Chunk wanted;
    wanted.set_hash(hash);
    LRD_ASSIGN_OR_RETURN(v1::Chunk chunk, link_->client().Call(&rpc::TaskGroups::GetChunk, wanted,
                                                               Now() + kFetchTimeout));
    return std::move(*chunk.mutable_contents());
  }

  void NoteContact(const absl::Status& status) {
    if (std::exchange(in_touch_, status.ok()) == status.ok()) return;
    connected_ = status.ok();
    options_.log(status.ok() ? absl::StrCat(options_.name, " is waiting for tasks from ",
                                            link_->client().addresses())
                             : absl::StrCat("waiting for the services: ", status.message()));
  }

  void Collect(Metrics& metrics) {
    const std::lock_guard lock(mutex_);
    int running = 0;
    for (const auto& [federation, share] : shares_) {
      for (const auto& [process, pid] : share.Running()) {
        ++running;
        AddProcess(pid, {{"federation", federation}, {"federate", process.name}}, metrics);
      }
    }
    metrics.Add("node_connected", "1 while the services answer", connected_ ? 1 : 0);
    metrics.Add("node_slots", "How many federates it runs at once", *options_.catalogue.slots);
    metrics.Add("node_federates", "How many it is running", running);
    metrics.Add("node_exits_total", "Federates that have ended", exits_, {{"outcome", "clean"}});
    metrics.Add("node_exits_total", "Federates that have ended", failures_,
                {{"outcome", "failed"}});
  }

  const NodeOptions& options_;
  net::Signals& signals_;
  const net::Waker waker_;
  Offer offer_;
  std::string id_;
  std::optional<ManagerLink> link_;
  std::optional<bool> in_touch_;
  std::atomic<bool> connected_ = false;
  bool stopping_ = false;

  std::mutex mutex_;  // Against Collect().
  std::map<std::string, Share> shares_;
  uint64_t exits_ = 0;
  uint64_t failures_ = 0;
};

}  // namespace

absl::Status RunNode(const NodeOptions& options, net::Signals& signals) {
  LRD_ASSIGN_OR_RETURN(net::Waker waker, net::Waker::Create());
  return Node(options, signals, std::move(waker)).Run();
}

}  // namespace lrd::services
