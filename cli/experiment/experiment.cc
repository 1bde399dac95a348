#include "cli/experiment/experiment.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/console.h"
#include "cli/experiment/report.h"
#include "cli/experiment/template.h"
#include "cli/summary.h"
#include "net/status.h"
#include "proto/client.h"
#include "proto/groups.h"

namespace lrd::cli {
namespace {

namespace fs = std::filesystem;
using std::chrono_literals::operator""ms;

constexpr Duration kDefaultTimeLimit = std::chrono::hours(1);
constexpr Duration kTick = 500ms;
constexpr int kMostJobs = 256;

class Experiment {
 public:
  Experiment(const Template& common, const Design& design, Journal& journal, const Cluster& cluster,
             net::Signals& signals)
      : template_(common),
        plan_(common.plan()),
        design_(design),
        journal_(journal),
        cluster_(cluster),
        signals_(signals) {}

  // Fails if a run cannot even be started, since neither would the rest.
  absl::Status Run(const ExperimentOptions& options) {
    for (size_t index = 0; index < design_.size(); ++index) {
      const Json* row = journal_.Find(design_[index]);
      if (row != nullptr && (!options.retry || IsClean(*row))) continue;
      wanted_.push_back(index);
      journal_.Forget(design_[index]);
    }
    if (options.retry) LRD_RETURN_IF_ERROR(journal_.Rewrite());
    Console console(stderr, stderr);
    const size_t before = design_.size() - wanted_.size();
    if (before > 0)
      console.Note(
          absl::StrCat(before, " of the ", design_.size(), " runs have been made already"));
    LRD_ASSIGN_OR_RETURN(const auto client, cluster_.NewClient());
    std::vector<std::jthread> workers;
    std::unique_lock lock(mutex_);
    while (HasMore() || busy_ > 0) {
      lock.unlock();
      // Nodes may come at any time.
      const int jobs = options.jobs > 0 ? options.jobs : Capacity(*client);
      const std::string waiting = ended_ == 0 && plan_.HasModels() ? Missing(*client) : "";
      lock.lock();
      for (; std::ssize(workers) < jobs && workers.size() < wanted_.size(); ++busy_)
        workers.emplace_back(&Experiment::Work, this);
      if (idle_.wait_for(lock, kTick, [&] { return busy_ == 0; })) break;
      console.Progress(absl::StrCat(before + ended_, " of ", design_.size(), " runs",
                                    unclean_ > 0 ? absl::StrCat(", ", unclean_, " not clean") : "",
                                    waiting));
    }
    return status_;
  }

 private:
  bool HasMore() { return next_ < wanted_.size() && status_.ok() && signals_.Received() == 0; }

  int Capacity(rpc::Client& client) const {
    const int local = services::CoreCount();
    if (!plan_.HasModels()) return local;
    const int models = std::ranges::count_if(plan_.task.roster(),
                                             [](const v1::Role& r) { return !r.model().empty(); });
    const v1::Nodes nodes =
        client.Call(&rpc::TaskGroups::ListNodes, v1::Empty(), Now() + kTick).value_or(v1::Nodes());
    int slots = 0;
    for (const v1::Node& node : nodes.nodes()) slots += node.slots();
    // One more, which waits in the queue for the first slots to come free.
    return std::min(slots / models + 1,
                    plan_.commands.empty() ? kMostJobs : std::max(local, kMostJobs / 8));
  }

  std::string Missing(rpc::Client& client) const {
    const v1::Groups groups =
        client.Call(&rpc::TaskGroups::List, v1::Empty(), Now() + kTick).value_or(v1::Groups());
    std::string missing;
    for (const v1::Group& group : groups.groups()) {
      if (group.name() != plan_.task.name() || IsOver(group)) continue;
      if (group.missing().empty()) return "";
      missing = "; waiting for nodes: " + group.missing();
    }
    return missing;
  }

  void Work() {
    std::unique_lock lock(mutex_);
    while (HasMore()) {
      const Replication replication = design_[wanted_[next_++]];
      lock.unlock();
      const absl::StatusOr<RunRecord> record = RunOne(replication);
      lock.lock();
      status_.Update(record.status());
      // One that was interrupted has no result, and is run again.
      if (!record.ok() || (record->signal != 0 && record->group.phase() == v1::Group::PHASE_FAILED))
        continue;
      if (!record->group.placed()) {
        status_.Update(absl::FailedPreconditionError(record->group.error()));
        continue;
      }
      Json row = RowOf(*record);
      ++ended_;
      if (!IsClean(row)) ++unclean_;
      status_.Update(journal_.Add(replication, std::move(row)));
    }
    --busy_;
    idle_.notify_one();
  }

