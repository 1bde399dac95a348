#include "federates/sdk/core/history.h"

#include "absl/log/check.h"
#include "federates/sdk/core/fields.h"

namespace lrd::core {
namespace {

[[gnu::always_inline]] inline Event ParseOwn(std::string_view log) {
  Event event;
  CHECK(ParseEvent(log.substr(0, RecordSize(log)), event));
  return event;
}

}  // namespace

void History::Fold(const Event& event, std::string_view payload) {
  if (event.kind > Kind::kRemove && borrowed_.Apply(event, payload)) return;
  if (event.kind == Kind::kUpdate || event.kind == Kind::kUnshared) {
    MergeValues(payload, objects_.Find(event.object)->payload);
  } else if (event.kind == Kind::kDiscover) {
    objects_.Add(event.object, {event.class_id, event.timestamped, std::string(payload)});
  } else if (event.kind == Kind::kRemove || event.kind == Kind::kHandover) {
    objects_.Remove(event.object);
  }
}

void History::FoldThrough(Tag tag) {
  folded_through_ = tag;
  std::string_view rest = log_.view();
  for (; !rest.empty(); rest.remove_prefix(RecordSize(rest))) {
    const Event event = ParseOwn(rest);
    if (event.tag > tag) break;
    Fold(event, event.payload);
  }
  log_.PopFront(log_.size() - rest.size());
}

void History::Replay(absl::FunctionRef<void(const Event&)> visit) const {
  objects_.ForEach([&](uint64_t id, const Object& object) {
    visit({.kind = Kind::kDiscover,
           .timestamped = object.timestamped,
           .class_id = object.class_id,
           .tag = folded_through_,
           .object = id,
           .payload = object.payload});
  });
  for (const auto& [id, object] : borrowed_.objects()) {
    visit({.kind = Kind::kShared,
           .timestamped = object.timestamped,
           .class_id = object.class_id,
           .tag = folded_through_,
           .object = id,
           .payload = object.payload});
  }
  for (std::string_view rest = log_.view(); !rest.empty(); rest.remove_prefix(RecordSize(rest))) {
    visit(ParseOwn(rest));
  }
}

}  // namespace lrd::core
