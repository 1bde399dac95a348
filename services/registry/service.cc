#include "services/registry/service.h"

#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "net/crypto.h"
#include "net/life_sign.h"
#include "net/status.h"
#include "proto/registry.grpc.pb.h"
#include "services/metrics.h"
#include "services/registry/federation.h"
#include "services/replies.h"
#include "services/table.h"

namespace lrd::services {
namespace {

using std::chrono_literals::operator""ms;

constexpr Duration kTick = 100ms;
// A launcher says more about a death than a closed port does, so it is given a head start.
constexpr Duration kProbeDelay = 20ms;
constexpr int kProbeTimeoutMs = 25;
constexpr int kMembersAtFullRate = 32;
constexpr size_t kClosedFederationsKept = 32;

using Base = v1::FederationRegistry::WithCallbackMethod_Watch<v1::FederationRegistry::Service>;
using Context = grpc::ServerContext;

net::LifeSign::Answer Probe(const v1::Member& member) {
  if (member.life_port() == 0) return net::LifeSign::Answer::kNone;
  return net::LifeSign::Probe(
      {member.data_address().ip(), static_cast<uint16_t>(member.life_port())}, kProbeTimeoutMs);
}

class RegistryService final : public Base, public Hosted {
 public:
  explicit RegistryService(Store store) : table_(std::move(store), Now()) {
    for (const auto& [id, federation] : table_) {
      if (federation.view().closed()) closed_.push_back(id);
    }
  }

  grpc::Service* service() override { return this; }
  void Start(rpc::Client* /*others*/) override {
    timer_ = std::jthread([this](const std::stop_token& stop) { RunTimer(stop); });
  }

  void EndWatches() override {
    const std::lock_guard lock(mutex_);
    watchers_.EndAll();
  }

  void Collect(Metrics& metrics) override {
    const std::lock_guard lock(mutex_);
    for (const auto& [id, federation] : table_) {
      const v1::View& view = federation.view();
      if (view.closed()) continue;
      metrics.Add("members", "Members of the federation", view.members_size(),
                  {{"federation", id}});
      metrics.Add("losses_total", "Members that it has lost", view.losses_size(),
                  {{"federation", id}});
    }
  }

  grpc::Status Create(Context*, const v1::CreateRequest* request, v1::Empty*) override {
    if (request->silence_timeout_ns() <= 0) {
      return Reply(absl::InvalidArgumentError("the silence timeout must be positive"));
    }
    const std::lock_guard lock(mutex_);
    table_.FindOrAdd(request->federation(),
                     Federation::New(net::RandomBytes(32), Duration(request->silence_timeout_ns())),
                     Now());
    table_.Save(request->federation());
    return grpc::Status::OK;
  }

  grpc::Status Start(Context*, const v1::StartRequest* request, v1::Empty*) override {
    return Apply(*request, [&](Federation& f) { f.Start(request->beacon_sender()); });
  }

  grpc::Status Close(Context*, const v1::CloseRequest* request, v1::Empty*) override {
    const grpc::Status status = Apply(*request, [&](Federation& f) {
      if (!f.view().closed()) closed_.push_back(request->federation());
      f.Close(request->error());
    });
    const std::lock_guard lock(mutex_);
    for (; closed_.size() > kClosedFederationsKept; closed_.pop_front()) {
      table_.Erase(closed_.front());
      published_.erase(closed_.front());
      watchers_.EndAll(closed_.front(), absl::NotFoundError("the run ended long ago"));
    }
    return status;
  }

  grpc::Status SetSuspended(Context*, const v1::SetSuspendedRequest* request, v1::Empty*) override {
    return Apply(*request, [&](Federation& f) {
      f.SetSuspended(request->name(), request->suspended(), Now());
    });
  }

  grpc::Status Evict(Context*, const v1::EvictRequest* request, v1::Empty*) override {
    return Apply(*request, [&](Federation& f) {
      f.Evict(request->name(), request->incarnation(), request->reason());
    });
  }

  grpc::Status Join(Context*, const v1::JoinRequest* request, v1::JoinResponse* response) override {
    v1::JoinRequest join = *request;
    if (Probe(join.member()) != net::LifeSign::Answer::kAlive)
      join.mutable_member()->clear_life_port();
    return Apply(join, [&](Federation& f) { return Reply(f.Join(join, Now()), response); });
  }

  grpc::Status Leave(Context*, const v1::LeaveRequest* request, v1::Empty*) override {
    return Apply(*request, [&](Federation& f) { f.Leave(*request); });
  }

  grpc::Status Heartbeat(Context*, const v1::HeartbeatRequest* request, v1::Empty*) override {
    return Apply(*request, [&](Federation& f) { return Reply(f.Heartbeat(*request, Now())); });
  }

