#include "services/node/share.h"

#include <algorithm>
#include <chrono>
#include <csignal>

#include "absl/strings/str_cat.h"
#include "net/status.h"

namespace lrd::services {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;
using Process = Supervisor::Process;

constexpr Duration kGrace = 1s;
constexpr Duration kLookInterval = 100ms;

}  // namespace

Share::Share(Setting setting, const v1::Work::Share& work)
    : setting_(std::move(setting)),
      federation_(work.federation()),
      files_(work.files()),
      folder_(setting_.folder / (federation_ + setting_.folder_suffix)),
      ready_(CheckInputPath(federation_)) {
  if (!ready_.ok()) return;
  if (files_.empty()) {
    ready_ = folder_.Fill(files_, setting_.fetch);
    return;
  }
  filling_ = std::async(std::launch::async, [this] {
    absl::Status status = folder_.Fill(files_, setting_.fetch);
    filled_ = true;
    setting_.wake();
    return status;
  });
}

void Share::SetJobs(const google::protobuf::RepeatedPtrField<v1::Job>& jobs, Instant now) {
  for (auto& [process, job] : jobs_) job.dropped = std::min(job.dropped, now);
  for (const v1::Job& wanted : jobs) {
    Job& job = jobs_[{wanted.name(), wanted.incarnation()}];
    job.job = wanted;
    job.dropped = kNever;
  }
}

void Share::Poll(Instant now) {
  if (filling_.valid()) {
    if (!filled_) return;
    ready_ = filling_.get();
  }
  if (supervisor_ != nullptr) supervisor_->Poll();
  for (auto& [process, job] : jobs_) {
    if (job.dropped != kNever || std::exchange(job.started, true)) continue;
    if (const absl::Status status = Start(process, job.job); !status.ok()) {
      setting_.listener.on_exit(process, absl::StrCat("the node ", setting_.node_name,
                                                      " refused it: ", status.message()));
    }
  }
  for (auto entry = jobs_.begin(); entry != jobs_.end();) {
    entry = End(entry->first, entry->second, now) ? jobs_.erase(entry) : std::next(entry);
  }

  if (supervisor_ != nullptr && now >= next_look_) {
    next_look_ = now + kLookInterval;
    supervisor_->LookForSuspensions();
  }
}

absl::Status Share::Start(const Process& process, const v1::Job& job) {
  LRD_RETURN_IF_ERROR(ready_);
  LRD_ASSIGN_OR_RETURN(Command command, CommandFor(*setting_.catalogue, job, files_));
  command.folder = folder_.path();
  command.environment.merge(setting_.environment());
  command.environment["LRD_FEDERATION"] = federation_;
  command.environment["LRD_NAME"] = job.name();
  if (supervisor_ == nullptr) {
    Supervisor::Listener listener = setting_.listener;
    listener.on_exit = std::bind_front(&Share::OnExit, this);
    LRD_ASSIGN_OR_RETURN(supervisor_, Supervisor::Create(listener));
  }
  supervisor_->Signal([&](const Process& old) { return old.name == process.name; }, SIGKILL);
  return supervisor_->Start(process, command);
}

bool Share::End(const Process& process, Job& job, Instant now) {
  if (job.dropped == kNever) return false;
  const auto is_it = [&](const Process& other) { return other == process; };
  if (supervisor_ == nullptr || !supervisor_->AnyRunning(is_it)) return true;
  if (now >= job.dropped + (1 + job.signals_sent) * kGrace) {
    supervisor_->Signal(is_it, ++job.signals_sent == 1 ? SIGTERM : SIGKILL);
  }
  return false;
}

void Share::OnExit(const Process& process, const std::string& failure) {
  // Before the exit is reported, since that may end the run and its follower.
  if (Running().empty() && folder_.HasOutput() && !std::exchange(told_of_output_, true)) {
    setting_.listener.on_line(
        {}, absl::StrCat("the files that federates wrote on ", setting_.node_name, " are in ",
                         folder_.path().string()));
  }
  setting_.listener.on_exit(process, failure);
}

Share::~Share() {
  if (filling_.valid()) filling_.wait();
  supervisor_.reset();
  if (CheckInputPath(federation_).ok()) folder_.Tidy();
}

std::vector<int> Share::descriptors() const {
  return supervisor_ == nullptr ? std::vector<int>() : supervisor_->descriptors();
}

std::vector<std::pair<Process, pid_t>> Share::Running() const {
  if (supervisor_ == nullptr) return {};
  return supervisor_->Running();
}

}  // namespace lrd::services
