// What a member keeps telling the services, and what it says that it is waiting for.

#include <algorithm>
#include <chrono>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "federates/sdk/session.h"
#include "proto/client.h"

namespace lrd::sdk {
namespace {

using std::chrono_literals::operator""ms;

constexpr Duration kReportInterval = 500ms;
// With nothing new to say, or with many members, reports are fewer. After 3 s it counts as silent.
constexpr Duration kLongestReportInterval = 1500ms;
constexpr size_t kMembersAtFullRate = 64;

}  // namespace

void Session::SendHeartbeats() {
  const Duration timeout(ticket_.response.silence_timeout_ns());
  core::Engine& engine = driver_->engine();

  for (Instant asked = Now(); client_->SleepUntil(asked + timeout / 8);) {
    Driver::Lock lock = driver_->Acquire();
    if (leaving_) return;
    const absl::Status failure = engine.failure();
    asked = Now();
    v1::HeartbeatRequest request = engine.Heartbeat(asked);
    lock.unlock();
    // The model may compute for a long time before it finds out.
    if (!failure.ok()) return Abandon(std::string(failure.message()));

    request.set_federation(assignment_.federation());
    request.set_member(ticket_.response.member());
    const absl::Status status =
        client_->Call(&rpc::Registry::Heartbeat, request, asked + timeout / 4).status();
    lock.lock();
    if (status.ok()) {
      ticket_.asked = asked;
      engine.OnHeartbeatAnswered(asked);
    } else if (absl::IsAborted(status) && !leaving_) {
      engine.Fail(absl::AbortedError(
          absl::StrCat(ticket_.member.name(), " was evicted: ", status.message())));
    }
    driver_->Notify();
  }
}

void Session::SendReports() {
  Instant next_roster_call = After(Now() - 2 * kReportInterval, warn_after_);
  Instant reported;
  std::string last_news;
  for (model::Tag last_granted = model::Tag::BeforeStart();
       client_->SleepUntil(Now() + kReportInterval);) {
    v1::ReportRequest report;
    report.set_federation(assignment_.federation());
    v1::DeclareRequest declare;
    Driver::Lock lock = driver_->Acquire();
    *report.mutable_report() = MakeReport();
    // One that is getting on waits for somebody at almost any instant, which says nothing.
    const model::Tag granted = driver_->engine().time().granted();
    if (std::exchange(last_granted, granted) != granted)
      report.mutable_report()->clear_waiting_for();
    if (std::exchange(redeclare_, false))
      *declare.mutable_declaration() = driver_->engine().Declaration();
    const bool slow_start = !view_.started() && Now() >= next_roster_call;
    // The answer is as long as the roster, and every member asks.
    if (slow_start) next_roster_call = Now() + view_.members_size() * 50ms;
    const bool many = std::cmp_greater(view_.members_size(), kMembersAtFullRate);
    lock.unlock();

    if (slow_start) FindMissingRoster();
    timing_->Answer();
    const std::string news = absl::StrCat(report.report().time_ns(), report.report().wait_reason(),
                                          absl::StrJoin(report.report().waiting_for(), ","),
                                          report.report().clock().state());
    if (((news != last_news && !many) || Now() >= reported + kLongestReportInterval) &&
        client_->Call(&rpc::Time::Report, report, Now() + kQuickCall).ok()) {
      last_news = news;
      reported = Now();
    }
    if (!declare.has_declaration()) continue;
    declare.set_federation(assignment_.federation());
    if (!client_->Call(&rpc::Data::Declare, declare, Now() + kQuickCall).ok()) {
      lock.lock();
      redeclare_ = true;
    }
  }
}

void Session::FindMissingRoster() {
  std::vector<std::string> missing;
  const auto group =
      client_->Call(&rpc::TaskGroups::Find, rpc::Ref(assignment_.federation()), Now() + kQuickCall);
  if (!group.ok()) return;
  for (const v1::Seat& seat : group->seats()) {
    if (seat.state() < v1::Seat::STATE_READY && !seat.role().late())
      missing.push_back(seat.role().name());
  }
  const Driver::Lock lock = driver_->Acquire();
  missing_roster_ = std::move(missing);
}

v1::MemberReport Session::MakeReport() const {
  const core::Engine& engine = driver_->engine();
  v1::MemberReport report;
  report.set_member(ticket_.response.member());
  report.set_name(ticket_.member.name());
  report.set_time_ns(std::max(engine.time().granted().time, followed_to_).count());
  report.set_regulating(engine.parts().config.regulating);
  report.set_lookahead_ns(engine.time().lookahead().count());
  if (const core::Wait wait = Explain(); !wait.who.empty()) {
    report.mutable_waiting_for()->Assign(wait.who.begin(), wait.who.end());
    report.set_wait_reason(wait.why);
  }
  timing_->Describe(report);
  if (dropped_ > 0) (*report.mutable_counters())["best_effort_dropped"] = dropped_;
  const auto self = std::ranges::find(view_.members(), report.member(), &v1::Member::id);
  report.set_life_port_blocked(self != view_.members().end() && self->life_port() == 0);
  if (engine.begun()) {
    engine.parts().transport->counters().ForEach(
        [&](const char* name, uint64_t count) { (*report.mutable_counters())[name] = count; });
    report.MergeFrom(paths_of_leavers_);
    DescribePaths(/*of_members=*/true, report);
  }
  return report;
}

void Session::DescribePaths(bool of_members, v1::MemberReport& report) const {
  const core::Parts& parts = driver_->engine().parts();
  const auto name_of = [&](uint32_t id) {
    const bool member = std::ranges::count(view_.members(), id, &v1::Member::id) != 0;
    return member == of_members ? parts.peers.Find(id)->name : nullptr;
  };
  for (const uint32_t id : parts.transport->paths().Deaf()) {
    const std::string* name = name_of(id);
    if (name != nullptr && std::ranges::count(report.no_multicast(), *name) == 0)
      report.add_no_multicast(*name);
  }
  for (const auto& [id, size] : parts.transport->paths().Narrow()) {
    if (const std::string* name = name_of(id))
      (*report.mutable_narrow_paths())[*name] = size + net::kUdpAndIpHeaders;
  }
}

core::Wait Session::Explain() const {
  const core::Engine& engine = driver_->engine();
  if (!call_.who.empty()) return call_;
  if (!engine.begun()) {
    if (missing_roster_.empty()) return {{"TaskGroupManager"}, "to start the run"};
    return {missing_roster_, "to join, so that the run can start"};
  }
  if (!engine.time().started() || engine.time().pending() || engine.IsBacklogged() || draining_ ||
      engine.parts().frozen) {
    return engine.Explain(Now());
  }
  core::Wait wait{.why = absl::StrCat("to reach the sync point '", sync_label_, "'")};
  const auto point = std::ranges::find(view_.sync_points(), sync_label_, &v1::SyncPoint::label);
  if (point == view_.sync_points().end() || point->passed() >= sync_count_) return {};
  for (const v1::Member& member : view_.members()) {
    if (!member.terms().observer() && std::ranges::count(point->waiting(), member.id()) == 0) {
      wait.who.push_back(member.name());
    }
  }
  return wait.who.empty() ? engine.Explain(Now()) : wait;
}

}  // namespace lrd::sdk
