#include "federates/sdk/schema.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "federates/sdk/core/records.h"
#include "federates/sdk/field_datum.h"
#include "model/codec.h"
#include "model/text.h"
#include "net/status.h"

namespace lrd {
namespace {

// "A.B.C", "B.C" and "C", the shortest first.
std::vector<std::string_view> Endings(std::string_view path) {
  std::vector<std::string_view> endings;
  for (size_t at = path.size(); at-- > 0;) {
    if (at == 0 || path[at - 1] == '.') endings.push_back(path.substr(at));
  }
  return endings;
}

bool IsBestEffort(std::string_view transportation) {
  return absl::EqualsIgnoreCase(transportation, "HLAbestEffort");
}

// Appends to `out`, perhaps with a view of `buffer`.
absl::Status EncodeField(const Encoding* encoding, const Field& field, std::string& buffer,
                         std::vector<Field>& out) {
  if (field.type() == ValueType::kEncoded) {
    // Bytes are the only way to send a type that LRD cannot lay out.
    if (encoding != nullptr && encoding->form != Encoding::Form::kUnsupported) {
      LRD_RETURN_IF_ERROR(model::Decode(*encoding, field.name(), field.bytes()).status());
    }
    out.emplace_back(field.name(), Bytes(field.bytes()));
    return absl::OkStatus();
  }
  if (encoding == nullptr) {
    if (field.type() == ValueType::kDatum) {
      return absl::InvalidArgumentError(
          absl::StrCat("the object model gives '", field.name(),
                       "' no data type, so it cannot be a record, a list or a Datum"));
    }
    out.push_back(field);
    return absl::OkStatus();
  }
  if (field.type() == ValueType::kDatum) {
    LRD_RETURN_IF_ERROR(model::Encode(*encoding, field.name(), *field.datum(), buffer));
  } else {
    LRD_ASSIGN_OR_RETURN(
        const Datum datum,
        sdk::ToDatum({field.name(), field.type(), field.bytes(), field.layout()}, encoding));
    LRD_RETURN_IF_ERROR(model::Encode(*encoding, field.name(), datum, buffer));
  }
  out.emplace_back(field.name(), Bytes(buffer));
  return absl::OkStatus();
}

}  // namespace

const ClassSchema::Member* ClassSchema::FindMember(std::string_view name) const {
  for (const ClassSchema* each = this; each != nullptr; each = each->parent) {
    const auto member = each->own_members.find(name);
    if (member != each->own_members.end()) return &member->second;
  }
  return nullptr;
}

absl::Status ClassSchema::CheckMember(std::string_view name) const {
  if (FindMember(name) != nullptr) return absl::OkStatus();
  std::vector<std::string> names;
  for (const ClassSchema* each = this; each != nullptr; each = each->parent) {
    for (const auto& [known, member] : each->own_members) names.push_back(known);
  }
  std::ranges::sort(names);
  return absl::NotFoundError(absl::StrCat(short_name, " has no ",
                                          is_object ? "attribute " : "parameter ",
                                          model::Suggest(name, names)));
}

bool ClassSchema::SeesAny(std::string_view encoded) const {
  net::ByteReader in(encoded);
  for (Value value; core::ReadField(in, value);) {
    if (FindMember(value.name) != nullptr) return true;
  }
  return false;
}

absl::Status ClassSchema::Encode(Fields fields, sdk::EncodedFields& out) const {
  out.fields_.clear();
  // First, since the fields will point into them.
  out.buffers_.resize(std::max<size_t>(out.buffers_.size(), fields.end() - fields.begin()));
  for (const Field& field : fields) {
    if (field.type() == ValueType::kRegion) {
      out.fields_.push_back(field);
      continue;
    }
    const Member* member = FindMember(field.name());
    if (member == nullptr) return CheckMember(field.name());
    LRD_RETURN_IF_ERROR(
        EncodeField(member->encoding, field, out.buffers_[out.fields_.size()], out.fields_));
  }
  return absl::OkStatus();
}

namespace sdk {

absl::StatusOr<std::unique_ptr<Schema>> Schema::Create(
    const std::vector<model::FomModule>& modules) {
  LRD_ASSIGN_OR_RETURN(const model::ObjectModel model, model::ReadObjectModel(modules));
  return std::unique_ptr<Schema>(new Schema(model));
}

Schema::Schema(const model::ObjectModel& model) : contents_(std::make_shared<Contents>(model)) {
  AddClasses(model.object_classes, /*objects=*/true);
  AddClasses(model.interaction_classes, /*objects=*/false);
  for (ClassSchema& each : contents_->classes) {
    const std::vector<std::string_view> endings = Endings(each.name);
    const auto unique = std::ranges::find_if(
        endings, [&](std::string_view ending) { return by_ending_[ending].size() == 1; });
    each.short_name = unique == endings.end() ? each.name : *unique;
  }
}

void Schema::AddClasses(const std::map<std::string, model::ObjectModel::Class>& classes,
                        bool objects) {
  struct Line {
    std::vector<ClassSchema*> classes;  // From the root down.
    bool has_reliable = false;
    bool has_best_effort = false;
  };
  absl::flat_hash_map<std::string_view, Line> lines;
  // A name sorts after its parent's.
  for (const auto& [name, source] : classes) {
    ClassSchema& added = contents_->classes.emplace_back();
    const size_t dot = name.rfind('.');
    Line line = dot == std::string::npos ? Line() : lines[std::string_view(name).substr(0, dot)];
    added.name = name;
    added.owner = contents_;
    added.is_object = objects;
    added.parent = line.classes.empty() ? nullptr : line.classes.back();
    for (const model::ObjectModel::Member& member : source.members) {
      added.own_members[member.name].encoding = contents_->encodings.Find(member.data_type);
      // Every class inherits this one, but no update carries it.
      if (absl::EndsWithIgnoreCase(member.name, "privilegeToDeleteObject")) continue;
      (IsBestEffort(member.transportation) ? line.has_best_effort : line.has_reliable) = true;
    }
    added.best_effort =
        objects ? line.has_best_effort && !line.has_reliable : IsBestEffort(source.transportation);
    line.classes.push_back(&added);
    for (ClassSchema* ancestor : line.classes) ancestor->family.push_back(&added);
    for (const std::string_view ending : Endings(added.name)) by_ending_[ending].push_back(&added);
    lines[name] = std::move(line);
  }
}

absl::StatusOr<const ClassSchema*> Schema::Find(std::string_view name) const {
  std::vector<std::string> names;
  const auto found = by_ending_.find(name);
  if (found == by_ending_.end()) {
    // Each is offered with as many parts as were asked for.
    const size_t parts = std::ranges::count(name, '.') + 1;
    for (const ClassSchema& each : contents_->classes) {
      const std::vector<std::string_view> endings = Endings(each.name);
      names.emplace_back(endings[std::min(parts, endings.size()) - 1]);
    }
    return absl::NotFoundError(
        absl::StrCat("the object model has no class ", model::Suggest(name, names)));
  }
  const std::vector<const ClassSchema*>& candidates = found->second;
  if (candidates.size() == 1) return candidates[0];
  // A whole path may also be the end of a longer one.
  const auto is_whole = [&](const ClassSchema* each) { return each->name == name; };
  if (std::ranges::count_if(candidates, is_whole) == 1)
    return *std::ranges::find_if(candidates, is_whole);
  names.reserve(candidates.size());
  for (const ClassSchema* each : candidates) names.push_back(each->short_name);
  return absl::InvalidArgumentError(
      absl::StrCat("several classes are named '", name, "'; say which: ", model::ListNames(names)));
}

}  // namespace sdk
}  // namespace lrd
