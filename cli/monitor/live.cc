#include "cli/monitor/live.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "cli/listings.h"
#include "cli/monitor/name.h"
#include "net/crypto.h"
#include "net/status.h"
#include "proto/client.h"
#include "proto/groups.h"

namespace lrd::monitor {
namespace {

using cli::Json;
using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;

constexpr Duration kCallTimeout = 1s;
constexpr Duration kFindTimeout = 5s;
constexpr Duration kInterval = 500ms;
constexpr Duration kPatience = 30s;
constexpr size_t kMostFollowed = 4;

bool IsUnderWay(const v1::Group& group) { return !IsOver(group); }

}  // namespace

Live::Live(cli::Whereabouts where) : where_(std::move(where)) {}

Live::~Live() {
  poller_.request_stop();
  const std::lock_guard lock(mutex_);
  if (client_ != nullptr) client_->Shutdown();
}

absl::StatusOr<std::unique_ptr<Live>> Live::Start(const cli::Whereabouts& where,
                                                  const std::string& federation) {
  std::unique_ptr<Live> live(new Live(where));
  absl::Status connected = live->Connect();
  // A mistake in the flags will not mend itself.
  if (!connected.ok() && (!federation.empty() || absl::IsInvalidArgument(connected)))
    return connected;
  if (!federation.empty()) {
    LRD_ASSIGN_OR_RETURN(
        const v1::Group group,
        live->client_->Call(&rpc::TaskGroups::Find, rpc::Ref(federation), Now() + kFindTimeout));
    LRD_RETURN_IF_ERROR(live->Follow(group));
    live->chosen_ = group.federation();
    live->pinned_ = true;
  }
  live->poller_ = std::jthread(std::bind_front(&Live::Poll, live.get()));
  return live;
}

absl::Status Live::Connect() {
  LRD_ASSIGN_OR_RETURN(auto client, cli::Connect(where_));
  const std::lock_guard lock(mutex_);
  client_ = std::move(client);
  return absl::OkStatus();
}

void Live::Poll(const std::stop_token& stop) {
  std::condition_variable_any stopped;
  while (!stop.stop_requested()) {
    const absl::Status status = List();
    LeaveUnwanted();
    std::unique_lock lock(mutex_);
    trouble_ = status.message();
    stopped.wait_for(lock, stop, kInterval, [] { return false; });
  }
}

absl::Status Live::List() {
  if (client_ == nullptr) LRD_RETURN_IF_ERROR(Connect());
  LRD_ASSIGN_OR_RETURN(v1::Groups groups,
                       client_->Call(&rpc::TaskGroups::List, v1::Empty(), Now() + kCallTimeout));
  LRD_ASSIGN_OR_RETURN(v1::Nodes nodes, client_->Call(&rpc::TaskGroups::ListNodes, v1::Empty(),
                                                      Now() + kCallTimeout));
  const std::lock_guard lock(mutex_);
  groups_ = std::move(groups);
  nodes_ = std::move(nodes);
  if (!pinned_) Choose();
  return absl::OkStatus();
}

// It stays with a run until that has ended and another is under way.
void Live::Choose() {
  const v1::Group* best = nullptr;
  const auto merit = [&](const v1::Group& group) {
    return std::tuple(IsUnderWay(group), group.federation() == chosen_, group.placed());
  };
  for (const v1::Group& group : groups_.groups()) {
    if (best == nullptr || merit(group) >= merit(*best)) best = &group;
  }
  if (best != nullptr && (IsUnderWay(*best) || !followed_.contains(chosen_)))
    chosen_ = best->federation();
}

void Live::LeaveUnwanted() {
  std::vector<std::shared_ptr<LiveRun>> left;  // Leaving takes a moment, so not under the lock.
  const std::lock_guard lock(mutex_);
  const auto wanted = [&](const auto& entry) {
    return pinned_ && entry.first == chosen_ ? kNever : entry.second.wanted;
  };
  // One that has ended costs only memory, and its last state cannot be had again.
  std::erase_if(followed_, [&](const auto& entry) {
    const bool idle = Now() > After(wanted(entry), kPatience) && !entry.second.run->HasEnded();
    if (idle) left.push_back(entry.second.run);
    return idle;
  });
  while (followed_.size() > kMostFollowed)
    left.push_back(followed_.extract(std::ranges::min_element(followed_, {}, wanted)).mapped().run);
}

absl::Status Live::Follow(const v1::Group& group) {
  LRD_ASSIGN_OR_RETURN(auto client, cli::Connect({.services = client_->addresses()}));
  const Options joining{
      .name = absl::StrCat(kNamePrefix, absl::BytesToHexString(net::RandomBytes(3))),
      .interface = where_.interface};
  followed_[group.federation()] = {std::make_shared<LiveRun>(std::move(client), group, joining),
                                   Now()};
  return absl::OkStatus();
}

std::shared_ptr<LiveRun> Live::RunOf(const Focus& focus) {
  const std::lock_guard lock(mutex_);
  const std::string& id = focus.task.empty() ? chosen_ : focus.task;
  if (!followed_.contains(id)) {
    const auto group = std::ranges::find(groups_.groups(), id, &v1::Group::federation);
    if (group == groups_.groups().end() || !Follow(*group).ok()) return nullptr;
  }
  Followed& followed = followed_.at(id);
  followed.wanted = Now();
  return followed.run;
}

Json Live::Describe(const Focus& focus) {
  const std::shared_ptr<LiveRun> run = RunOf(focus);
  Json json = {{"mode", "live"},
               {"run", run == nullptr ? Json() : run->Describe()},
               {"tasks", Json::array()},
               {"nodes", Json::array()}};
  const std::lock_guard lock(mutex_);
  json["trouble"] = trouble_;
  for (const v1::Group& group : groups_.groups()) json["tasks"].push_back(cli::TaskToJson(group));
  for (const v1::Node& node : nodes_.nodes()) json["nodes"].push_back(cli::NodeToJson(node));
  return json;
}

void Live::Look(const Focus& focus, absl::FunctionRef<void(const Scene&)> look) {
  const std::shared_ptr<LiveRun> run = RunOf(focus);
  run == nullptr ? look(Scene()) : run->Look(look);
}

absl::Status Live::ChangePace(const Focus& focus, const PaceChange& change) {
  const std::shared_ptr<LiveRun> run = RunOf(focus);
  return run == nullptr ? absl::NotFoundError("there is no such run") : run->ChangePace(change);
}

}  // namespace lrd::monitor
