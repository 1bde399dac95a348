#include "cli/monitor/live_run.h"

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "cli/monitor/name.h"
#include "cli/pace.h"
#include "cli/progress.h"
#include "cli/seats.h"
#include "cli/status.h"
#include "federates/sdk/call.h"
#include "net/status.h"
#include "proto/client.h"
#include "proto/groups.h"

namespace lrd::monitor {
namespace {

using cli::Json;
using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;

constexpr Duration kCallTimeout = 1s;
constexpr Duration kInterval = 250ms;
// At the start it looks more often, so as to subscribe before much has been sent.
constexpr Duration kEagerInterval = 20ms;
constexpr Duration kEagerTime = 2s;
constexpr Duration kUsualJoinTime = 3s;
constexpr Duration kStuckTime = 1s;

// Only then can the registry tell it that it is on the wrong network.
bool MayJoin(const v1::Group& group) {
  return std::ranges::any_of(group.seats(), [](const v1::Seat& seat) {
    return seat.state() == v1::Seat::STATE_READY && !seat.role().terms().observer();
  });
}

int64_t Furthest(const v1::TimeStatus& times) {
  int64_t furthest = 0;
  for (const v1::MemberReport& report : times.reports()) {
    if (report.regulating()) furthest = std::max(furthest, report.time_ns());
  }
  return furthest;
}

// For when the observer cannot tell: where the slowest member is, or how far the run came.
int64_t ReportedTime(const v1::Group& group, const v1::TimeStatus& times) {
  std::optional<int64_t> slowest;
  int64_t furthest = 0;
  for (const v1::Seat& seat : group.seats()) {
    const v1::MemberReport report = cli::ReportOf(seat, times);
    if (!report.regulating() || report.time_ns() == kForever.count()) continue;
    furthest = std::max(furthest, report.time_ns());
    // One that is stopped has come further than it last said.
    if (seat.state() == v1::Seat::STATE_READY && !seat.suspended() && !cli::IsStale(report) &&
        !IsOver(group))
      slowest = std::min(slowest.value_or(report.time_ns()), report.time_ns());
  }
  return slowest.value_or(furthest);
}

Json ToJson(const Traffic::Rates& rates) {
  return {{"bytes", rates.bytes},
          {"datagrams", rates.datagrams},
          {"naks", rates.naks},
          {"repairs", rates.repairs}};
}

}  // namespace

LiveRun::LiveRun(std::unique_ptr<rpc::Client> client, v1::Group group, Options joining)
    : client_(std::move(client)),
      id_(group.federation()),
      joining_(std::move(joining)),
      group_(WithoutMonitors(std::move(group))),
      follower_(&LiveRun::FollowGroup, this),
      poller_(&LiveRun::Poll, this) {}

LiveRun::~LiveRun() { client_->Shutdown(); }

bool LiveRun::HasEnded() const {
  const std::lock_guard lock(mutex_);
  return forgotten_ || IsOver(group_);
}

// A stream, since a run's own services may be gone a moment after its end.
void LiveRun::FollowGroup() {
  v1::WatchGroupRequest request;
  request.set_federation(id_);
  const absl::Status status =
      client_->Watch(&rpc::TaskGroups::Watch, request, [&](const v1::Group& group) {
        const std::lock_guard lock(mutex_);
        group_ = WithoutMonitors(group);
        return !IsOver(group);
      });
  const std::lock_guard lock(mutex_);
  forgotten_ = !status.ok();
  trouble_ = status.message();
}

void LiveRun::Poll() {
  for (Instant eager_until = Now() + kEagerTime; !HasEnded();) {
    PollClasses();
    PollTimes();
    TellObserver();
    if (!client_->SleepUntil(Now() + (Now() < eager_until ? kEagerInterval : kInterval))) return;
  }
}

void LiveRun::PollClasses() {
  const auto all = client_->Call(&rpc::Data::GetDeclarations, rpc::Ref(id_), Now() + kCallTimeout);
  if (!all.ok()) return;
  std::vector<std::string> classes;
  for (const v1::Declaration& declaration : all->declarations())
    classes.insert(classes.end(), declaration.publishes().begin(), declaration.publishes().end());
  std::erase(classes, sdk::kCallClass);
  std::unique_lock lock(mutex_);
  if (observer_ == nullptr) {
    if (!MayJoin(group_)) return;
    Options options = joining_;
    options.federation = id_;
    options.services = client_->addresses();
    observer_ = std::make_shared<Observer>(options);
  }
  if (group_.phase() == v1::Group::PHASE_RUNNING) joined_ = std::min(joined_, Now());
  Observer& observer = *observer_;
  lock.unlock();
  observer.Want(classes);
}

void LiveRun::PollTimes() {
  auto times = client_->Call(&rpc::Time::GetStatus, rpc::Ref(id_), Now() + kCallTimeout);
  const std::lock_guard lock(mutex_);
  if (forgotten_ || IsOver(group_)) return;
  trouble_ = times.status().message();
  // Members that have left are no longer reported.
  if (!times.ok() || (times->reports().empty() && !times_.reports().empty())) return;
  if (times->pace().number() < times_.pace().number()) *times->mutable_pace() = times_.pace();
  if (Furthest(*times) != Furthest(times_)) advanced_ = Now();
  times_ = *std::move(times);
  std::vector<v1::MemberReport> running;
  for (const v1::Seat& seat : group_.seats()) {
    v1::MemberReport report = cli::ReportOf(seat, times_);
    if (seat.state() == v1::Seat::STATE_READY && report.member() != 0 && !cli::IsStale(report))
      running.push_back(std::move(report));
  }
  traffic_.OnReports(running, Now());
}

void LiveRun::TellObserver() {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Observer> current = observer_;
  const Time reached(ReportedTime(group_, times_));
  const bool stuck = IsStuck();
  lock.unlock();
  if (current != nullptr) current->OnReports(reached, stuck);
}

std::shared_ptr<const Observer> LiveRun::observer() const {
  const std::lock_guard lock(mutex_);
  return observer_;
}

void LiveRun::Look(absl::FunctionRef<void(const Scene&)> look) const {
  const std::shared_ptr<const Observer> current = observer();
  current == nullptr ? look(Scene()) : current->Look(look);
}

// The observer's time is newer than the reports, but overshoots when the members stop.
int64_t LiveRun::TimeOfRun(const Observer::Progress& seen) const {
  const v1::Pace& pace = times_.pace();
  if (!IsOver(group_) && pace.paused() && !pace.changing()) return pace.origin_ns();
  const bool follows = seen.started && !seen.done && !IsOver(group_) && !IsStuck();
  return follows ? seen.time.count() : ReportedTime(group_, times_);
}

// Whether the run is out of reach, or a member waits and none advances.
bool LiveRun::IsStuck() const {
  const auto waits = [](const v1::MemberReport& report) {
    return report.regulating() && !report.waiting_for().empty() && !cli::IsStale(report);
  };
  return !trouble_.empty() || (Now() > advanced_ + kStuckTime && !times_.pace().paused() &&
                               std::ranges::any_of(times_.reports(), waits));
}

std::vector<std::string> LiveRun::Warnings(const Observer::Progress& seen) const {
  std::vector<std::string> warnings = cli::PathWarnings(group_, times_);
  if (IsOver(group_)) return warnings;
  if (!trouble_.empty()) {
    warnings.push_back(absl::StrCat("this is the last that was heard of the run: ", trouble_));
  } else if (!seen.trouble.empty()) {
    warnings.push_back(seen.trouble);
  } else if (!seen.started && Now() > After(joined_, kUsualJoinTime)) {
    warnings.emplace_back("no objects yet, since not every member has answered the monitor");
  }
  return warnings;
}

Json LiveRun::Describe() const {
  const std::shared_ptr<const Observer> current = observer();
  const Observer::Progress seen = current == nullptr ? Observer::Progress() : current->progress();
  const std::lock_guard lock(mutex_);
  const bool ended = IsOver(group_);
  const v1::Pace& pace = times_.pace();
  Json run = cli::StatusToJson(group_, times_);
  for (int index = 0; index < group_.seats_size(); ++index) {
    const v1::Role& role = group_.seats(index).role();
    Json& federate = run["federates"][index];
    federate["observer"] = role.terms().observer() && !role.terms().recorder();
    federate["rates"] = ToJson(ended ? Traffic::Rates() : traffic_.RatesOf(role.name()));
  }
  Json history = Json::array();
  for (const Traffic::Sample& sample : traffic_.history()) {
    history.emplace_back(ToJson(sample.rates))["clock_ns"] =
        sample.worst_clock_ns ? Json(*sample.worst_clock_ns) : Json();
  }
  const v1::Settings& settings = group_.settings();
  run.update({{"rate", pace.number() == 0 ? settings.rate() : pace.rate()},
              {"paused", pace.paused()},
              {"changing", pace.changing()},
              {"holdouts", std::vector(times_.holdouts().begin(), times_.holdouts().end())},
              {"time_ns", TimeOfRun(seen)},
              {"until_ns", settings.has_until_ns() ? Json(settings.until_ns()) : Json()},
              // As text, since JavaScript's numbers are too short for it.
              {"seed", absl::StrCat(settings.seed())},
              {"error", group_.error()},
              {"missing", group_.missing()},
              {"ended", ended},
              {"reachable", ended || trouble_.empty()},
              {"gaps", seen.gaps},
              {"warnings", Warnings(seen)},
              {"history", history}});
  return run;
}

absl::Status LiveRun::ChangePace(const PaceChange& change) {
  if (HasEnded()) return absl::FailedPreconditionError("the run has ended");
  v1::SetPaceRequest request;
  if (change.paused) request.set_paused(*change.paused);
  if (change.rate) request.set_rate(*change.rate);
  std::unique_lock lock(mutex_);
  const v1::Group group = group_;
  lock.unlock();
  LRD_ASSIGN_OR_RETURN(const v1::Pace pace, cli::RequestPace(*client_, group, request));
  // So that the page shows it at once.
  lock.lock();
  if (pace.number() > times_.pace().number()) *times_.mutable_pace() = pace;
  return absl::OkStatus();
}

}  // namespace lrd::monitor
