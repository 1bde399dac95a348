#include "cli/runner.h"

#include <algorithm>
#include <chrono>
#include <csignal>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "cli/console.h"
#include "cli/follower.h"
#include "cli/monitor/name.h"
#include "cli/progress.h"
#include "model/text.h"
#include "net/crypto.h"
#include "net/status.h"
#include "net/waker.h"
#include "proto/client.h"
#include "proto/groups.h"
#include "services/node/reporter.h"
#include "services/node/supervisor.h"

namespace lrd::cli {
namespace {

using std::chrono_literals::operator""s;
using std::chrono_literals::operator""ms;
using services::Command;
using services::Supervisor;
using Process = Supervisor::Process;

constexpr Duration kTick = 100ms;
constexpr Duration kLongestLook = 500ms;
constexpr Duration kCallTimeout = 1s;
constexpr Duration kAnnounceTimeout = 5s;
constexpr Duration kFailoverTimeout = 30s;
// How long processes get to end by themselves, and then after SIGTERM.
constexpr Duration kGrace = 2s;
constexpr int kStartsForEachCore = 16;
constexpr Duration kStartPatience = 1s;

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

// Looks after one run's processes, signals and output. With no plan, it only follows.
class Runner {
 public:
  Runner(const Plan* plan, const Cluster* cluster, std::unique_ptr<rpc::Client> client,
         const v1::Group& group, net::Signals& signals, const RunOptions& options, net::Waker waker)
      : plan_(plan),
        cluster_(cluster),
        options_(options),
        signals_(signals),
        console_(options.output, options.notes),
        waker_(std::move(waker)),
        client_(std::move(client)),
        id_(group.federation()),
        record_{group},
        reporter_(client_.get(), ""),
        follower_(client_.get(), group, plan != nullptr, options.checkpoint,
                  [this] { waker_.Wake(); }) {}

  ~Runner() {
    client_->Shutdown();
    if (cluster_ != nullptr) cluster_->addresses->Add(client_->addresses());
  }

  absl::StatusOr<RunRecord> Run() {
    Supervisor::Listener listener = reporter_.ListenerFor(id_);
    listener.on_line = [this](const Process& p, std::string_view line) { OnLine(p.name, line); };
    LRD_ASSIGN_OR_RETURN(supervisor_, Supervisor::Create(listener));
    OnGroup();
    RunUntil(kNever, [&] { return HasEnded() || record_.signal != 0 || Now() >= overdue_; });
    record_.seconds = Seconds(HasEnded() ? Duration(record_.group.elapsed_ns()) : Now() - began_);
    if (plan_ != nullptr || HasEnded()) WindUp();
    return record_;
  }

 private:
  bool HasEnded() const { return IsOver(record_.group); }

  Command CommandOf(const std::string& name) const {
    const auto found = plan_->commands.find(name);
    Command command = found != plan_->commands.end() ? found->second : Command{{"PROGRAM"}};
    command.environment.merge(services::FederateEnvironment(
        client_->addresses(), cluster_->credential, cluster_->interface));
    command.environment["LRD_FEDERATION"] = id_;
    command.environment["LRD_NAME"] = name;
    return command;
  }

  void RunUntil(Instant deadline, absl::FunctionRef<bool()> done) {
    // Often enough that a stopped federate is seen long before its silence counts.
    const Duration interval =
        std::min(Duration(record_.group.settings().silence_timeout_ns()) / 20, kLongestLook);
    for (Instant tick = Now() + interval; !done() && Now() < deadline;) {
      std::vector<int> inputs = supervisor_->descriptors();
      inputs.push_back(signals_.fd());
      waker_.Sleep(std::min({tick, deadline, Now() + kTick}), inputs);
      record_.signal = signals_.Received();
      TakeNews();
      if (held_back_) OnGroup();
      supervisor_->Poll();
      if (Now() < tick) continue;
      tick = Now() + interval;
      supervisor_->LookForSuspensions();
    }
  }

  void TakeNews() {
    Follower::News news = follower_.TakeNews();
    if (news.time) record_.time.Swap(&*news.time);
    if (news.group) {
      on_nodes_ = std::ranges::any_of(
          news.group->seats(), [](const v1::Seat& s) { return !s.node().empty() && !s.exited(); });
      if (record_.group.phase() != v1::Group::PHASE_FAILED) {
        record_.group = monitor::WithoutMonitors(*std::move(news.group));
        OnGroup();
      }
    }
    for (const v1::Line& line : news.lines) OnLine(line.name(), line.text());
    if (!news.time || options_.quiet || ending_) return;
    for (const std::string& note : narrator_.OnTime(record_.time)) console_.Note(note);
    console_.Progress(news.trouble.empty() ? DescribeProgress(record_.group, record_.time)
                                           : news.trouble);
  }

