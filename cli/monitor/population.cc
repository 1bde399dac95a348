#include "cli/monitor/population.h"

#include <ranges>
#include <utility>

namespace lrd::monitor {
namespace {

using Index = absl::flat_hash_map<std::string, ObjectId>;

void Unlist(Index& index, const std::string& text, ObjectId id) {
  const auto entry = index.find(text);
  if (entry != index.end() && entry->second == id) index.erase(entry);
}

}  // namespace

Object& Population::Add(ObjectId id, std::string_view name) {
  // Forgetting only here keeps all of a departing federate's objects, and still bounds the memory.
  for (; removed_.size() > kRemovedKept; removed_.pop_front()) {
    const Object* old = Find(removed_.front());
    if (old != nullptr && old->state != Object::State::kPresent) Forget(removed_.front());
  }
  // One that is discovered afresh keeps its serial, and so stays selected.
  const Object* known = Find(id);
  const uint32_t serial = known == nullptr ? ++serial_ : known->serial;
  Forget(id);
  by_name_[name] = id;
  return objects_[id] = {.serial = serial, .name = std::string(name)};
}

void Population::Forget(ObjectId id) {
  const auto entry = objects_.extract(id);
  if (!entry) return;
  Unlist(by_name_, entry.mapped().name, id);
  Unlist(by_key_, entry.mapped().key, id);
}

void Population::SetKey(ObjectId id, std::string key) {
  Object& object = objects_.at(id);
  if (object.key == key) return;
  Unlist(by_key_, object.key, id);
  by_key_[key] = id;
  object.key = std::move(key);
}

void Population::Remove(ObjectId id, Time time) {
  Object& object = objects_.at(id);
  object.state = Object::State::kRemoved;
  object.updated = time;
  removed_.push_back(id);
}

void Population::LeaveBehind(uint32_t owner, Time time) {
  for (const ObjectId id : std::views::reverse(removed_)) {
    Object* object = Find(id);
    if (object == nullptr || object->state != Object::State::kRemoved || object->owner != owner ||
        object->updated != time)
      return;
    object->state = Object::State::kLeftBehind;
  }
}

Object* Population::Find(ObjectId id) {
  const auto entry = objects_.find(id);
  return entry == objects_.end() ? nullptr : &entry->second;
}

const Object* Population::Find(ObjectId id) const {
  const auto entry = objects_.find(id);
  return entry == objects_.end() ? nullptr : &entry->second;
}

std::optional<ObjectId> Population::Resolve(const Datum& reference) const {
  const std::string text = TextOf(reference);
  if (text.empty()) return std::nullopt;
  const Datum::Kind kind = reference.kind();
  if (kind == Datum::Kind::kText || kind == Datum::Kind::kBytes) {
    if (const auto entry = by_name_.find(text); entry != by_name_.end()) return entry->second;
  }
  if (const auto entry = by_key_.find(text); entry != by_key_.end()) return entry->second;
  if (kind != Datum::Kind::kInteger && kind != Datum::Kind::kUnsigned) return std::nullopt;
  const ObjectId id = kind == Datum::Kind::kInteger ? static_cast<ObjectId>(reference.As<int64_t>())
                                                    : reference.As<ObjectId>();
  return objects_.contains(id) ? std::optional(id) : std::nullopt;
}

}  // namespace lrd::monitor
