#include "cli/recordings/recorded_run.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "federates/recorder/recorder.h"
#include "net/status.h"
#include "proto/client.h"

namespace lrd::cli {
namespace {

using recorder::Recorder;

std::vector<model::FomModule> ModulesOf(const Plan& plan) {
  std::vector<model::FomModule> modules;
  for (const v1::InputFile& file : plan.task.settings().fom()) {
    std::string& text = modules.emplace_back(file.path()).text;
    for (const std::string& hash : file.chunks()) text += plan.attachments->at(hash);
  }
  return modules;
}

// It is no part of the user's federation.
void HideRecorder(RunRecord& record) {
  auto& seats = *record.group.mutable_seats();
  seats.erase(std::ranges::find_if(seats, [](auto& s) { return s.role().terms().recorder(); }));
  for (v1::Declaration& declaration : *record.declarations.mutable_declarations()) {
    auto& published = *declaration.mutable_publishes();
    published.erase(std::ranges::remove(published, sdk::kCallClass).begin(), published.end());
    if (declaration.name() == Recorder::kName) declaration.Clear();
  }
}

}  // namespace

absl::StatusOr<std::shared_ptr<const std::string>> ScratchRecording() {
  std::error_code ignored;
  std::string folder = std::filesystem::temp_directory_path(ignored) / "lrd-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return absl::ErrnoToStatus(errno, "cannot make " + folder);
  return std::shared_ptr<const std::string>(new std::string(folder + "/recording"),
                                            [folder](const std::string* path) {
                                              std::error_code ignored;
                                              std::filesystem::remove_all(folder, ignored);
                                              delete path;
                                            });
}

absl::StatusOr<RunRecord> RunRecorded(Plan plan, const Cluster& cluster, net::Signals& signals,
                                      RunOptions options, const RecordOptions& record) {
  if (record.path.empty()) return RunFederation(plan, cluster, signals, options);
  LRD_RETURN_IF_ERROR(recorder::CheckNewPath(record.path, record.overwrite));
  if (plan.task.roster_size() >= kMaxFederates)
    return absl::InvalidArgumentError(
        absl::StrCat("a recorded run may have at most ", kMaxFederates - 1, " federates"));
  const v1::Task task = plan.task;
  Recorder::AddTo(plan.task);
  std::unique_ptr<Recorder> recorder;
  options.on_announced.emplace_back([&](const std::string& federation) -> absl::Status {
    LRD_ASSIGN_OR_RETURN(auto writer, recorder::Writer::Create(record.path, record.overwrite, task,
                                                               ModulesOf(plan)));
    LRD_ASSIGN_OR_RETURN(recorder, Recorder::Start({.federation = federation,
                                                    .services = cluster.addresses->addresses(),
                                                    .interface = cluster.interface.given,
                                                    .credential = cluster.credential.path},
                                                   std::move(writer)));
    return absl::OkStatus();
  });
  LRD_ASSIGN_OR_RETURN(RunRecord run, RunFederation(plan, cluster, signals, options));
  HideRecorder(run);
  const absl::StatusOr<uint64_t> events = recorder->Finish(run.group);
  if (events.ok()) {
    run.recorded = *events;
  } else if (run.group.phase() == v1::Group::PHASE_FINISHED) {
    run.group.set_phase(v1::Group::PHASE_FAILED);
    run.group.set_error(
        absl::StrCat("cannot finish ", record.path, ": ", events.status().message()));
  }
  return run;
}

}  // namespace lrd::cli