  static bool IsOurs(const v1::Seat& seat) {
    return seat.role().launched() && seat.role().model().empty();
  }

  // Hundreds of processes that start at once would starve the services, and time out on them. The
  // next go anyway if these are slow to apply, since they may be waiting for each other.
  int RoomToStart() const {
    const int most = kStartsForEachCore * services::CoreCount();
    if (Now() > last_start_ + kStartPatience) return most;
    return most - std::ranges::count_if(record_.group.seats(), [&](const v1::Seat& seat) {
             return IsOurs(seat) && seat.state() == v1::Seat::STATE_VACANT &&
                    launched_.contains(seat.role().name());
           });
  }

  // Starts every incarnation that is called for.
  void OnGroup() {
    if (ending_ || HasEnded()) return;
    for (const std::string& note : narrator_.OnGroup(record_.group)) console_.Note(note);
    if (plan_ == nullptr || !record_.group.placed()) return;
    if (const Duration limit(record_.group.settings().time_limit_ns()); limit > Duration(0)) {
      overdue_ = std::min(overdue_, After(Now() + kAnnounceTimeout, limit));
    }
    int room = RoomToStart();
    held_back_ = false;
    for (const v1::Seat& seat : record_.group.seats()) {
      // It had finished before the checkpoint that this run goes on from.
      if (seat.exited() && !launched_.contains(seat.role().name())) continue;
      const Process process{seat.role().name(), seat.incarnation()};
      if (const auto last = launched_.find(process.name);
          last != launched_.end() && last->second == process.incarnation)
        continue;
      const bool ours = IsOurs(seat);
      if (ours && room-- <= 0) {
        held_back_ = true;
        continue;
      }
      launched_[process.name] = process.incarnation;
      if (seat.role().terms().external() && process.incarnation == 1) {
        console_.Note(absl::StrCat("start ", process.name,
                                   " yourself, in a debugger if you like:\n  ",
                                   ShellLine(CommandOf(process.name))));
      }
      if (!ours) continue;
      last_start_ = Now();
      supervisor_->Signal([&](const Process& old) { return old.name == process.name; }, SIGKILL);
      const absl::Status status = supervisor_->Start(process, CommandOf(process.name));
      if (!status.ok()) reporter_.ListenerFor(id_).on_exit(process, std::string(status.message()));
    }
  }

  const v1::Seat& SeatOf(const std::string& name) const {
    const auto seat = std::ranges::find(record_.group.seats(), name,
                                        [](const v1::Seat& s) { return s.role().name(); });
    return seat == record_.group.seats().end() ? v1::Seat::default_instance() : *seat;
  }

  void Stop() {
    record_.group.set_timed_out(record_.signal == 0);
    record_.group.set_stopped(record_.signal != 0);
    record_.group.set_error(
        record_.signal == 0 ? "it took longer than its time limit, and the services are away"
                            : absl::StrCat("it was stopped by SIG", sigabbrev_np(record_.signal)));
    record_.group.set_phase(v1::Group::PHASE_FAILED);
    StopGroup(*client_, id_, record_.group.error(), /*failed=*/record_.signal == 0).IgnoreError();
  }

  void WindUp() {
    ending_ = true;
    if (!HasEnded()) Stop();
    const bool failed = record_.group.phase() == v1::Group::PHASE_FAILED;
    // After a failure, the culprit may have something to say. After a finish, observers catch up.
    const auto may_go_on = [&](const Process& process) {
      const v1::Seat& seat = SeatOf(process.name);
      return failed ? seat.state() == v1::Seat::STATE_LOST && !seat.suspended()
                    : seat.role().terms().observer();
    };
    supervisor_->Signal(std::not_fn(may_go_on), SIGTERM);
    const auto everyone = [](const Process&) { return true; };
    const auto started_by_hand = [](const v1::Seat& seat) {
      return !seat.role().launched() && !seat.role().terms().recorder() &&
             seat.state() == v1::Seat::STATE_READY;
    };
    // Those that users started must hear of the end before our services go.
    const bool own_services = cluster_ != nullptr && cluster_->server != nullptr;
    const Instant linger = Now() + (failed ? 2 * kTick : kGrace);
    RunUntil(Now() + kGrace, [&] {
      return !supervisor_->AnyRunning(may_go_on) && !on_nodes_ &&
             (!own_services || Now() >= linger ||
              std::ranges::none_of(record_.group.seats(), started_by_hand));
    });
    for (const int signal : {SIGTERM, SIGCONT}) supervisor_->Signal(everyone, signal);
    RunUntil(Now() + kGrace, [&] { return !supervisor_->AnyRunning(everyone); });
    supervisor_.reset();
    follower_.ReadOutput();
    record_.checkpoint = follower_.KeepCheckpoint();
    TakeNews();
    record_.declarations =
        client_->Call(&rpc::Data::GetDeclarations, rpc::Ref(id_), Now() + kCallTimeout)
            .value_or(v1::Declarations());
    if (HasNodes(record_.group)) {
      record_.nodes = client_->Call(&rpc::TaskGroups::ListNodes, v1::Empty(), Now() + kCallTimeout)
                          .value_or(v1::Nodes());
    }
  }

