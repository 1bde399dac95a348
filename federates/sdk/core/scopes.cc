#include "federates/sdk/core/scopes.h"

#include "federates/sdk/core/fields.h"

namespace lrd::core {
namespace {

Event As(Kind kind, Event event, std::string_view payload) {
  event.kind = kind;
  event.payload = payload;
  return event;
}

}  // namespace

Shape Scopes::ShapeOf(std::string_view fields) const {
  const std::optional<std::string_view> region = FindRegion(fields);
  return region ? Shape(*region, *dimensions_) : Shape();
}

void Scopes::Apply(const Event& event, const Watchers& watchers, Tell tell) {
  const auto tell_those = [&](const Shape& shape, bool overlapping) {
    for (const Watcher& watcher : watchers) {
      if (watcher.shape.Overlaps(shape) == overlapping) tell(watcher, event);
    }
  };
  if (event.kind == Kind::kUpdate) return Update(event, watchers, tell);
  if (event.kind == Kind::kInteraction) return tell_those(ShapeOf(event.payload), true);
  if (event.kind == Kind::kDiscover) {
    objects_.Add(event.object, {ShapeOf(SplitName(event.payload).second), event.class_id,
                                std::string(event.payload)});
  }
  const bool borrowed = borrowed_.Apply(event, event.payload);
  if (borrowed || event.kind == Kind::kUnshared) {
    if (!borrowed) MergeValues(event.payload, objects_.Find(event.object)->payload);
    // Only the holder knows where the object is, so all keep these for when it enters.
    for (const Watcher& watcher : watchers) tell(watcher, event);
    return;
  }
  tell_those(objects_.Find(event.object)->shape, event.kind != Kind::kLeave);
  if (event.kind == Kind::kRemove || event.kind == Kind::kHandover) objects_.Remove(event.object);
}

void Scopes::Update(const Event& event, const Watchers& watchers, Tell tell) {
  Object& object = *objects_.Find(event.object);
  MergeValues(event.payload, object.payload);
  const std::optional<std::string_view> region = FindRegion(event.payload);
  Shape now = region ? Shape(*region, *dimensions_) : object.shape;
  for (const Watcher& watcher : watchers) {
    const bool was_in = watcher.shape.Overlaps(object.shape);
    if (watcher.shape.Overlaps(now)) {
      tell(watcher, was_in ? event : As(Kind::kDiscover, event, object.payload));
    } else if (was_in) {
      tell(watcher, As(Kind::kLeave, event, ""));
    }
  }
  object.shape = std::move(now);
}

std::string_view Scopes::Borrowed(uint64_t id) const {
  const auto found = borrowed_.objects().find(id);
  return found == borrowed_.objects().end() ? "" : found->second.fields();
}

void Scopes::Move(const Watcher& watcher, const Shape& from, Event when, Tell tell) const {
  objects_.ForEach([&](uint64_t id, const Object& object) {
    if (object.class_id != when.class_id) return;
    const bool is_in = watcher.shape.Overlaps(object.shape);
    if (is_in == from.Overlaps(object.shape)) return;
    when.object = id;
    tell(watcher, is_in ? As(Kind::kDiscover, when, object.payload) : As(Kind::kLeave, when, ""));
  });
}

}  // namespace lrd::core
