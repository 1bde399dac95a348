#include "services/task_group/node_pool.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "google/protobuf/util/message_differencer.h"
#include "services/task_group/placement.h"

namespace lrd::services {
namespace {

using google::protobuf::util::MessageDifferencer;

// Time for the nodes to find services that have just started, or the first would get everything.
constexpr Duration kSettling = std::chrono::seconds(1);

// Whether a node should be running it.
bool IsAtWork(const v1::Seat& seat) {
  return !seat.node().empty() && !seat.exited() && seat.state() != v1::Seat::STATE_LOST;
}

}  // namespace

absl::StatusOr<bool> NodePool::Offer(const v1::Node& node, Instant now) {
  if (node.id().empty()) return absl::InvalidArgumentError("a node needs an id");
  if (!entries_.contains(node.id()) && entries_.size() >= kMaxNodes) {
    return absl::ResourceExhaustedError(
        absl::StrCat("a cluster may have at most ", kMaxNodes, " nodes"));
  }
  Entry& entry = entries_[node.id()];
  entry.heard = now;
  v1::Node offer = node;
  offer.set_slots_used(entry.node.slots_used());
  return !MessageDifferencer::Equals(std::exchange(entry.node, offer), offer);
}

void NodePool::CountWatch(const std::string& id, int change, Instant now) {
  Entry& entry = entries_.try_emplace(id, Entry{.heard = now}).first->second;
  entry.watches += change;
}

std::vector<TaskGroup*> NodePool::Schedule(std::vector<TaskGroup*> groups, Instant now) {
  // If this process was held up, the silence was its own.
  if (now - std::exchange(last_round_, now) > kSilence / 2) began_ = now;
  const auto has_gone = [&](const std::string& id) {
    const auto entry = entries_.find(id);
    return now - (entry == entries_.end() ? began_ : std::max(began_, entry->second.heard)) >
           kSilence;
  };
  std::vector<const v1::Node*> nodes;
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    const auto& [id, known] = *entry;
    if (has_gone(id)) entry->second.node.Clear();
    if (known.watches > 0 && !known.node.id().empty()) nodes.push_back(&known.node);
    entry = known.watches == 0 && has_gone(id) ? entries_.erase(entry) : std::next(entry);
  }
  std::erase_if(groups, std::mem_fn(&TaskGroup::ended));
  // A restart comes before the queue.
  std::ranges::sort(groups, {}, [](const TaskGroup* g) {
    return std::pair(!g->group().placed(), g->stored().serial());
  });
  std::vector<TaskGroup*> changed;
  for (TaskGroup* group : groups) {
    if (group->ForgetNodes(has_gone, now)) changed.push_back(group);
  }
  CountSlots(groups);

  std::vector<const v1::Node*> unreserved = nodes;
  for (TaskGroup* group : groups) {
    const std::vector<const v1::Seat*> seats = group->Unplaced();
    if (seats.empty() || now < began_ + kSettling) continue;
    auto placements = Place(group->group(), seats, nodes);
    if (placements.ok() && unreserved.size() != nodes.size()) {
      placements = Place(group->group(), seats, unreserved);
      if (!placements.ok())
        placements = absl::ResourceExhaustedError("an earlier task is waiting for the same nodes");
    }
    if (placements.ok()) {
      for (const Placement& placement : *placements) {
        v1::Node& node = entries_.at(placement.node->id()).node;
        node.set_slots_used(node.slots_used() + 1);
      }
    } else if (absl::IsResourceExhausted(placements.status())) {
      // Or a stream of small tasks would keep a large one waiting for ever.
      std::erase_if(unreserved, [&](const v1::Node* node) {
        return std::ranges::any_of(
            seats, [&](const v1::Seat* s) { return ModelFor(s->role(), *node) != nullptr; });
      });
    }
    if (group->OnPlacement(placements, now)) changed.push_back(group);
  }
  HandOut(groups);
  return changed;
}

void NodePool::CountSlots(const std::vector<TaskGroup*>& groups) {
  for (auto& [id, entry] : entries_) entry.node.set_slots_used(0);
  for (const TaskGroup* group : groups) {
    for (const v1::Seat& seat : group->group().seats()) {
      const auto entry = IsAtWork(seat) ? entries_.find(seat.node()) : entries_.end();
      if (entry != entries_.end())
        entry->second.node.set_slots_used(entry->second.node.slots_used() + 1);
    }
  }
}

void NodePool::HandOut(const std::vector<TaskGroup*>& groups) {
  std::map<std::string, v1::Work> all;
  for (const TaskGroup* task : groups) {
    const v1::Group& group = task->group();
    for (const v1::Seat& seat : group.seats()) {
      if (!IsAtWork(seat) || task->ended()) continue;
      auto& shares = *all[seat.node()].mutable_shares();
      if (shares.empty() || shares.rbegin()->federation() != group.federation()) {
        shares.Add()->set_federation(group.federation());
      }
      if (seat.state() == v1::Seat::STATE_VACANT && shares.rbegin()->files().empty())
        *shares.rbegin()->mutable_files() = group.files();
      v1::Job& job = *shares.rbegin()->add_jobs();
      job.set_name(seat.role().name());
      job.set_incarnation(seat.incarnation());
      job.set_model(seat.role().model());
      job.set_version(seat.role().version());
      *job.mutable_parameters() = seat.role().parameters();
    }
  }
  for (auto& [id, entry] : entries_) {
    if (MessageDifferencer::Equals(entry.work, all[id])) continue;
    entry.work = std::move(all[id]);
    news_.push_back(id);
  }
}

const v1::Work& NodePool::WorkOf(const std::string& id) const { return entries_.at(id).work; }

v1::Nodes NodePool::List() const {
  v1::Nodes list;
  for (const auto& [id, entry] : entries_) {
    if (entry.watches > 0 && !entry.node.id().empty()) *list.add_nodes() = entry.node;
  }
  std::ranges::sort(*list.mutable_nodes(), {}, &v1::Node::name);
  return list;
}

}  // namespace lrd::services
