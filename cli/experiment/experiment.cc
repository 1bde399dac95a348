#include "cli/experiment/experiment.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <thread>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/console.h"
#include "cli/experiment/report.h"
#include "cli/summary.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "net/crypto.h"
#include "net/status.h"
#include "proto/client.h"

namespace lrd::cli {
namespace {

namespace fs = std::filesystem;
using std::chrono_literals::operator""ms;

constexpr Duration kDefaultTimeLimit = std::chrono::hours(1);
constexpr Duration kTick = 500ms;
constexpr int kMostJobs = 256;

// Its federates will run in another folder. What they name in this one is copied, except a script,
// which may need its neighbours; that and what lies outside get their full paths.
absl::Status MakeMovable(Plan& plan, const Design& design) {
  std::vector<std::string> words;
  const auto move = [&](std::string& word, bool script) {
    if (std::error_code ignored;
        (script || word.starts_with("../")) && fs::is_regular_file(plan.folder / word, ignored)) {
      word = (plan.folder / word).lexically_normal();
    }
    words.push_back(word);
  };
  for (v1::Role& role : *plan.task.mutable_roster()) {
    const auto command = plan.commands.find(role.name());
    if (command == plan.commands.end() || command->second.folder != plan.folder) continue;
    std::vector<std::string>& arguments = command->second.arguments;
    for (size_t i = 1; i < arguments.size(); ++i) move(arguments[i], i == 1);
    for (auto& [name, value] : *role.mutable_parameters()) move(value, /*script=*/false);
  }
  for (const Point& point : design.points) {
    for (const auto& [name, value] : point) words.push_back(value);
  }
  return GatherInputs(plan, std::move(words));
}

void AddMessage(const google::protobuf::Message& message, net::Digest& digest) {
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream stream(&bytes);
    google::protobuf::io::CodedOutputStream out(&stream);
    out.SetSerializationDeterministic(true);
    static_cast<void>(message.SerializeToCodedStream(&out));
  }
  digest.Add(bytes);
}

// All that the results depend on, apart from the seed and the swept values.
absl::StatusOr<Json> SetupOf(const Plan& plan, const Design& design) {
  v1::Task task = plan.task;
  task.clear_files();
  task.clear_settings();
  const v1::Settings& settings = plan.task.settings();
  net::Digest federation;
  AddMessage(task, federation);
  federation.Add(absl::StrCat(settings.has_until_ns() ? settings.until_ns() : -1, " ",
                              settings.rate(), " ", settings.on_overrun()));
  net::Digest programs;
  std::map<std::vector<std::string>, std::string> builds;
  for (const auto& [name, command] : plan.commands) {
    if (!builds.contains(command.arguments)) {
      LRD_ASSIGN_OR_RETURN(builds[command.arguments], services::BuildOf(command));
    }
    programs.Add(builds[command.arguments]);
    for (const std::string& word : command.arguments)
      federation.Add(fs::path(word).lexically_proximate(plan.folder).string());
    for (const auto& [variable, value] : command.environment)
      federation.Add(absl::StrCat(variable, "=", value));
  }
  net::Digest inputs;
  for (const v1::InputFile& file : plan.inputs->files) AddMessage(file, inputs);
  Json swept = Json::array();
  for (const auto& [name, value] : design.points[0]) swept.push_back(name);
  return Json{{"the federation", absl::BytesToHexString(federation.Bytes())},
              {"a program", absl::BytesToHexString(programs.Bytes())},
              {"an input file", absl::BytesToHexString(inputs.Bytes())},
              {"the list of swept parameters", swept}};
}

class Experiment {
 public:
  Experiment(const Plan& plan, const Design& design, Journal& journal, const Cluster& cluster,
             net::Signals& signals)
      : plan_(plan), design_(design), journal_(journal), cluster_(cluster), signals_(signals) {}

  // Fails if a run cannot even be started, since neither would the rest.
  absl::Status Run(const ExperimentOptions& options) {
    for (size_t index = 0; index < design_.size(); ++index) {
      const Json* row = journal_.Find(design_[index]);
      if (row == nullptr || (options.retry && !IsClean(*row))) wanted_.push_back(index);
    }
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
      if (group.name() != plan_.task.name() || group.phase() >= v1::Group::PHASE_FINISHED) continue;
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
    Plan plan = plan_;
    plan.task.mutable_settings()->set_seed(replication.seed);
    for (const auto& [name, value] : replication.point)
      LRD_RETURN_IF_ERROR(SetParameter(plan, name, value));
    LRD_ASSIGN_OR_RETURN(const fs::path path, journal_.Begin(replication));
    services::TaskFolder folder(path);
    if (!plan.commands.empty()) {
      LRD_RETURN_IF_ERROR(folder.Fill(plan.inputs->files, [&](const std::string& hash) {
        return plan.inputs->chunks.at(hash);
      }));
    }
    for (auto& [name, command] : plan.commands) {
      if (command.folder == plan.folder) command.folder = path;
    }
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> log(
        std::fopen((path / "lrd.log").c_str(), "we"), std::fclose);
    if (log == nullptr) return absl::ErrnoToStatus(errno, "cannot write a log in " + path.string());
    const RunOptions to_log{.output = log.get(), .notes = log.get()};
    absl::StatusOr<RunRecord> record = RunFederation(plan, cluster_, signals_, to_log);
    if (record.ok()) PrintSummary(*record, /*json=*/false, to_log);
    folder.Tidy();
    return record;
  }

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
  for (const auto& [name, value] : design.points[0])
    LRD_RETURN_IF_ERROR(SetParameter(plan, name, ""));
  if (settings.time_limit_ns() == 0) settings.set_time_limit_ns(kDefaultTimeLimit.count());
  settings.set_queueing(std::max(settings.queueing(), v1::Settings::QUEUEING_FOR_SLOTS));
  // The runs keep the nodes busy, and each is fastest in shared memory.
  if (!plan.has_placement) settings.set_pack(true);
  LRD_RETURN_IF_ERROR(MakeMovable(plan, design));
  LRD_ASSIGN_OR_RETURN(const Json setup, SetupOf(plan, design));
  LRD_ASSIGN_OR_RETURN(
      Journal journal,
      Journal::Open(options.folder.empty() ? plan.task.name() + "-results" : options.folder,
                    setup));
  LRD_ASSIGN_OR_RETURN(
      const Cluster cluster,
      Cluster::Open(where, plan.HasModels() ? Cluster::Need::kAny : Cluster::Need::kOwn));
  const absl::Status status = Experiment(plan, design, journal, cluster, signals).Run(options);
  LRD_RETURN_IF_ERROR(journal.Rewrite());
  LRD_RETURN_IF_ERROR(status);

  const Json summary = Summarize(design, journal);
  if (json) {
    PrintJson(summary);
  } else {
    absl::PrintF("%s", ReportText(summary));
  }
  std::fflush(stdout);
  for (const Json& warning : summary.at("warnings"))
    absl::FPrintF(stderr, "lrd: warning: %s\n", warning.get<std::string>());
  if (summary.at("error").is_string())
    absl::FPrintF(stderr, "lrd: the first to fail was %s\n",
                  summary.at("error").get<std::string>());
  if (signals.Received() == 0) return summary.at("status") == "finished" ? 0 : 1;
  absl::FPrintF(stderr, "lrd: stopped; the same command goes on from here\n");
  return 128 + signals.Received();
}

}  // namespace lrd::cli
