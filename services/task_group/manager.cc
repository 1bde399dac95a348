#include "services/task_group/manager.h"

#include <algorithm>
#include <chrono>

#include "absl/strings/str_cat.h"
#include "model/text.h"
#include "net/status.h"

namespace lrd::services {
namespace {

using std::chrono_literals::operator""s;

// Detached ones count apart, so that an experiment does not push out results that nobody has read.
constexpr int kEndedGroupsKept = 32;
constexpr int kDetachedGroupsKept = 256;
// Time for its followers to read the last of a group.
constexpr Duration kLinger = 5s;
// How much of a run's elapsed time a restart of this service may forget.
constexpr Duration kStampInterval = 10s;
constexpr size_t kEndedOutputBytes = 1 << 20;

// Whatever a view or the passing of time does to a group changes one of these.
std::vector<int> StatesOf(const v1::Group& group) {
  std::vector<int> states = {group.phase()};
  for (const v1::Seat& seat : group.seats())
    states.insert(states.end(), {seat.state(), static_cast<int>(seat.incarnation())});
  return states;
}

}  // namespace

Manager::Manager(Store groups, Store files, net::PortRange ports, Listener listener, Instant now)
    : table_(std::move(groups), now),
      chunks_(std::move(files), now),
      nodes_(now),
      ports_(ports),
      listener_(std::move(listener)) {
  for (const auto& [id, group] : table_) {
    last_serial_ = std::max({last_serial_, group.stored().serial(), group.stored().ended_serial()});
    if (!HasNodes(group.group())) continue;
    v1::OutputReport notice;
    notice.set_serial(1);
    notice.add_lines()->set_text(
        "the services have been restarted, and do not have the output from before that");
    outputs_[id].Add(notice);
  }
}

absl::StatusOr<TaskGroup::Stored> Manager::Prepare(const v1::AnnounceRequest& request,
                                                   Instant now) {
  LRD_ASSIGN_OR_RETURN(TaskGroup::Stored stored, TaskGroup::New(request));
  if (std::ranges::count_if(table_, [](const auto& entry) { return !entry.second.ended(); }) >=
      kMaxGroupsUnderWay) {
    return absl::ResourceExhaustedError(
        absl::StrCat("at most ", kMaxGroupsUnderWay, " tasks may be running or queued"));
  }
  LRD_RETURN_IF_ERROR(chunks_.Keep(TaskGroup(stored, now).Files(), now));
  v1::Settings& settings = *stored.mutable_group()->mutable_settings();
  settings.set_first_port(ports_.first);
  settings.set_last_port(ports_.last);
  return stored;
}

bool Manager::Add(TaskGroup::Stored stored, Instant now) {
  const std::string id = stored.group().federation();
  if (table_.Find(id).ok()) return false;
  stored.set_serial(++last_serial_);
  Commit(table_.FindOrAdd(id, std::move(stored), now), now);
  return true;
}

absl::Status Manager::Change(const std::string& id, absl::FunctionRef<void(TaskGroup&)> change,
                             Instant now) {
  LRD_ASSIGN_OR_RETURN(TaskGroup* const group, table_.Find(id));
  const v1::Checkpoint before = group->group().checkpoint();
  change(*group);
  group->Advance(now);
  if (group->group().checkpoint().round() != before.round()) {
    chunks_.Release(before.parts(), now);
    chunks_.Keep(group->Files(), now).IgnoreError();
  }
  Commit(*group, now);
  return absl::OkStatus();
}

absl::Status Manager::OnView(const std::string& id, const v1::View& view, Instant now) {
  LRD_ASSIGN_OR_RETURN(TaskGroup* const group, table_.Find(id));
  const std::vector<int> before = StatesOf(group->group());
  group->OnView(view, now);
  if (StatesOf(group->group()) == before) return absl::OkStatus();
  return Change(id, [](TaskGroup&) {}, now);
}

void Manager::Commit(TaskGroup& group, Instant now) {
  const std::string& id = group.group().federation();
  group.Stamp(now);
  if (group.ended() && group.stored().ended_serial() == 0) {
    group.set_ended_serial(++last_serial_);
    ended_at_[id] = now;
  }
  table_.Save(id);
  listener_.on_group(group.group());
}

void Manager::Schedule(Instant now) {
  std::vector<TaskGroup*> groups;
  for (auto& [id, group] : table_) groups.push_back(&group);
  for (TaskGroup* group : nodes_.Schedule(std::move(groups), now)) Commit(*group, now);
  for (const std::string& node : nodes_.TakeNews()) listener_.on_work(node, nodes_.WorkOf(node));
}

Manager::Round Manager::Tick(Instant now) {
  Round round;
  const bool stamp = now >= next_stamp_;
  if (stamp) next_stamp_ = now + kStampInterval;
  for (auto& [id, group] : table_) {
    if (!group.ended()) {
      const std::vector<int> before = StatesOf(group.group());
      group.Advance(now);
      if ((stamp && group.group().placed()) || StatesOf(group.group()) != before)
        Commit(group, now);
    }
    round.orders.push_back(group.PendingOrders());
  }
  Schedule(now);
  if (now >= next_sweep_) round.expired = Expire(now);
  return round;
}

std::vector<std::string> Manager::Expire(Instant now) {
  next_sweep_ = now + 1s;
  std::map<uint64_t, const v1::Group*, std::greater<>> ended;
  for (const auto& [id, group] : table_) {
    if (group.ended()) {
      ended[group.stored().ended_serial()] = &group.group();
    } else {
      chunks_.Keep(group.Files(), now).IgnoreError();
    }
  }
  chunks_.DropUnused(now);
  std::vector<std::string> expired;
  int attached = 0;
  int detached = 0;
  for (const auto& [serial, group] : ended) {
    const std::string& id = group->federation();
    const bool kept = group->settings().detached() ? ++detached <= kDetachedGroupsKept
                                                   : ++attached <= kEndedGroupsKept;
    if (now < ended_at_[id] + kLinger) continue;
    if (outputs_.contains(id)) outputs_[id].Trim(kEndedOutputBytes);
    if (!kept) expired.push_back(id);
  }
  return expired;
}

void Manager::Erase(const std::string& id) {
  table_.Erase(id);
  outputs_.erase(id);
  ended_at_.erase(id);
}

absl::StatusOr<v1::Group> Manager::Find(const std::string& wanted, bool or_ended) {
  if (const auto group = table_.Find(wanted); group.ok()) return (*group)->group();
  std::vector<std::string> running;
  std::vector<const TaskGroup*> matches;
  const TaskGroup* last = nullptr;
  for (const auto& [id, group] : table_) {
    if (!group.ended()) running.push_back(id);
    if (!wanted.empty() && wanted != group.group().name()) continue;
    if (!group.ended()) {
      matches.push_back(&group);
    } else if (last == nullptr || group.stored().ended_serial() > last->stored().ended_serial()) {
      last = &group;
    }
  }
  if (matches.size() == 1) return matches[0]->group();
  if (matches.empty() && or_ended && last != nullptr) return last->group();
  if (running.empty()) {
    return absl::NotFoundError(absl::StrCat("no federation ",
                                            wanted.empty() ? "" : "'" + wanted + "' ",
                                            "is running; start one with `lrd run`"));
  }
  return absl::NotFoundError(
      absl::StrCat(matches.empty() ? "no federation '" + wanted + "' is running; " : "",
                   "name one of the running federations", or_ended ? "" : " in LRD_FEDERATION",
                   ": ", model::ListNames(running)));
}

v1::Groups Manager::List(Instant now) {
  std::map<uint64_t, const TaskGroup*> in_order;
  for (const auto& [id, group] : table_) in_order[group.stored().serial()] = &group;
  v1::Groups list;
  for (const auto& [serial, group] : in_order) {
    v1::Group& brief = *list.add_groups() = group->group();
    brief.set_elapsed_ns(group->Elapsed(now).count());
    brief.clear_files();
    brief.clear_checkpoint();
    for (v1::Seat& seat : *brief.mutable_seats()) {
      seat.mutable_role()->clear_parameters();
      if (group->ended()) seat.clear_outcome();
    }
  }
  return list;
}

absl::StatusOr<OutputLog*> Manager::OutputOf(const std::string& id) {
  LRD_RETURN_IF_ERROR(table_.Find(id).status());
  return &outputs_[id];
}

void Manager::Collect(Metrics& metrics) {
  int queued = 0;
  int running = 0;
  for (const auto& [id, group] : table_) {
    if (!group.ended()) ++(group.group().placed() ? running : queued);
  }
  metrics.Add("tasks", "Task groups under way", queued, {{"state", "queued"}});
  metrics.Add("tasks", "Task groups under way", running, {{"state", "running"}});
  const v1::Nodes nodes = nodes_.List();
  double slots = 0;
  double used = 0;
  for (const v1::Node& node : nodes.nodes()) {
    slots += node.slots();
    used += node.slots_used();
  }
  metrics.Add("nodes", "Nodes that are waiting for work, or doing it", nodes.nodes_size());
  metrics.Add("slots", "Their slots", slots);
  metrics.Add("slots_used", "Of those, the ones in use", used);
}

}  // namespace lrd::services