  void OnLine(const std::string& name, std::string_view line) {
    if (name.empty()) return console_.Note(line);
    // The others would only repeat the error, once each.
    if (record_.group.phase() == v1::Group::PHASE_FAILED &&
        line.find("the run failed: ") != std::string_view::npos &&
        SeatOf(name).state() != v1::Seat::STATE_LOST) {
      return;
    }
    console_.Relay(name, line);
  }

  const Plan* const plan_;
  const Cluster* const cluster_;
  const RunOptions& options_;
  net::Signals& signals_;
  const Instant began_ = Now();
  Instant overdue_ = kNever;  // By then the manager would have ended it, if it could.
  Console console_;
  Narrator narrator_;
  const net::Waker waker_;
  const std::unique_ptr<rpc::Client> client_;
  const std::string id_;
  RunRecord record_;
  services::Reporter reporter_;
  Follower follower_;
  std::unique_ptr<Supervisor> supervisor_;
  std::map<std::string, uint32_t> launched_;  // The last incarnation of each name.
  Instant last_start_;
  bool held_back_ = false;  // Some have yet to be started.
  bool on_nodes_ = false;   // Some node has yet to report an exit.
  bool ending_ = false;
};

}  // namespace

absl::Status StopGroup(rpc::Client& client, const std::string& id, const std::string& reason,
                       bool failed, Duration timeout) {
  v1::StopRequest stop;
  stop.set_failed(failed);
  stop.set_federation(id);
  stop.set_reason(model::AsUtf8(reason));
  return client.Call(&rpc::TaskGroups::Stop, stop, Now() + timeout).status();
}

absl::StatusOr<v1::Group> Announce(const Plan& plan, rpc::Client& client) {
  v1::AnnounceRequest request;
  request.set_federation(
      absl::StrCat(plan.task.name(), "-", absl::BytesToHexString(net::RandomBytes(4))));
  *request.mutable_task() = plan.task;
  request.mutable_task()->mutable_settings()->set_owned(!plan.task.settings().detached());
  // The services may have the files from an earlier run.
  const Duration timeout =
      absl::StrContains(client.addresses(), ',') ? kFailoverTimeout : kAnnounceTimeout;
  auto group = client.Call(&rpc::TaskGroups::Announce, request, Now() + timeout);
  if (!absl::IsDataLoss(group.status())) return group;
  LRD_RETURN_IF_ERROR(client.Upload(*plan.attachments, kFailoverTimeout));
  if (!plan.task.files().empty())
    LRD_RETURN_IF_ERROR(client.Upload(plan.inputs->chunks, kFailoverTimeout));
  return client.Call(&rpc::TaskGroups::Announce, request, Now() + timeout);
}

absl::StatusOr<RunRecord> RunFederation(const Plan& plan, const Cluster& cluster,
                                        net::Signals& signals, const RunOptions& options) {
  LRD_ASSIGN_OR_RETURN(net::Waker waker, net::Waker::Create());
  LRD_ASSIGN_OR_RETURN(auto client, cluster.NewClient());
  LRD_ASSIGN_OR_RETURN(const v1::Group group, Announce(plan, *client));
  for (const auto& prepare : options.on_announced) {
    absl::Status status = prepare(group.federation());
    if (status.ok()) continue;
    StopGroup(*client, group.federation(), std::string(status.message()), /*failed=*/true)
        .IgnoreError();
    return status;
  }
  return Runner(&plan, &cluster, std::move(client), group, signals, options, std::move(waker))
      .Run();
}

absl::StatusOr<RunRecord> FollowFederation(const std::string& name, const Whereabouts& where,
                                           net::Signals& signals, const RunOptions& options) {
  LRD_ASSIGN_OR_RETURN(net::Waker waker, net::Waker::Create());
  LRD_ASSIGN_OR_RETURN(auto client, Connect(where));
  LRD_ASSIGN_OR_RETURN(const v1::Group group, client->Call(&rpc::TaskGroups::Find, rpc::Ref(name),
                                                           Now() + kAnnounceTimeout));
  return Runner(nullptr, nullptr, std::move(client), group, signals, options, std::move(waker))
      .Run();
}

}  // namespace lrd::cli