  absl::StatusOr<RunRecord> RunOne(const Replication& replication) {
    LRD_ASSIGN_OR_RETURN(const fs::path path, journal_.Begin(replication));
    LRD_ASSIGN_OR_RETURN(Plan plan, template_.For(replication, path));
    services::TaskFolder folder(path);
    if (!plan.commands.empty()) {
      LRD_RETURN_IF_ERROR(folder.Fill(plan.task.files(), [&](const std::string& hash) {
        return plan.inputs->chunks.at(hash);
      }));
    }
    if (!plan.HasModels()) plan.task.clear_files();
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> log(
        std::fopen((path / "lrd.log").c_str(), "we"), std::fclose);
    if (log == nullptr) return absl::ErrnoToStatus(errno, "cannot write a log in " + path.string());
    const RunOptions to_log{.output = log.get(), .notes = log.get()};
    absl::StatusOr<RunRecord> record = RunFederation(plan, cluster_, signals_, to_log);
    if (record.ok()) PrintSummary(*record, /*json=*/false, to_log);
    folder.Tidy();
    return record;
  }

  const Template& template_;
  const Plan& plan_;
  const Design& design_;
  Journal& journal_;
  const Cluster& cluster_;
  net::Signals& signals_;
  std::vector<size_t> wanted_;

  std::mutex mutex_;
  std::condition_variable idle_;
  absl::Status status_;
  size_t next_ = 0;
  int busy_ = 0;
  std::atomic<size_t> ended_ = 0;
  size_t unclean_ = 0;
};

}  // namespace

absl::StatusOr<int> RunExperiment(Plan plan, const ExperimentOptions& options,
                                  const Whereabouts& where, bool json) {
  net::Signals signals;
  v1::Settings& settings = *plan.task.mutable_settings();
  LRD_ASSIGN_OR_RETURN(
      const Design design,
      Design::Parse(options.seeds.empty() ? absl::StrCat(settings.seed()) : options.seeds,
                    options.sweeps));

  if (settings.time_limit_ns() == 0) settings.set_time_limit_ns(kDefaultTimeLimit.count());
  settings.set_queueing(std::max(settings.queueing(), v1::Settings::QUEUEING_FOR_SLOTS));
  // The runs keep the nodes busy, and each is fastest in shared memory.
  if (!plan.has_placement) settings.set_pack(true);
  LRD_ASSIGN_OR_RETURN(const Template common, Template::Create(plan, design));
  LRD_ASSIGN_OR_RETURN(
      Journal journal,
      Journal::Open(options.folder.empty() ? plan.task.name() + "-results" : options.folder,
                    common.setup()));
  LRD_ASSIGN_OR_RETURN(
      const Cluster cluster,
      Cluster::Open(where, plan.HasModels() ? Cluster::Need::kAny : Cluster::Need::kOwn));
  const absl::Status status = Experiment(common, design, journal, cluster, signals).Run(options);
  LRD_RETURN_IF_ERROR(journal.Rewrite());
  Json summary = Summarize(design, journal);
  if (summary.at("counts").at("not_run") == design.size()) LRD_RETURN_IF_ERROR(status);
  const Json first_failure = summary.at("error");
  if (!status.ok()) summary["error"] = status.message();
  if (json) {
    PrintJson(summary);
  } else {
    absl::PrintF("%s", ReportText(summary));
  }
  std::fflush(stdout);
  for (const Json& warning : summary.at("warnings"))
    absl::FPrintF(stderr, "lrd: warning: %s\n", warning.get<std::string>());
  if (first_failure.is_string())
    absl::FPrintF(stderr, "lrd: the first to fail was %s\n", first_failure.get<std::string>());
  if (signals.Received() == 0 && status.ok()) return summary.at("status") == "finished" ? 0 : 1;
  absl::FPrintF(stderr, "lrd: %s; the same command goes on from here\n",
                status.ok() ? "stopped" : status.message());
  return status.ok() ? 128 + signals.Received() : 1;
}

}  // namespace lrd::cli
