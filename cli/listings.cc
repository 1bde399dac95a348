#include "cli/listings.h"

#include <chrono>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/console.h"
#include "cli/monitor/name.h"
#include "cli/progress.h"
#include "model/text.h"
#include "net/status.h"
#include "proto/client.h"
#include "services/models.h"

namespace lrd::cli {
namespace {

constexpr Duration kCallTimeout = std::chrono::seconds(3);

using Rows = std::vector<std::vector<std::string>>;

struct Offered {
  const v1::Model* model = nullptr;
  std::map<std::string, std::vector<std::string>> nodes;  // By build.
};

std::map<std::string, Offered> ModelsOf(const v1::Nodes& nodes) {
  std::map<std::string, Offered> models;
  for (const v1::Node& node : nodes.nodes()) {
    for (const v1::Model& model : node.models()) {
      if (model.name() == kProbeModel) continue;
      Offered& offered = models[services::ModelName(model.name(), model.version())];
      offered.model = &model;
      offered.nodes[model.build()].push_back(node.name());
    }
  }
  return models;
}

Json ToJson(const v1::ParameterType& type) {
  Json json = {{"name", type.name()}, {"type", services::KindNames().at(type.kind())}};
  if (type.has_default_value()) json["default"] = type.default_value();
  if (type.has_min()) json["min"] = type.min();
  if (type.has_max()) json["max"] = type.max();
  if (!type.choices().empty())
    json["choices"] = std::vector(type.choices().begin(), type.choices().end());
  return json;
}

std::map<std::string, std::string> LabelsOf(const v1::Node& node) {
  return {node.labels().begin(), node.labels().end()};
}

std::vector<std::string> ModelNamesOf(const v1::Node& node) {
  std::vector<std::string> names;
  for (const v1::Model& model : node.models()) {
    if (model.name() != kProbeModel)
      names.push_back(services::ModelName(model.name(), model.version()));
  }
  return names;
}

std::set<std::string> NodeNamesOf(const v1::Group& group) {
  std::set<std::string> names;
  for (const v1::Seat& seat : group.seats()) names.insert(seat.node_name());
  names.erase("");
  return names;
}

const std::string& RemarkOn(const v1::Group& group) {
  return group.error().empty() ? group.missing() : group.error();
}

void Print(bool json, const char* key, const Json& entries, const Rows& rows, const char* none) {
  if (json) return PrintJson({{key, entries}});
  absl::PrintF("%s", entries.empty() ? none : FormatTable(rows));
}

constexpr char kNoNodes[] = "No node is waiting for tasks; start one with `lrd node`.\n";

}  // namespace

std::map<std::string, std::string> MixedBuilds(const v1::Nodes& nodes) {
  std::map<std::string, std::string> mixed;
  for (const auto& [name, offered] : ModelsOf(nodes)) {
    if (offered.nodes.size() == 1) continue;
    const auto describe = [](std::string* out, const auto& build) {
      absl::StrAppend(out, build.first, " on ", model::ListNames(build.second));
    };
    mixed[name] = absl::StrCat("the nodes offer different builds of the model ", name, " (",
                               absl::StrJoin(offered.nodes, "; ", describe),
                               "), so results may depend on where it runs");
  }
  return mixed;
}

Json NodeToJson(const v1::Node& node) {
  return {{"name", node.name()},      {"host", node.host()},
          {"slots", node.slots()},    {"slots_used", node.slots_used()},
          {"labels", LabelsOf(node)}, {"models", ModelNamesOf(node)}};
}

Json TaskToJson(const v1::Group& group) {
  return {{"id", group.federation()},
          {"name", group.name()},
          {"status", PhaseName(group)},
          {"seed", group.settings().seed()},
          {"detached", group.settings().detached()},
          {"nodes", NodeNamesOf(group)},
          {"wall_seconds", group.elapsed_ns() / 1e9},
          {"reason", RemarkOn(group).empty() ? Json() : Json(RemarkOn(group))}};
}

absl::Status PrintNodes(rpc::Client& client, bool json) {
  LRD_ASSIGN_OR_RETURN(const v1::Nodes nodes,
                       client.Call(&rpc::TaskGroups::ListNodes, v1::Empty(), Now() + kCallTimeout));
  Json entries = Json::array();
  Rows rows = {{"node", "slots", "used", "labels", "models"}};
  for (const v1::Node& node : nodes.nodes()) {
    entries.push_back(NodeToJson(node));
    rows.push_back({node.name(), absl::StrCat(node.slots()), absl::StrCat(node.slots_used()),
                    absl::StrJoin(LabelsOf(node), ",", absl::PairFormatter("=")),
                    model::ListNames(ModelNamesOf(node))});
  }
  Print(json, "nodes", entries, rows, kNoNodes);
  return absl::OkStatus();
}

absl::Status PrintModels(rpc::Client& client, bool json) {
  LRD_ASSIGN_OR_RETURN(const v1::Nodes nodes,
                       client.Call(&rpc::TaskGroups::ListNodes, v1::Empty(), Now() + kCallTimeout));
  Json entries = Json::array();
  Rows rows = {{"model", "version", "build", "nodes", "parameters"}};
  for (const auto& [name, offered] : ModelsOf(nodes)) {
    const v1::Model& model = *offered.model;
    Json types = Json::array();
    std::vector<std::string> words;
    for (const v1::ParameterType& type : model.parameters()) {
      types.push_back(ToJson(type));
      words.push_back(absl::StrCat(type.name(), ": ", services::KindNames().at(type.kind()),
                                   type.has_default_value() ? " = " + type.default_value() : ""));
    }
    entries.push_back({{"name", model.name()},
                       {"version", model.version()},
                       {"builds", offered.nodes},
                       {"parameters", types}});
    for (const auto& [build, names] : offered.nodes) {
      rows.push_back({model.name(), model.version(), build, absl::StrCat(names.size()),
                      absl::StrJoin(words, ", ")});
    }
  }
  Print(json, "models", entries, rows, kNoNodes);
  std::fflush(stdout);
  for (const auto& [name, sentence] : MixedBuilds(nodes))
    absl::FPrintF(stderr, "lrd: warning: %s\n", sentence);
  return absl::OkStatus();
}

absl::Status PrintTasks(rpc::Client& client, bool json) {
  LRD_ASSIGN_OR_RETURN(const v1::Groups groups,
                       client.Call(&rpc::TaskGroups::List, v1::Empty(), Now() + kCallTimeout));
  Json entries = Json::array();
  Rows rows = {{"task", "status", "seed", "federates", "nodes", "took"}};
  for (const v1::Group& listed : groups.groups()) {
    const v1::Group group = monitor::WithoutMonitors(listed);
    entries.push_back(TaskToJson(group));
    rows.push_back({group.federation(), PhaseName(group), absl::StrCat(group.settings().seed()),
                    absl::StrCat(group.seats_size()), absl::StrCat(NodeNamesOf(group).size()),
                    absl::StrFormat("%.1f s", group.elapsed_ns() / 1e9), RemarkOn(group)});
  }
  Print(json, "tasks", entries, rows, "No task has been announced.\n");
  return absl::OkStatus();
}

}  // namespace lrd::cli
