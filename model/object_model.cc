#include "model/object_model.h"

#include <algorithm>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "model/standard_types.h"
#include "model/text.h"
#include "net/status.h"

namespace lrd::model {
namespace {

using Class = ObjectModel::Class;
using Member = ObjectModel::Member;

absl::Status Conflict(const std::string& what, const std::string& first,
                      const std::string& first_place, const std::string& second,
                      const std::string& second_place) {
  // Long definitions are shown from where they part.
  constexpr size_t kShown = 60;
  const size_t same = std::ranges::mismatch(first, second).in1 - first.begin();
  const size_t from = same < kShown / 2 ? 0 : same - kShown / 2;
  const auto part = [&](const std::string& text) {
    return absl::StrCat(from > 0 ? "..." : "", text.substr(from, kShown),
                        text.size() > from + kShown ? "..." : "");
  };
  return absl::InvalidArgumentError(absl::StrCat(second_place, ": ", what, " is '", part(second),
                                                 "' here, but '", part(first), "' at ",
                                                 first_place));
}

template <typename Part>
absl::Status Agree(const char* property, std::string Part::* field, const std::string& name,
                   Part& known, const Part& added) {
  if ((known.*field).empty() && !(added.*field).empty()) {
    known.*field = added.*field;
    known.place = added.place;
  }
  if ((added.*field).empty() || added.*field == known.*field) return absl::OkStatus();
  return Conflict(absl::StrCat("the ", property, " of ", name), known.*field, known.place,
                  added.*field, added.place);
}

absl::Status CheckInheritance(const std::map<std::string, Class>& classes) {
  absl::flat_hash_map<std::pair<std::string_view, std::string_view>, const Member*> members;
  for (const auto& [name, each] : classes) {
    for (const Member& member : each.members) members[{name, member.name}] = &member;
  }
  for (const auto& [name, each] : classes) {
    for (size_t dot = 0; (dot = name.find('.', dot + 1)) != std::string::npos;) {
      const std::string_view ancestor = std::string_view(name).substr(0, dot);
      for (const Member& member : each.members) {
        const auto inherited = members.find({ancestor, member.name});
        if (inherited == members.end()) continue;
        return absl::InvalidArgumentError(absl::StrCat(member.place, ": ", name, " inherits '",
                                                       member.name, "' already, from ", ancestor,
                                                       " at ", inherited->second->place));
      }
    }
  }
  return absl::OkStatus();
}

bool IsExtensionOf(const DataType& known, const DataType& added) {
  return (known.kind == "enumerated" || known.encoding == "HLAextendableVariantRecord") &&
         std::tie(known.encoding, known.base, known.discriminant) ==
             std::tie(added.encoding, added.base, added.discriminant);
}

// Adds the parts that are new in both name and values.
absl::Status Extend(const std::string& name, DataType& known, const DataType& added) {
  absl::flat_hash_map<std::string, DataType::Part> by_name;
  absl::flat_hash_map<std::string, DataType::Part> by_values;
  for (const DataType::Part& part : known.parts) {
    if (!part.name.empty()) by_name[part.name] = part;
    by_values[part.values] = part;
  }
  const auto text = [&](const DataType::Part& part) {
    return DataType{.kind = known.kind, .parts = {part}}.Definition();
  };
  for (const DataType::Part& part : added.parts) {
    const DataType::Part* old = by_name.contains(part.name)       ? &by_name[part.name]
                                : by_values.contains(part.values) ? &by_values[part.values]
                                                                  : nullptr;
    if (old == nullptr) {
      known.parts.push_back(part);
    } else if (text(*old) != text(part)) {
      return Conflict("a part of " + name, text(*old), known.place, text(part), added.place);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ObjectModel::Add(std::map<std::string, Class>& classes, Class added) {
  const std::vector<Member> members = std::exchange(added.members, {});
  Class& known = classes.try_emplace(added.name, added).first->second;
  LRD_RETURN_IF_ERROR(Agree("order", &Class::order, added.name, known, added));
  LRD_RETURN_IF_ERROR(Agree("transportation", &Class::transportation, added.name, known, added));
  absl::flat_hash_map<std::string, size_t> index;
  for (const Member& member : known.members) index.emplace(member.name, index.size());
  for (const Member& member : members) {
    const auto [entry, is_new] = index.emplace(member.name, index.size());
    Member& old = is_new ? known.members.emplace_back(member) : known.members[entry->second];
    const std::string name = absl::StrCat(added.name, ".", member.name);
    LRD_RETURN_IF_ERROR(Agree("data type", &Member::data_type, name, old, member));
    LRD_RETURN_IF_ERROR(Agree("order", &Member::order, name, old, member));
    LRD_RETURN_IF_ERROR(Agree("transportation", &Member::transportation, name, old, member));
  }
  return absl::OkStatus();
}

absl::Status ObjectModel::AddDataType(const std::string& name, DataType added) {
  const auto known = data_types.find(name);
  if (known == data_types.end()) {
    data_types.emplace(name, std::move(added));
    return absl::OkStatus();
  }
  LRD_RETURN_IF_ERROR(Agree("kind", &DataType::kind, name, known->second, added));
  const std::string first = known->second.Definition();
  const std::string second = added.Definition();
  if (second.empty() || first == second) return absl::OkStatus();
  if (first.empty()) {
    known->second = std::move(added);
    return absl::OkStatus();
  }
  if (IsExtensionOf(known->second, added)) return Extend(name, known->second, added);
  return Conflict("the definition of " + name, first, known->second.place, second, added.place);
}

absl::Status ObjectModel::Check() const {
  std::set<std::string> known;
  for (const auto& [name, type] : StandardTypes()) known.insert(name);
  for (const auto& [name, type] : data_types) known.insert(name);
  const auto check = [&](const std::string& type, const std::string& place) {
    if (type.empty() || known.contains(type)) return absl::OkStatus();
    return absl::InvalidArgumentError(
        absl::StrCat(place, ": no module defines the data type '", type,
                     "'; add the one that does, or did you mean '",
                     Nearest(type, {known.begin(), known.end()}), "'?"));
  };
  for (const auto* classes : {&object_classes, &interaction_classes}) {
    LRD_RETURN_IF_ERROR(CheckInheritance(*classes));
    for (const auto& [name, each] : *classes) {
      for (const Member& member : each.members)
        LRD_RETURN_IF_ERROR(check(member.data_type, member.place));
    }
  }
  for (const auto& [name, type] : data_types) {
    for (const std::string_view used : type.Uses())
      LRD_RETURN_IF_ERROR(check(std::string(used), type.place));
  }
  return absl::OkStatus();
}

}  // namespace lrd::model
