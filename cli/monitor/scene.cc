#include "cli/monitor/scene.h"

#include <algorithm>

#include "absl/strings/match.h"

namespace lrd::monitor {
namespace {

// Adds an entry of that name if there is none.
template <typename Entry>
uint32_t IndexOf(std::string_view name, absl::flat_hash_map<std::string, uint32_t>& index,
                 std::vector<Entry>& entries) {
  const auto [found, is_new] = index.try_emplace(name, entries.size());
  if (is_new) entries.push_back({.name = std::string(name)});
  return found->second;
}

// Values mostly come in the order of the columns, so the search begins at `hint`.
size_t ColumnOf(std::string_view name, size_t hint, std::vector<std::string>& columns) {
  if (hint < columns.size() && columns[hint] == name) return hint;
  const size_t column = std::ranges::find(columns, name) - columns.begin();
  if (column == columns.size() && column < Scene::kMostColumns) columns.emplace_back(name);
  return column;
}

}  // namespace

void Scene::OnMessage(const Message& message) {
  const bool has_time = message.timestamped && message.time != kForever;
  if (has_time) AdvanceTo(message.time);
  const Time time = has_time ? message.time : time_;
  const uint32_t class_index = IndexOf(message.class_name, class_index_, classes_);
  Class& its_class = classes_[class_index];
  if (its_class.schema == nullptr) its_class.schema = message.HoldSchema();
  const uint32_t owner = IndexOf(message.sender, sender_index_, senders_);
  Sender& sender = senders_[owner];
  ++sender.messages;
  sender.bytes += message.encoded.size();
  sender.time = time;

  const std::vector<Value> values = message.values();
  if (message.kind == Message::Kind::kInteraction) {
    ++its_class.interactions;
    return engagements_.OnInteraction(message, values, time, class_index, population_);
  }
  const bool is_new = message.kind == Message::Kind::kDiscover;
  Object* object = is_new ? &population_.Add(message.object, message.object_name)
                          : population_.Find(message.object);
  // An object that is now seen as a subclass may yet leave the subscription to its parent.
  if (object == nullptr || object->state != Object::State::kPresent ||
      (!is_new && object->class_index != class_index))
    return;
  object->class_index = class_index;
  object->owner = owner;
  if (message.kind >= Message::Kind::kRemove) return population_.Remove(message.object, time);
  Update(message, values, time, *object);
  Move(message, values, time, *object);
  if (const auto location = is_new ? object->place.At(time) : std::nullopt)
    engagements_.OnDiscovery(values, *location);
}

void Scene::Update(const Message& message, std::span<const Value> values, Time time,
                   Object& object) {
  object.updated = time;
  size_t next = 0;
  for (const Value& value : values) {
    const size_t column = ColumnOf(value.name, next, classes_[object.class_index].columns);
    if (column == kMostColumns) continue;
    next = column + 1;
    if (column >= object.values.size()) object.values.resize(column + 1);
    object.values[column].Set(value);
    if (absl::EqualsIgnoreCase(value.name, "number") || absl::EqualsIgnoreCase(value.name, "id"))
      population_.SetKey(message.object, object.values[column].Text());
  }
}

void Scene::Move(const Message& message, std::span<const Value> values, Time time, Object& object) {
  const Time since = object.place.time();
  const std::optional<Location> from = object.place.At(since);
  if (!object.place.Read(message, values, time)) return;
  const std::optional<Location> to = object.place.At(time);
  if (!from || !to || from->space != to->space) {
    object.track = {};
  } else if (from->point != to->point) {
    object.track.Add(from->point, since);
    object.last_move = {to->point.x - from->point.x, to->point.y - from->point.y};
    if (time > since) step_ += (time - since - step_) / (step_ == Time(0) ? 1 : 8);
  }
}

void Scene::OnDeparture(const Departure& departure) {
  const auto sender = sender_index_.find(departure.name);
  if (sender == sender_index_.end() || departure.kind > Departure::Kind::kLost) return;
  // The removal of its objects comes just before.
  population_.LeaveBehind(sender->second, senders_[sender->second].time);
}

void Scene::AdvanceTo(Time time) { time_ = std::max(time_, time); }

bool Scene::IsShown(const Object& object) const {
  return object.state == Object::State::kPresent ||
         (object.state == Object::State::kLeftBehind && (time_ - object.updated) / 2 <= step_);
}

std::optional<Location> Scene::Locate(const Object& object) const {
  return object.place.At(object.state == Object::State::kPresent ? time_ : object.updated);
}

size_t Scene::EstimateSize() const {
  constexpr size_t kIndexEntries = 2 * 2 * (sizeof(std::string) + sizeof(ObjectId));
  size_t size = population_.objects().capacity() * sizeof(Population::Map::value_type) +
                engagements_.engagements().size() * 2 * sizeof(Engagement) +
                engagements_.blips().size() * sizeof(Blip) + sizeof(Scene) +
                (classes_.size() + senders_.size()) * 2 * sizeof(Class);
  for (const auto& [id, object] : population_.objects()) {
    size += kIndexEntries + 2 * object.name.size() + object.track.points().size() * sizeof(Point);
    for (const StoredValue& value : object.values) size += sizeof value + value.heap_size();
  }
  return size;
}

}  // namespace lrd::monitor
