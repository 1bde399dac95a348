#include "tests/sim/control_plane.h"

#include <memory>
#include <utility>

namespace lrd::sim {
namespace {

constexpr Duration kRetryPause = std::chrono::milliseconds(20);
constexpr Duration kTick = kSilenceTimeout / 20;

v1::AnnounceRequest Announcement(const Scenario& scenario) {
  v1::AnnounceRequest request;
  request.set_federation("sim");
  v1::Task& task = *request.mutable_task();
  task.set_name("sim");
  task.mutable_settings()->set_join_timeout_ns((6 * kSilenceTimeout).count());
  for (const Role& role : scenario.roles) {
    v1::Role& proto = *task.add_roster();
    proto.set_name(role.name);
    proto.set_late(role.late);
    proto.set_launched(true);
    proto.mutable_terms()->set_on_loss(role.on_loss);
    proto.mutable_terms()->set_observer(role.observer);
    proto.mutable_terms()->set_bequeaths(role.bequeaths);
  }
  return request;
}

}  // namespace

ControlPlane::ControlPlane(const Scenario& scenario, Scheduler* scheduler, Random* random,
                           const Network* network)
    : scenario_(scenario),
      scheduler_(*scheduler),
      random_(*random),
      network_(*network),
      registry_(std::in_place, services::Federation::New(std::string(32, 'k'), kSilenceTimeout),
                scheduler->now()),
      task_group_(std::in_place, *services::TaskGroup::New(Announcement(scenario)),
                  scheduler->now()),
      router_(services::Router::New(0)) {
  Watch({}, [this](const v1::View& view) {
    if (!IsUp(kTaskGroups)) return;
    task_group_->OnView(view, scheduler_.now());
    Reconcile();
  });
  Tick();
}

Duration ControlPlane::Delay() {
  return random_.UpTo(scenario_.weather.control_delay * (random_.Percent(3) ? 8 : 1));
}

void ControlPlane::Call(const Caller& caller, Service service,
                        const std::function<absl::Status()>& handle,
                        const std::function<void(const absl::Status&)>& reply, Instant deadline) {
  scheduler_.In(Delay(), [=, this] {
    absl::Status status = absl::UnavailableError("no answer");
    if (Reaches(caller.host, service)) {
      status = handle();
      if (service == kRegistry) PublishViews();
      if (service == kTaskGroups) Reconcile();
      if (random_.Percent(1)) status = absl::UnavailableError("the answer was lost");
    }
    if (!absl::IsUnavailable(status) || scheduler_.now() + kRetryPause >= deadline) {
      scheduler_.In(Delay(), [=] { caller.run([=] { reply(status); }); });
    } else {
      scheduler_.In(kRetryPause, [=, this] {
        caller.run([=, this] { Call(caller, service, handle, reply, deadline); });
      });
    }
  });
}

void ControlPlane::Watch(const Caller& caller, std::function<void(const v1::View&)> on_view) {
  watchers_.push_back({caller, std::move(on_view)});
  PublishViews();
}

void ControlPlane::SetPace(const v1::SetPaceRequest& request, const Scheduler::Task& then) {
  Call(
      {}, kTime, [this, request] { return timeline_.SetPace(request); },
      [then](const absl::Status&) { then(); });
}

void ControlPlane::PublishViews() {
  for (const v1::Loss& loss : registry_->view().losses())
    evictions_.emplace(loss.member(), scheduler_.now());
  std::shared_ptr<const v1::View> view;
  for (Watcher& watcher : watchers_) {
    if (watcher.sent == registry_->view().number() || !Reaches(watcher.caller.host, kRegistry))
      continue;
    if (view == nullptr) view = std::make_shared<v1::View>(registry_->view());
    watcher.sent = view->number();
    scheduler_.In(Delay(), [this, &watcher, view] {
      // A stream never goes back. Often it skips a view that has been overtaken.
      if (view->number() < watcher.sent && random_.Percent(30)) return;
      watcher.caller.run([&watcher, view] {
        if (view->number() < watcher.seen) return;
        watcher.seen = view->number();
        watcher.on_view(*view);
      });
    });
  }
}

void ControlPlane::Tick() {
  if (IsUp(kRegistry)) registry_->OnTime(scheduler_.now());
  PublishViews();
  if (IsUp(kTaskGroups)) Reconcile();
  scheduler_.In(kTick, [this] { Tick(); });
}

void ControlPlane::Reconcile() {
  task_group_->Advance(scheduler_.now());
  const services::TaskGroup::Orders orders = task_group_->PendingOrders();
  if (ordering_ ||
      (orders.evictions.empty() && orders.suspensions.empty() && !orders.start && !orders.close))
    return;
  ordering_ = true;
  const auto carry_out = [this, orders] {
    for (const auto& order : orders.evictions)
      registry_->Evict(order.name(), order.incarnation(), order.reason());
    for (const auto& order : orders.suspensions)
      registry_->SetSuspended(order.name(), order.suspended(), scheduler_.now());
    if (orders.start) registry_->Start(orders.start->beacon_sender());
    if (orders.close) registry_->Close(orders.close->error());
    return absl::OkStatus();
  };
  Call(
      {}, kRegistry, carry_out,
      [this](const absl::Status&) {
        ordering_ = false;
        if (IsUp(kTaskGroups)) Reconcile();
      },
      scheduler_.now() + kTick);
}

void ControlPlane::Restart(Service service, Duration downtime) {
  down_until_[service] = std::max(down_until_[service], scheduler_.now() + downtime);
  scheduler_.In(downtime, [this, service] {
    const Instant now = scheduler_.now();
    if (service == kRegistry) registry_.emplace(v1::StoredRegistry(registry_->stored()), now);
    if (service == kTaskGroups) task_group_.emplace(v1::StoredGroup(task_group_->stored()), now);
    if (service == kTime) timeline_ = services::Timeline(timeline_.stored());
    if (service == kData) router_ = services::Router(router_.stored());
    watchers_.front().sent = 0;
  });
}

}  // namespace lrd::sim
