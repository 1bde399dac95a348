#include "cli/runner.h"

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>
#include <set>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "cli/console.h"
#include "cli/progress.h"
#include "cli/signals.h"
#include "model/text.h"
#include "net/crypto.h"
#include "net/files.h"
#include "net/status.h"
#include "net/waker.h"
#include "proto/client.h"
#include "services/server.h"

namespace lrd::cli {
namespace {

using std::chrono_literals::operator""s;
using std::chrono_literals::operator""ms;
using Process = Supervisor::Process;

constexpr Duration kTick = 100ms;
constexpr Duration kProgressInterval = 500ms;
constexpr Duration kCallTimeout = 1s;
// How long processes get to end by themselves, and then after SIGTERM.
constexpr Duration kGrace = 2s;

std::string ShellWord(const std::string& word) {
  const auto plain = [](char c) {
    return absl::ascii_isalnum(c) || std::strchr("_-./:", c) != nullptr;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  return absl::StrCat("'", absl::StrReplaceAll(word, {{"'", "'\\''"}}), "'");
}

std::string ShellLine(const Command& command) {
  std::string line =
      command.folder.empty() ? "" : absl::StrCat("cd ", ShellWord(command.folder), " && ");
  for (const auto& [name, value] : command.environment)
    absl::StrAppend(&line, name, "=", ShellWord(value), " ");
  for (const std::string& argument : command.arguments)
    absl::StrAppend(&line, ShellWord(argument), " ");
  line.pop_back();
  return line;
}

// The main thread looks after processes, signals and output. Calls to the services, which may be
// away, are made on other threads.
class Runner {
 public:
  Runner(const Plan& plan, const RunOptions& options, net::Waker waker)
      : plan_(plan), options_(options), console_(options.output), waker_(std::move(waker)) {}

  ~Runner() {
    if (client_ != nullptr) client_->Shutdown();
  }

  absl::StatusOr<RunRecord> Run() {
    const Instant began = Now();
    LRD_ASSIGN_OR_RETURN(
        supervisor_,
        Supervisor::Create({.on_line = std::bind_front(&Runner::OnLine, this),
                            .on_exit = std::bind_front(&Runner::OnExit, this),
                            .on_suspension = std::bind_front(&Runner::OnSuspension, this)}));
    LRD_RETURN_IF_ERROR(Connect());
    LRD_RETURN_IF_ERROR(Announce());
    Launch();
    RunUntil(kNever, [&] {
      return record_.group.phase() >= v1::Group::PHASE_FINISHED || record_.signal != 0;
    });
    record_.seconds = Seconds(Now() - began);
    WindUp();
    return record_;
  }

 private:
  absl::Status Connect() {
    const std::string interface_name =
        options_.interface.empty() ? net::Environment("LRD_INTERFACE") : options_.interface;
    LRD_ASSIGN_OR_RETURN(const net::Interface interface, net::FindInterface(interface_name));
    const bool embedded = options_.services.empty();
    LRD_ASSIGN_OR_RETURN(const net::Credential credential,
                         embedded ? net::LoadOrCreateCredential("") : net::LoadCredential(""));
    if (embedded) {
      // On the usual port if it is free, so that `lrd status` needs no flag.
      services::Server::Options server{.interface = interface, .credential = credential};
      auto started = services::Server::Start(server);
      server.port = 0;
      LRD_ASSIGN_OR_RETURN(server_,
                           started.ok() ? std::move(started) : services::Server::Start(server));
      if (server_->address().port != rpc::kDefaultPort && !options_.quiet) {
        console_.Note(absl::StrCat("port ", rpc::kDefaultPort,
                                   " is taken, so this run's services are at ",
                                   server_->address().ToString()));
      }
    }
    LRD_ASSIGN_OR_RETURN(
        client_, rpc::Client::Create(embedded ? server_->address().ToString() : options_.services,
                                     credential));
    if (interface.IsLoopback() && !client_->address().IsLoopback()) {
      return absl::InvalidArgumentError(
          absl::StrCat("the services are at ", client_->address().ToString(),
                       ", so name the interface that reaches them with --interface"));
    }
    environment_ = {{"LRD_SERVICES", client_->address().ToString()},
                    {"LRD_CREDENTIAL", credential.path}};
    if (!interface_name.empty()) environment_["LRD_INTERFACE"] = interface_name;
    return absl::OkStatus();
  }

  absl::Status Announce() {
    id_ = absl::StrCat(plan_.task.name(), "-", absl::BytesToHexString(net::RandomBytes(4)));
    environment_["LRD_FEDERATION"] = id_;
    v1::AnnounceRequest request;
    request.set_federation(id_);
    *request.mutable_task() = plan_.task;
    LRD_ASSIGN_OR_RETURN(record_.group,
                         client_->Call(&rpc::TaskGroups::Announce, request, Now() + 5s));
    newest_group_ = record_.group;
    threads_.emplace_back(&Runner::WatchGroup, this);
    threads_.emplace_back(&Runner::WatchTime, this);
    threads_.emplace_back(std::bind_front(&Runner::SendReports, this));
    for (const v1::Role& role : plan_.task.roster()) {
      if (!role.terms().external()) continue;
      console_.Note(absl::StrCat("start ", role.name(), " yourself, in a debugger if you like:\n  ",
                                 ShellLine(CommandOf(role.name()))));
    }
    return absl::OkStatus();
  }

  Command CommandOf(const std::string& name) const {
    const auto found = plan_.commands.find(name);
    Command command = found != plan_.commands.end() ? found->second : Command{{"PROGRAM"}};
    command.environment.insert(environment_.begin(), environment_.end());
    command.environment["LRD_NAME"] = name;
    return command;
  }

  void RunUntil(Instant deadline, absl::FunctionRef<bool()> done) {
    // Often enough that a stopped federate is seen long before its silence counts.
    const Duration interval =
        std::min(Duration(record_.group.settings().silence_timeout_ns()) / 20, kProgressInterval);
    for (Instant tick = Now() + interval; !done() && Now() < deadline;) {
      std::vector<int> inputs = supervisor_->descriptors();
      inputs.push_back(signals_.fd());
      waker_.Sleep(std::min({tick, deadline, Now() + kTick}), inputs);
      if (const int signal = signals_.TakeStopSignal()) record_.signal = signal;
      TakeNews();
      supervisor_->Poll();
      if (Now() < tick) continue;
      tick = Now() + interval;
      supervisor_->LookForSuspensions();
    }
  }

  void TakeNews() {
    std::unique_lock lock(mutex_);
    std::optional<v1::Group> group = std::exchange(newest_group_, std::nullopt);
    std::optional<v1::TimeStatus> time = std::exchange(newest_time_, std::nullopt);
    lock.unlock();
    if (time) record_.time.Swap(&*time);
    if (group && record_.group.phase() != v1::Group::PHASE_FAILED) {
      record_.group = *std::move(group);
      Launch();
    }
    if (time && !options_.quiet && !ending_)
      console_.Progress(DescribeProgress(record_.group, record_.time));
  }

  // Starts every incarnation that is called for.
  void Launch() {
    if (ending_ || record_.group.phase() >= v1::Group::PHASE_FINISHED) return;
    for (const v1::Seat& seat : record_.group.seats()) {
      const Process process{seat.role().name(), seat.incarnation()};
      if (seat.state() == v1::Seat::STATE_LOST &&
          noted_.emplace(process.name, process.incarnation).second) {
        console_.Note(absl::StrCat("going on without ", process.name, ": ", seat.error()));
      }
      if (std::exchange(launched_[process.name], process.incarnation) == process.incarnation)
        continue;
      if (std::ssize(launched_) > plan_.task.roster_size() && process.incarnation == 1)
        console_.Note(absl::StrCat(process.name, " is joining, and is not in the federation file"));
      if (process.incarnation > 1 && seat.role().terms().on_loss() == v1::LOSS_POLICY_RESTART) {
        console_.Note(
            absl::StrCat(seat.role().launched() ? "restarting " : "waiting for a restart of ",
                         process.name, ": ", seat.error()));
      }
      if (!seat.role().launched()) continue;
      supervisor_->Signal([&](const Process& old) { return old.name == process.name; }, SIGKILL);
      const absl::Status status = supervisor_->Start(process, CommandOf(process.name));
      if (!status.ok()) OnExit(process, std::string(status.message()));
    }
  }

  const v1::Seat& SeatOf(const Process& process) const {
    return *std::ranges::find(record_.group.seats(), process.name,
                              [](const v1::Seat& seat) { return seat.role().name(); });
  }
  bool IsLost(const Process& process) const {
    return SeatOf(process).state() == v1::Seat::STATE_LOST;
  }

  void WindUp() {
    ending_ = true;
    if (record_.group.phase() < v1::Group::PHASE_FINISHED) {
      v1::StopRequest stop;
      stop.set_federation(id_);
      stop.set_reason(absl::StrCat("lrd run was stopped by SIG", sigabbrev_np(record_.signal)));
      record_.group.set_phase(v1::Group::PHASE_FAILED);
      record_.group.set_error(stop.reason());
      client_->Call(&rpc::TaskGroups::Stop, stop, Now() + kCallTimeout).IgnoreError();
    }
    const bool failed = record_.group.phase() == v1::Group::PHASE_FAILED;
    // After a failure, the culprit may have something to say. After a finish, observers catch up.
    const auto may_go_on = [&](const Process& p) {
      return failed ? IsLost(p) && !SeatOf(p).suspended() : SeatOf(p).role().terms().observer();
    };
    supervisor_->Signal(std::not_fn(may_go_on), SIGTERM);
    const auto everyone = [](const Process&) { return true; };
    const auto started_by_hand = [](const v1::Seat& seat) {
      return !seat.role().launched() && seat.state() == v1::Seat::STATE_READY;
    };
    // Those that users started must hear of the end before our services go.
    const Instant linger = Now() + (failed ? 2 * kTick : kGrace);
    RunUntil(Now() + kGrace, [&] {
      return !supervisor_->AnyRunning(may_go_on) &&
             (server_ == nullptr || Now() >= linger ||
              std::ranges::none_of(record_.group.seats(), started_by_hand));
    });
    for (const int signal : {SIGTERM, SIGCONT}) supervisor_->Signal(everyone, signal);
    RunUntil(Now() + kGrace, [&] { return !supervisor_->AnyRunning(everyone); });
    supervisor_.reset();
    record_.declarations =
        client_->Call(&rpc::Data::GetDeclarations, rpc::Ref(id_), Now() + kCallTimeout)
            .value_or(v1::Declarations());
  }

  void OnLine(const Process& process, std::string_view line) {
    // The others would only repeat the error, once each.
    if (record_.group.phase() == v1::Group::PHASE_FAILED && !IsLost(process) &&
        line.find("the run failed: ") != std::string_view::npos) {
      return;
    }
    console_.Relay(process.name, line);
  }
  void OnExit(const Process& process, const std::string& failure) {
    Report(process, v1::ProcessReport::EVENT_EXITED, failure);
  }
  void OnSuspension(const Process& process, bool suspended) {
    Report(process,
           suspended ? v1::ProcessReport::EVENT_SUSPENDED : v1::ProcessReport::EVENT_CONTINUED, "");
  }

  void Report(const Process& process, v1::ProcessReport::Event event, const std::string& failure) {
    const std::lock_guard lock(mutex_);
    v1::ProcessReport& report = reports_.emplace_back();
    report.set_federation(id_);
    report.set_name(process.name);
    report.set_incarnation(process.incarnation);
    report.set_event(event);
    report.set_failure(failure);
    report_queued_.notify_one();
  }

  void SendReports(const std::stop_token& stop) {
    for (std::unique_lock lock(mutex_);
         report_queued_.wait(lock, stop, [&] { return !reports_.empty(); });) {
      const v1::ProcessReport report = std::move(reports_.front());
      reports_.pop_front();
      lock.unlock();
      client_->Call(&rpc::TaskGroups::ReportProcess, report).IgnoreError();
      lock.lock();
    }
  }

  void WatchGroup() {
    v1::Group last;
    const auto publish = [&](const v1::Group& group) {
      const std::lock_guard lock(mutex_);
      newest_group_ = last = group;
      waker_.Wake();
      return true;
    };
    const absl::Status status = client_->Watch(&rpc::TaskGroups::Watch, rpc::Ref(id_), publish);
    last.set_phase(v1::Group::PHASE_FAILED);
    last.set_error(status.message());
    if (!absl::IsCancelled(status) && last.seats_size() > 0) publish(v1::Group(last));
  }

  void WatchTime() {
    for (v1::TimeStatus last; client_->SleepUntil(Now() + kProgressInterval);) {
      last =
          client_->Call(&rpc::Time::GetStatus, rpc::Ref(id_), Now() + kCallTimeout).value_or(last);
      const std::lock_guard lock(mutex_);
      newest_time_ = last;
    }
  }

  const Plan& plan_;
  const RunOptions& options_;
  Signals signals_;
  Console console_;
  const net::Waker waker_;
  std::unique_ptr<services::Server> server_;
  std::unique_ptr<rpc::Client> client_;
  std::unique_ptr<Supervisor> supervisor_;
  std::string id_;
  std::map<std::string, std::string> environment_;
  std::map<std::string, uint32_t> launched_;          // The last incarnation of each name.
  std::set<std::pair<std::string, uint32_t>> noted_;  // The losses that the user has been told of.
  bool ending_ = false;
  RunRecord record_;

  std::mutex mutex_;
  std::optional<v1::Group> newest_group_;
  std::optional<v1::TimeStatus> newest_time_;
  std::deque<v1::ProcessReport> reports_;
  std::condition_variable_any report_queued_;
  std::vector<std::jthread> threads_;
};

}  // namespace

absl::StatusOr<RunRecord> RunFederation(const Plan& plan, const RunOptions& options) {
  // Each federate takes a terminal and a connection here.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = std::max(files.rlim_cur,
                              std::min<rlim_t>(files.rlim_max, 64 + 3 * plan.task.roster_size()));
    setrlimit(RLIMIT_NOFILE, &files);
  }
  LRD_ASSIGN_OR_RETURN(net::Waker waker, net::Waker::Create());
  return Runner(plan, options, std::move(waker)).Run();
}

}  // namespace lrd::cli
