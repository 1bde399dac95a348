#include "cli/fom.h"

#include "absl/strings/str_format.h"
#include "cli/console.h"
#include "cli/json.h"
#include "model/encoding.h"
#include "model/fom_file.h"
#include "net/status.h"

namespace lrd::cli {
namespace {

using model::ObjectModel;
using Classes = std::map<std::string, ObjectModel::Class>;

Json WithDelivery(Json json, const auto& part) {
  if (!part.order.empty()) json["order"] = part.order;
  if (!part.transportation.empty()) json["transportation"] = part.transportation;
  return json;
}

Json ToJson(const Classes& classes, const char* members_key) {
  Json list = Json::array();
  for (const auto& [name, each] : classes) {
    Json members = Json::array();
    for (const ObjectModel::Member& member : each.members) {
      members.push_back(
          WithDelivery({{"name", member.name},
                        {"data_type", member.data_type.empty() ? Json() : Json(member.data_type)}},
                       member));
    }
    list.push_back(WithDelivery({{"name", name}, {members_key, members}}, each));
  }
  return list;
}

void Print(const Classes& classes, const char* classes_word, const char* members_word) {
  size_t members = 0;
  for (const auto& [name, each] : classes) members += each.members.size();
  absl::PrintF("%d %s, with %d %s\n\n", classes.size(), classes_word, members, members_word);
  for (const auto& [name, each] : classes) {
    std::vector<std::vector<std::string>> rows;
    rows.reserve(each.members.size());
    for (const ObjectModel::Member& m : each.members)
      rows.push_back({"", m.name, m.data_type, m.order, m.transportation});
    absl::PrintF("%s%s", FormatTable({{name, each.order, each.transportation}}), FormatTable(rows));
  }
  absl::PrintF("\n");
}

}  // namespace

absl::Status ShowObjectModel(const std::vector<std::string>& paths, bool json) {
  LRD_ASSIGN_OR_RETURN(const ObjectModel model, model::ReadObjectModel(paths));
  const model::Encodings encodings(model);
  if (json) {
    Json types = Json::array();
    for (const auto& [name, type] : model.data_types) {
      types.push_back({{"name", name}, {"kind", type.kind}, {"definition", type.Definition()}});
      const absl::Status& problem = encodings.Find(name)->problem;
      if (!problem.ok()) types.back()["problem"] = std::string(problem.message());
    }
    PrintJson({{"object_classes", ToJson(model.object_classes, "attributes")},
               {"interaction_classes", ToJson(model.interaction_classes, "parameters")},
               {"data_types", types}});
    return absl::OkStatus();
  }
  Print(model.object_classes, "object classes", "attributes");
  Print(model.interaction_classes, "interaction classes", "parameters");
  absl::PrintF("%d data types; --json lists them\n", model.data_types.size());
  for (const auto& [name, type] : model.data_types) {
    const absl::Status& problem = encodings.Find(name)->problem;
    if (!problem.ok())
      absl::PrintF("%s can be sent only as HLA bytes: %s\n", name, problem.message());
  }
  return absl::OkStatus();
}

}  // namespace lrd::cli
