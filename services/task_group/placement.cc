#include "services/task_group/placement.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "model/text.h"
#include "net/status.h"

namespace lrd::services {
namespace {

using Nodes = std::vector<const v1::Node*>;

bool HasLabels(const v1::Role& role, const v1::Node& node) {
  return (role.node().empty() || role.node() == node.id()) &&
         std::ranges::all_of(role.labels(), [&](const auto& wanted) {
           const auto label = node.labels().find(wanted.first);
           return label != node.labels().end() && label->second == wanted.second;
         });
}

std::string List(const std::set<std::string>& names) {
  return model::ListNames({names.begin(), names.end()});
}

// Why no node suits the role, or why it is not clear which do.
absl::Status CheckOffers(const v1::Role& role, const Nodes& nodes) {
  std::set<std::string> models;
  std::set<std::string> versions;
  std::set<std::string> suitable;
  for (const v1::Node* node : nodes) {
    for (const v1::Model& model : node->models()) {
      models.insert(model.name());
      if (model.name() != role.model()) continue;
      versions.insert(model.version());
      if (HasLabels(role, *node) && (role.version().empty() || role.version() == model.version()))
        suitable.insert(model.version());
    }
  }
  if (suitable.size() == 1) return absl::OkStatus();
  const std::string needs =
      absl::StrCat(role.name(), " needs the model ", ModelName(role.model(), role.version()));
  if (suitable.size() > 1) {
    return absl::InvalidArgumentError(absl::StrCat(needs,
                                                   ", of which the nodes offer the versions ",
                                                   List(suitable), "; choose one with 'version'"));
  }
  if (nodes.empty())
    return absl::NotFoundError(needs + ", and there is no node; start one with `lrd node`");
  if (versions.empty()) {
    return absl::NotFoundError(
        absl::StrCat(needs, ", which no node offers; the nearest is '",
                     model::Nearest(role.model(), {models.begin(), models.end()}), "'"));
  }
  if (!role.version().empty() && !versions.contains(role.version())) {
    return absl::NotFoundError(
        absl::StrCat(needs, ", of which the nodes offer only ", List(versions)));
  }
  if (!role.node().empty()) return absl::NotFoundError(needs + " on a node that has gone");
  const std::map<std::string, std::string> labels(role.labels().begin(), role.labels().end());
  return absl::NotFoundError(absl::StrCat(needs, " on a node with the labels ",
                                          absl::StrJoin(labels, ", ", absl::PairFormatter("=")),
                                          ", and no node has both"));
}

// Gives each seat a slot, and moves earlier ones aside where that makes room.
class Matching {
 public:
  Matching(const std::vector<const v1::Seat*>& seats, const Nodes& nodes, bool pack, bool idle)
      : seats_(seats), nodes_(nodes), pack_(pack), suitable_(seats.size()), taken_(nodes.size()) {
    for (size_t node = 0; node < nodes.size(); ++node) {
      room_.push_back(int64_t{nodes[node]->slots()} - (idle ? 0 : nodes[node]->slots_used()));
      for (size_t seat = 0; seat < seats.size(); ++seat) {
        if (ModelFor(seats[seat]->role(), *nodes[node]) != nullptr) suitable_[seat].push_back(node);
      }
    }
  }

  // Returns the seats that got none.
  std::vector<std::string> Run() {
    std::vector<std::string> left_over;
    visited_.assign(nodes_.size(), false);
    for (size_t seat = 0; seat < seats_.size(); ++seat) {
      if (Seat(seat)) {
        visited_.assign(nodes_.size(), false);
      } else {
        left_over.push_back(seats_[seat]->role().name());
      }
    }
    return left_over;
  }

  // The seats on each node.
  const std::vector<std::vector<size_t>>& taken() const { return taken_; }

 private:
  bool Seat(size_t seat) {
    // A restart goes elsewhere if it can, since its node may have died unnoticed.
    const auto merit = [&](size_t node) {
      return std::tuple(room_[node] > 0, nodes_[node]->name() != seats_[seat]->node_name(),
                        pack_ && !taken_[node].empty(), room_[node]);
    };
    if (const size_t best = std::ranges::max(suitable_[seat], {}, merit); room_[best] > 0) {
      --room_[best];
      taken_[best].push_back(seat);
      return true;
    }
    for (const size_t node : suitable_[seat]) {
      if (visited_[node]) continue;
      visited_[node] = true;
      for (size_t& other : taken_[node]) {
        if (!Seat(other)) continue;
        other = seat;
        return true;
      }
    }
    return false;
  }

  const std::vector<const v1::Seat*>& seats_;
  const Nodes& nodes_;
  const bool pack_;
  std::vector<std::vector<size_t>> suitable_;  // The nodes for each seat.
  std::vector<std::vector<size_t>> taken_;
  std::vector<int64_t> room_;
  std::vector<bool> visited_;
};

}  // namespace

const v1::Model* ModelFor(const v1::Role& role, const v1::Node& node) {
  const auto model = std::ranges::find_if(node.models(), [&](const v1::Model& m) {
    return m.name() == role.model() && (role.version().empty() || m.version() == role.version());
  });
  return model != node.models().end() && HasLabels(role, node) ? &*model : nullptr;
}

absl::StatusOr<std::vector<Placement>> Place(const v1::Group& group,
                                             const std::vector<const v1::Seat*>& seats,
                                             const Nodes& nodes) {
  for (const v1::Seat* seat : seats) LRD_RETURN_IF_ERROR(CheckOffers(seat->role(), nodes));
  Matching matching(seats, nodes, group.settings().pack(), /*idle=*/false);
  if (const std::vector<std::string> waiting = matching.Run(); !waiting.empty()) {
    const std::vector<std::string> never =
        Matching(seats, nodes, /*pack=*/false, /*idle=*/true).Run();
    if (never.empty())
      return absl::ResourceExhaustedError(
          absl::StrCat("no slot is free for ", model::ListNames(waiting)));
    return absl::NotFoundError(
        absl::StrCat("the nodes that suit it have too few slots, even when idle: none is left for ",
                     model::ListNames(never)));
  }
  std::vector<Placement> placements;
  for (size_t node = 0; node < nodes.size(); ++node) {
    for (const size_t seat : matching.taken()[node]) {
      const v1::Role& role = seats[seat]->role();
      const v1::Model* model = ModelFor(role, *nodes[node]);
      absl::StatusOr<Parameters> parameters =
          CompleteParameters(*model, role.parameters(), group.files());
      if (!parameters.ok())
        return absl::InvalidArgumentError(
            absl::StrCat(role.name(), ": ", parameters.status().message()));
      placements.push_back({seats[seat], nodes[node], model, *std::move(parameters)});
    }
  }
  return placements;
}

}  // namespace lrd::services
