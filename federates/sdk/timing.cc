#include "federates/sdk/timing.h"

#include <algorithm>

#include "net/crypto.h"
#include "proto/client.h"

namespace lrd::sdk {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;
using std::chrono_literals::operator""us;
using ClockMember = clock::CompoundedClock::Member;

// A quarter of the smallest step, so that two members' errors together stay within half of it.
Duration LockBound(const v1::Settings& settings, const v1::View& view) {
  if (settings.lock_bound_ns() > 0) return Duration(settings.lock_bound_ns());
  double bound = Duration(5ms).count();
  for (const v1::Member& member : view.members()) {
    if (member.step_ns() > 0 && settings.rate() > 0 && !member.terms().observer()) {
      bound = std::min(bound, member.step_ns() / settings.rate() / 4);
    }
  }
  return std::max<Duration>(Duration(static_cast<int64_t>(bound)), 200us);
}

}  // namespace

Timing::Timing(const v1::Assignment* assignment, Driver* driver, rpc::Client* client)
    : assignment_(*assignment), driver_(*driver), client_(*client) {
  const Driver::Lock lock = driver_.Acquire();
  driver_.engine().pacer().Configure(assignment_.settings(), assignment_.role().terms().observer());
  driver_.clock().set_relaxed(assignment_.settings().rate() == 0);
}

void Timing::OnView(const v1::View& view, const v1::JoinResponse& ticket) {
  // Those that may stop at any time are the last choice to keep the clock for others.
  std::vector<const v1::Member*> ranked;
  for (const v1::Member& member : view.members()) ranked.push_back(&member);
  std::ranges::stable_sort(ranked, {}, [&](const v1::Member* m) {
    return std::tuple(m->id() != view.beacon_sender(), m->terms().observer(),
                      m->suspended() || m->terms().external());
  });
  std::ranges::sort(members_, {}, &ClockMember::id);
  std::vector<ClockMember> members;
  for (const v1::Member* member : ranked) {
    const auto known = std::ranges::lower_bound(members_, member->id(), {}, &ClockMember::id);
    members.push_back(
        known != members_.end() && known->id == member->id()
            ? *known
            : ClockMember{member->id(), FromProto(member->clock_address()),
                          net::DeriveKey(ticket.key(), member->join_id(), "lrd clock"),
                          member->clock_address().ip()});
  }
  members_ = std::move(members);
  driver_.clock().SetMembers(ticket.member(), members_, LockBound(assignment_.settings(), view));
}

void Timing::Describe(v1::MemberReport& report) const {
  const clock::Reading reading = driver_.clock().Read();
  report.mutable_clock()->set_state(static_cast<v1::ClockReport::State>(reading.state));
  report.mutable_clock()->set_error_bound_ns(reading.error_bound.count());
  report.mutable_clock()->set_wild(reading.wild);
  report.set_overruns(driver_.engine().pacer().overruns());
  report.set_worst_lateness_ns(driver_.engine().pacer().worst_lateness().count());
}

absl::Status Timing::Follow() {
  v1::WatchPaceRequest request;
  request.set_federation(assignment_.federation());
  request.set_rate(assignment_.settings().rate());
  core::Engine& engine = driver_.engine();
  return client_.Watch(&rpc::Time::WatchPace, request, [&](const v1::Pace& pace) {
    Driver::Lock lock = driver_.Acquire();
    driver_.ReadClock();
    engine.pacer().OnPace(pace);
    driver_.clock().set_relaxed(pace.rate() == 0);
    engine.outbox().set_clock_time(Duration(0));
    driver_.Notify();
    if (!pace.changing() || assignment_.role().terms().observer()) return true;
    driver_.WaitAside(lock, [&] { return engine.Hold() || !engine.failure().ok(); });
    lock.unlock();
    Answer();
    return true;
  });
}

void Timing::Answer() {
  Driver::Lock lock = driver_.Acquire();
  driver_.ReadClock();
  std::optional<v1::HoldRequest> hold = driver_.engine().Hold();
  lock.unlock();
  if (!hold) return;
  hold->set_federation(assignment_.federation());
  const auto response = client_.Call(&rpc::Time::Hold, *hold, Now() + 1s);
  lock.lock();
  driver_.engine().pacer().set_holdouts(response.value_or(v1::HoldResponse()));
}

void Timing::Slip() {
  v1::SetPaceRequest request;
  request.set_federation(assignment_.federation());
  {
    const Driver::Lock lock = driver_.Acquire();
    if (driver_.engine().pacer().pace().changing()) return;
    request.set_only_number(driver_.engine().pacer().pace().number());
  }
  client_.Call(&rpc::Time::SetPace, request, Now() + 1s).IgnoreError();
}

}  // namespace lrd::sdk
