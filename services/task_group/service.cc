#include "services/task_group/service.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "net/status.h"
#include "proto/client.h"
#include "services/replies.h"
#include "services/task_group/manager.h"

namespace lrd::services {
namespace {

using std::chrono_literals::operator""s;
using std::chrono_literals::operator""ms;

constexpr Duration kTick = 100ms;
constexpr Duration kCallTimeout = 2s;

using Generated = v1::TaskGroupManager;
using Base = Generated::WithCallbackMethod_Watch<
    Generated::WithCallbackMethod_WatchWork<Generated::Service>>;
using Context = grpc::ServerContext;

class TaskGroupService final : public Base, public Hosted {
 public:
  TaskGroupService(Store groups, Store files, TaskGroupOptions options)
      : options_(std::move(options)),
        manager_(std::move(groups), std::move(files), options_.ports,
                 {.on_group = [this](const v1::Group& g) { watchers_.Publish(g.federation(), g); },
                  .on_work = std::bind_front(&Watchers<v1::Work>::Publish, &node_watchers_)},
                 Now()) {}

  grpc::Service* service() override { return this; }

  void Start(rpc::Client* others) override {
    const std::lock_guard lock(mutex_);
    others_ = others;
    const v1::Groups groups = manager_.List(Now());
    for (const v1::Group& group : groups.groups()) Follow(group.federation());
    reconciler_ = std::jthread([this](const std::stop_token& stop) { Reconcile(stop); });
  }

  void EndWatches() override {
    const std::lock_guard lock(mutex_);
    watchers_.EndAll();
    node_watchers_.EndAll();
  }

  void Collect(Metrics& metrics) override {
    const std::lock_guard lock(mutex_);
    manager_.Collect(metrics);
  }

  grpc::Status PutChunk(Context*, const v1::Chunk* request, v1::Empty*) override {
    const std::lock_guard lock(mutex_);
    return Reply(manager_.chunks().Put(*request, Now()));
  }

  grpc::Status GetChunk(Context*, const v1::Chunk* request, v1::Chunk* response) override {
    const std::lock_guard lock(mutex_);
    return Reply(manager_.chunks().Get(request->hash()), response);
  }

  grpc::Status Announce(Context*, const v1::AnnounceRequest* request,
                        v1::Group* response) override {
    return Reply(Announce(*request), response);
  }

  Watchers<v1::Group>::Reactor* Watch(grpc::CallbackServerContext*,
                                      const v1::WatchGroupRequest* request) override {
    const std::lock_guard lock(mutex_);
    const std::string& id = request->federation();
    const absl::StatusOr<TaskGroup*> group = manager_.Get(id);
    if (!group.ok()) return watchers_.Refuse(group.status());
    if (!request->owner()) return watchers_.Add(id, (*group)->group());
    (*group)->CountOwner(+1, Now());
    return watchers_.Add(id, (*group)->group(), Later([this, id] {
                           if (const auto owned = manager_.Get(id); owned.ok())
                             (*owned)->CountOwner(-1, Now());
                         }));
  }

  Watchers<v1::Work>::Reactor* WatchWork(grpc::CallbackServerContext*,
                                         const v1::NodeRef* request) override {
    const std::lock_guard lock(mutex_);
    const std::string& id = request->id();
    manager_.nodes().CountWatch(id, +1, Now());
    // After a restart, an empty first answer would have the node end its federates.
    manager_.Schedule(Now());
    return node_watchers_.Add(id, manager_.nodes().WorkOf(id), Later([this, id] {
                                manager_.nodes().CountWatch(id, -1, Now());
                                node_watchers_.Prune(id);
                              }));
  }

  grpc::Status Offer(Context*, const v1::Node* request, v1::OfferResponse* response) override {
    const std::lock_guard lock(mutex_);
    const absl::StatusOr<bool> news = manager_.nodes().Offer(*request, Now());
    if (news.value_or(false)) Wake();
    response->set_temporary(options_.temporary);
    return Reply(news.status());
  }

