#include "services/task_group/service.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "absl/strings/str_cat.h"
#include "google/protobuf/util/message_differencer.h"
#include "model/text.h"
#include "net/status.h"
#include "proto/client.h"
#include "services/replies.h"
#include "services/table.h"
#include "services/task_group/task_group.h"

namespace lrd::services {
namespace {

using std::chrono_literals::operator""s;
using std::chrono_literals::operator""ms;

constexpr Duration kTick = 100ms;
constexpr Duration kCallTimeout = 2s;
constexpr uint64_t kEndedGroupsKept = 32;

using Base = v1::TaskGroupManager::WithCallbackMethod_Watch<v1::TaskGroupManager::Service>;
using Context = grpc::ServerContext;

class TaskGroupService final : public Base, public Hosted {
 public:
  explicit TaskGroupService(Store store) : table_(std::move(store), Now()) {
    for (const auto& [id, group] : table_) {
      last_ended_ = std::max(last_ended_, group.stored().ended_serial());
    }
  }

  grpc::Service* service() override { return this; }

  void Start(rpc::Client* others) override {
    const std::lock_guard lock(mutex_);
    others_ = others;
    for (const auto& [id, group] : table_) Follow(id);
    reconciler_ = std::jthread([this](const std::stop_token& stop) { Reconcile(stop); });
  }

  grpc::Status Announce(Context*, const v1::AnnounceRequest* request,
                        v1::Group* response) override {
    return Reply(Announce(*request), response);
  }

  Watchers<v1::Group>::Reactor* Watch(grpc::CallbackServerContext*,
                                      const v1::FederationRef* request) override {
    const std::lock_guard lock(mutex_);
    const absl::StatusOr<TaskGroup*> group = table_.Find(request->federation());
    if (!group.ok()) return watchers_.Refuse(group.status());
    return watchers_.Add(request->federation(), (*group)->group());
  }

  grpc::Status ReportProcess(Context*, const v1::ProcessReport* request, v1::Empty*) override {
    return Reply(
        Change(request->federation(), [&](TaskGroup& g) { g.OnProcess(*request, Now()); }));
  }

  grpc::Status Stop(Context*, const v1::StopRequest* request, v1::Empty*) override {
    const std::string reason = request->reason().empty() ? "it was stopped" : request->reason();
    return Reply(Change(request->federation(), [&](TaskGroup& g) { g.Fail(reason); }));
  }

  grpc::Status List(Context*, const v1::Empty*, v1::Groups* response) override {
    const std::lock_guard lock(mutex_);
    for (const auto& [id, group] : table_) *response->add_groups() = group.group();
    return grpc::Status::OK;
  }

  grpc::Status Apply(Context*, const v1::ApplyRequest* request, v1::Assignment* response) override {
    const absl::StatusOr<std::string> id = Resolve(request->federation());
    if (!id.ok()) return Reply(id.status());
    absl::StatusOr<v1::Assignment> result;
    const absl::Status found =
        Change(*id, [&](TaskGroup& g) { result = g.Apply(*request, Now()); });
    return found.ok() ? Reply(std::move(result), response) : Reply(found);
  }

  grpc::Status Finish(Context*, const v1::FinishRequest* request, v1::Empty*) override {
    return Reply(Change(request->federation(), [&](TaskGroup& g) { g.Finish(*request); }));
  }

 private:
  struct Follower {
    std::atomic<bool> done = false;
    std::jthread thread;
  };

  absl::StatusOr<v1::Group> Announce(const v1::AnnounceRequest& request) {
    if (others_ == nullptr) return absl::UnavailableError("the service is starting");
    LRD_ASSIGN_OR_RETURN(TaskGroup::Stored stored, TaskGroup::New(request));
    const std::string& id = request.federation();
    v1::CreateRequest create;
    create.set_federation(id);
    create.set_silence_timeout_ns(stored.group().settings().silence_timeout_ns());
    LRD_RETURN_IF_ERROR(
        others_.load()->Call(&rpc::Registry::Create, create, Now() + kCallTimeout).status());
    const std::lock_guard lock(mutex_);
    if (!table_.Find(id).ok()) Follow(id);
    const TaskGroup& group = table_.FindOrAdd(id, std::move(stored), Now());
    table_.Save(id);
    return group.group();
  }

  // The id of the one group under way that `wanted` could mean.
  absl::StatusOr<std::string> Resolve(const std::string& wanted) {
    const std::lock_guard lock(mutex_);
    if (table_.Find(wanted).ok()) return wanted;
    std::vector<std::string> running;
    std::vector<std::string> matches;
    for (const auto& [id, group] : table_) {
      if (group.ended()) continue;
      running.push_back(id);
      if (wanted.empty() || wanted == group.group().name()) matches.push_back(id);
    }
    if (matches.size() == 1) return matches[0];
    if (running.empty())
      return absl::NotFoundError("no federation is running; start one with `lrd run`");
    return absl::NotFoundError(absl::StrCat(
        "set LRD_FEDERATION to one of the running federations: ", model::ListNames(running)));
  }

  // Runs `change` on a group, and then stores and publishes whatever came of it.
  absl::Status Change(const std::string& id, absl::FunctionRef<void(TaskGroup&)> change) {
    const std::lock_guard lock(mutex_);
    LRD_ASSIGN_OR_RETURN(TaskGroup* const group, table_.Find(id));
    change(*group);
    group->Advance(Now());
    Commit(id, *group);
    changed_ = true;
    wake_.notify_one();
    return absl::OkStatus();
  }

  void Commit(const std::string& id, TaskGroup& group) {
    if (group.ended() && group.stored().ended_serial() == 0) group.set_ended_serial(++last_ended_);
    table_.Save(id);
    watchers_.Publish(id, group.group());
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
            return Change(id, [&](TaskGroup& g) { g.OnView(view, Now()); }).ok() && !view.closed();
          });
      if (absl::IsNotFound(status)) {
        Change(id, [](TaskGroup& g) { g.Fail("the registry has lost its state"); }).IgnoreError();
      }
      follower.done = true;
    });
  }

  void Reconcile(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::vector<TaskGroup::Orders> orders;
      std::vector<std::string> expired;
      {
        std::unique_lock lock(mutex_);
        wake_.wait_for(lock, stop, kTick, [&] { return std::exchange(changed_, false); });
        for (auto& [id, group] : table_) {
          if (!group.ended()) {
            const v1::Group before = group.group();
            group.Advance(Now());
            if (!google::protobuf::util::MessageDifferencer::Equals(before, group.group())) {
              Commit(id, group);
            }
          } else if (group.stored().ended_serial() + kEndedGroupsKept <= last_ended_) {
            expired.push_back(id);
          }
          orders.push_back(group.PendingOrders());
        }
      }
      for (const TaskGroup::Orders& order : orders) CarryOut(order);
      for (const std::string& id : expired) Forget(id);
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
    table_.Erase(id);
    watchers_.EndAll(id, absl::NotFoundError("the run ended long ago"));
  }

  std::atomic<rpc::Client*> others_ = nullptr;
  std::mutex mutex_;
  Table<TaskGroup> table_;
  Watchers<v1::Group> watchers_;
  uint64_t last_ended_ = 0;
  bool changed_ = false;
  std::condition_variable_any wake_;
  std::list<Follower> followers_;
  std::jthread reconciler_;
};

}  // namespace

std::unique_ptr<Hosted> NewTaskGroupService(Store store) {
  return std::make_unique<TaskGroupService>(std::move(store));
}

}  // namespace lrd::services
