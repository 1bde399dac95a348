#include "cli/recordings/events.h"

#include <map>
#include <ranges>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "federates/recorder/values_json.h"
#include "model/text.h"

namespace lrd::cli {

using Kind = recorder::Event::Kind;

Json EventToJson(const recorder::Event& event) {
  const Message& message = event.message;
  const sdk::Call& call = event.call;
  Json json = Json::object();
  json.get_ref<Json::object_t&>().reserve(12);
  json["time_ns"] = message.time.count();
  json["microstep"] = message.microstep;
  json["timestamped"] = message.timestamped;
  json["clock_ns"] = call.clock ? Json(call.clock->count()) : Json();
  json["sender"] = message.sender;
  json["kind"] = recorder::KindName(call.kind);
  if (!message.class_name.empty()) json["class"] = model::AsUtf8(message.class_name);
  if (message.object != 0) {
    json["object"] = model::AsUtf8(message.object_name);
    // Too large for the numbers of most programs that read JSON or CSV.
    json["object_id"] = absl::StrCat("0x", absl::Hex(message.object, absl::kZeroPad16));
  }
  if (const std::optional<Region> region = message.region())
    json["region"] = recorder::RegionToJson(*region);
  if (call.kind == Kind::kTransfer) json["to"] = model::AsUtf8(call.name);
  if (call.kind < Kind::kRemove) {
    json["values"] = recorder::ValuesToJson(message);
  } else {
    for (const Value& value : message.values())
      json["attributes"].push_back(model::AsUtf8(value.name));
  }
  return json;
}

absl::StatusOr<Names> FindFederates(const recorder::Recording& recording,
                                    const std::vector<std::string>& names) {
  std::map<std::string, Names> known;
  for (const auto& [id, member] : recording.members()) known[member.name] = {member.name};
  for (const v1::Role& role : recording.task().roster()) known[role.name()] = {role.name()};
  for (const v1::Role& role : recording.task().roster()) {
    const std::string entry(absl::StripSuffix(role.name(), absl::StrCat("-", role.index() + 1)));
    if (!known[entry].contains(entry)) known[entry].insert(role.name());
  }
  Names found;
  for (const std::string& name : names) {
    if (const auto entry = known.find(name); entry != known.end()) {
      found.insert(entry->second.begin(), entry->second.end());
      continue;
    }
    const auto keys = std::views::keys(known);
    return absl::NotFoundError(absl::StrCat(recording.path(), " has no federate ",
                                            model::Suggest(name, {keys.begin(), keys.end()})));
  }
  return found;
}

}  // namespace lrd::cli