  grpc::Status ListNodes(Context*, const v1::Empty*, v1::Nodes* response) override {
    const std::lock_guard lock(mutex_);
    *response = manager_.nodes().List();
    response->set_temporary(options_.temporary);
    return grpc::Status::OK;
  }

  grpc::Status ReportOutput(Context*, const v1::OutputReport* request, v1::Empty*) override {
    const std::lock_guard lock(mutex_);
    const absl::StatusOr<OutputLog*> log = manager_.OutputOf(request->federation());
    if (log.ok()) (*log)->Add(*request);
    return Reply(log.status());
  }

  grpc::Status ReadOutput(Context*, const v1::OutputRequest* request,
                          v1::Output* response) override {
    const std::lock_guard lock(mutex_);
    const absl::StatusOr<OutputLog*> log = manager_.OutputOf(request->federation());
    if (log.ok()) *response = (*log)->Read(*request);
    return Reply(log.status());
  }

  grpc::Status Find(Context*, const v1::FederationRef* request, v1::Group* response) override {
    const std::lock_guard lock(mutex_);
    return Reply(manager_.Find(request->federation(), /*or_ended=*/true), response);
  }

  grpc::Status ReportProcess(Context*, const v1::ProcessReport* request, v1::Empty*) override {
    return Reply(
        Change(request->federation(), [&](TaskGroup& g) { g.OnProcess(*request, Now()); }));
  }

  grpc::Status Stop(Context*, const v1::StopRequest* request, v1::Empty*) override {
    const std::string reason = request->reason().empty() ? "it was stopped" : request->reason();
    return Reply(Change(request->federation(), [&](TaskGroup& g) {
      request->failed() ? g.Fail(reason) : g.Stop(reason);
    }));
  }

  grpc::Status List(Context*, const v1::Empty*, v1::Groups* response) override {
    const std::lock_guard lock(mutex_);
    *response = manager_.List(Now());
    return grpc::Status::OK;
  }

  grpc::Status Apply(Context*, const v1::ApplyRequest* request, v1::Assignment* response) override {
    std::unique_lock lock(mutex_);
    const absl::StatusOr<v1::Group> group =
        manager_.Find(request->federation(), /*or_ended=*/false);
    lock.unlock();
    if (!group.ok()) return Reply(group.status());
    absl::StatusOr<v1::Assignment> result;
    const absl::Status found =
        Change(group->federation(), [&](TaskGroup& g) { result = g.Apply(*request, Now()); });
    return found.ok() ? Reply(std::move(result), response) : Reply(found);
  }

  grpc::Status Finish(Context*, const v1::FinishRequest* request, v1::Empty*) override {
    return Reply(Change(request->federation(), [&](TaskGroup& g) { g.Finish(*request); }));
  }

  grpc::Status ReportSave(Context*, const v1::SaveReport* request, v1::Empty*) override {
    return Reply(Change(request->federation(), [&](TaskGroup& g) { g.OnSave(*request); }));
  }

 private:
  struct Follower {
    std::atomic<bool> done = false;
    std::jthread thread;
  };

  absl::StatusOr<v1::Group> Announce(const v1::AnnounceRequest& request) {
    if (others_ == nullptr) return absl::UnavailableError("the service is starting");
    std::unique_lock lock(mutex_);
    LRD_ASSIGN_OR_RETURN(TaskGroup::Stored stored, manager_.Prepare(request, Now()));
    lock.unlock();
    const std::string& id = request.federation();
    v1::CreateRequest create;
    create.set_federation(id);
    create.set_silence_timeout_ns(stored.group().settings().silence_timeout_ns());
    LRD_RETURN_IF_ERROR(
        others_.load()->Call(&rpc::Registry::Create, create, Now() + kCallTimeout).status());
    lock.lock();
    if (manager_.Add(std::move(stored), Now())) Follow(id);
    manager_.Schedule(Now());
    return manager_.Find(id, /*or_ended=*/true);
  }