  grpc::Status Reach(Context*, const v1::ReachRequest* request, v1::Empty*) override {
    return Apply(*request, [&](Federation& f) { return Reply(f.Reach(*request)); });
  }

  grpc::Status RequestSave(Context*, const v1::SaveRequest* request,
                           v1::SaveRequest* response) override {
    return Apply(*request, [&](Federation& f) {
      *response = f.RequestSave(*request);
      return grpc::Status::OK;
    });
  }

  Watchers<v1::View>::Reactor* Watch(grpc::CallbackServerContext*,
                                     const v1::MemberRef* request) override {
    const std::lock_guard lock(mutex_);
    const absl::StatusOr<Federation*> federation = table_.Find(request->federation());
    if (!federation.ok()) return watchers_.Refuse(federation.status());
    return watchers_.Add(request->federation(), (*federation)->view(), [this, ref = *request] {
      const std::lock_guard suspects_lock(suspects_mutex_);
      suspects_.push_back(ref);
      wake_.notify_one();
    });
  }

 private:
  struct Published {
    uint64_t number = 0;
    int losses = 0;
    Instant when;
  };

  // Runs `change` on the request's federation, and then stores and publishes any new view.
  template <typename Change>
  grpc::Status Apply(const auto& request, Change change) {
    const std::lock_guard lock(mutex_);
    const absl::StatusOr<Federation*> found = table_.Find(request.federation());
    if (!found.ok()) return Reply(found.status());
    Federation& federation = **found;
    const uint64_t before = federation.view().number();
    grpc::Status status;
    if constexpr (std::is_void_v<decltype(change(federation))>) {
      change(federation);
    } else {
      status = change(federation);
    }
    if (federation.view().number() != before) table_.Save(request.federation());
    Publish(request.federation(), federation.view());
    return status;
  }

  // A view costs the square of its members to send round, so in a large federation a run of joins
  // or leaves shares one. The timer sends what is left over.
  void Publish(const std::string& id, const v1::View& view) {
    Published& last = published_[id];
    const bool urgent = view.members_size() <= kMembersAtFullRate ||
                        view.losses_size() != last.losses || view.closed();
    if (view.number() == last.number || (!urgent && Now() < last.when + view.members_size() * 2ms))
      return;
    last = {view.number(), view.losses_size(), Now()};
    watchers_.Publish(id, view);
  }

  void RunTimer(const std::stop_token& stop) {
    for (int tick = 0; !stop.stop_requested(); ++tick) {
      std::unique_lock lock(suspects_mutex_);
      if (wake_.wait_for(lock, stop, kTick, [&] { return !suspects_.empty(); })) {
        wake_.wait_for(lock, stop, kProbeDelay, [] { return false; });
      }
      std::vector<v1::MemberRef> suspects = std::exchange(suspects_, {});
      lock.unlock();
      for (v1::MemberRef ref : OpenFederations()) {
        Apply(ref, [&](Federation& federation) {
          federation.OnTime(Now());
          if (tick % 10 != 0) return;  // A host that is away costs a timeout each time.
          for (const v1::Member& member : federation.Unheard(Now())) {
            ref.set_member(member.id());
            suspects.push_back(ref);
          }
        });
      }
      for (const v1::MemberRef& suspect : suspects) {
        if (!stop.stop_requested()) EvictIfDead(suspect);
      }
    }
  }

  std::vector<v1::MemberRef> OpenFederations() {
    const std::lock_guard lock(mutex_);
    std::vector<v1::MemberRef> open;
    for (const auto& [id, federation] : table_) {
      if (!federation.view().closed()) open.emplace_back().set_federation(id);
    }
    return open;
  }

  void EvictIfDead(const v1::MemberRef& ref) {
    v1::Member member;
    Apply(ref, [&](Federation& f) {
      if (const v1::Member* found = f.Find(ref.member())) member = *found;
    });
    if (Probe(member) != net::LifeSign::Answer::kDead) return;
    Apply(ref, [&](Federation& f) {
      f.Evict(member.name(), member.incarnation(), "its process ended without resigning");
    });
  }

  std::mutex mutex_;
  Table<Federation> table_;
  Watchers<v1::View> watchers_;
  std::map<std::string, Published> published_;
  std::deque<std::string> closed_;

  std::mutex suspects_mutex_;
  std::condition_variable_any wake_;
  std::vector<v1::MemberRef> suspects_;  // Whose watch has broken.
  std::jthread timer_;
};

}  // namespace

std::unique_ptr<Hosted> NewRegistryService(Store store) {
  return std::make_unique<RegistryService>(std::move(store));
}

}  // namespace lrd::services