  absl::Status Change(const std::string& id, absl::FunctionRef<void(TaskGroup&)> change) {
    const std::lock_guard lock(mutex_);
    Wake();
    return manager_.Change(id, change, Now());
  }

  void Wake() {
    const std::lock_guard lock(wake_mutex_);
    woken_ = true;
    wake_.notify_one();
  }

  // A function that has the reconciler run `action`, and so may be called with any lock held.
  std::function<void()> Later(std::function<void()> action) {
    return [this, action = std::move(action)] {
      const std::lock_guard lock(wake_mutex_);
      actions_.push_back(action);
      wake_.notify_one();
    };
  }

  // Passes the registry's views to a group, until its federation is closed.
  void Follow(const std::string& id) {
    std::erase_if(followers_, [](const Follower& follower) { return follower.done.load(); });
    Follower& follower = followers_.emplace_back();
    follower.thread = std::jthread([this, id, &follower] {
      v1::MemberRef ref;
      ref.set_federation(id);
      const absl::Status status =
          others_.load()->Watch(&rpc::Registry::Watch, ref, [&](const v1::View& view) {
            const std::lock_guard lock(mutex_);
            Wake();
            return manager_.OnView(id, view, Now()).ok() && !view.closed();
          });
      if (absl::IsNotFound(status)) {
        Change(id, [](TaskGroup& g) { g.Fail("the registry has lost its state"); }).IgnoreError();
      }
      follower.done = true;
    });
  }

  void Reconcile(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::unique_lock waiting(wake_mutex_);
      wake_.wait_for(waiting, stop, kTick,
                     [&] { return std::exchange(woken_, false) || !actions_.empty(); });
      const std::vector<std::function<void()>> actions = std::exchange(actions_, {});
      waiting.unlock();
      std::unique_lock lock(mutex_);
      for (const auto& action : actions) action();
      if (!options_.is_open()) continue;
      const Manager::Round round = manager_.Tick(Now());
      lock.unlock();
      for (const TaskGroup::Orders& order : round.orders) CarryOut(order);
      for (const std::string& id : round.expired) Forget(id);
    }
  }

  // An order that does not get through is still pending in the next round.
  bool Tell(auto method, const auto& request) {
    return others_.load()->Call(method, request, Now() + kCallTimeout).ok();
  }

  void CarryOut(const TaskGroup::Orders& orders) {
    for (const auto& eviction : orders.evictions) Tell(&rpc::Registry::Evict, eviction);
    for (const auto& suspension : orders.suspensions)
      Tell(&rpc::Registry::SetSuspended, suspension);
    if (orders.start) Tell(&rpc::Registry::Start, *orders.start);
    if (orders.close) Tell(&rpc::Registry::Close, *orders.close);
  }

  void Forget(const std::string& id) {
    Tell(&rpc::Time::Forget, rpc::Ref(id));
    Tell(&rpc::Data::Forget, rpc::Ref(id));
    const std::lock_guard lock(mutex_);
    manager_.Erase(id);
    watchers_.EndAll(id, absl::NotFoundError("the run ended long ago"));
  }

  std::atomic<rpc::Client*> others_ = nullptr;
  const TaskGroupOptions options_;
  std::mutex mutex_;
  Watchers<v1::Group> watchers_;
  Watchers<v1::Work> node_watchers_;
  Manager manager_;

  std::mutex wake_mutex_;
  std::condition_variable_any wake_;
  bool woken_ = false;
  std::vector<std::function<void()>> actions_;

  std::list<Follower> followers_;
  std::jthread reconciler_;
};

}  // namespace

std::unique_ptr<Hosted> NewTaskGroupService(Store groups, Store files, TaskGroupOptions options) {
  return std::make_unique<TaskGroupService>(std::move(groups), std::move(files),
                                            std::move(options));
}

}  // namespace lrd::services
