#include "federates/sdk/core/history.h"

#include "absl/log/check.h"

namespace lrd::core {
namespace {

// Takes the next field, and returns its whole encoding; nothing at the end.
[[gnu::always_inline]] inline std::string_view TakeField(net::ByteReader& in, Value& value) {
  const std::string_view before = in.rest();
  return ReadField(in, value) ? before.substr(0, before.size() - in.rest().size()) : "";
}

// Whether `update` has the fields of `stored`, in their order and with their sizes.
bool HasShapeOf(std::string_view update, std::string_view stored) {
  if (update.size() != stored.size()) return false;
  net::ByteReader in(update);
  for (Value value; !in.empty();) {
    const char* head = in.rest().begin();
    if (!ReadField(in, value)) return false;
    // A few bytes, for which a loop is quicker than a call.
    for (const char* other = stored.begin() + (head - update.begin());
         head != value.bytes.begin();) {
      if (*head++ != *other++) return false;
    }
  }
  return true;
}

[[gnu::always_inline]] inline Event ParseOwn(std::string_view log) {
  Event event;
  CHECK(ParseEvent(log.substr(0, RecordSize(log)), event));
  return event;
}

}  // namespace

void MergeValues(std::string_view update, std::string& payload) {
  net::ByteReader name(payload);
  name.String();
  const size_t first = payload.size() - name.rest().size();
  if (HasShapeOf(update, name.rest())) [[likely]] {
    update.copy(payload.data() + first, update.size());
    return;
  }
  // Updates mostly list their fields in the same order, so each search starts where the last ended.
  size_t next = first;
  const auto replace = [&](size_t from, size_t to, std::string_view wanted, std::string_view with) {
    net::ByteReader stored(std::string_view(payload).substr(from, to - from));
    Value old;
    for (std::string_view field; !(field = TakeField(stored, old)).empty();) {
      if (old.name != wanted) continue;
      const size_t at = field.data() - payload.data();
      payload.replace(at, field.size(), with);
      next = at + with.size();
      return true;
    }
    return false;
  };
  net::ByteReader in(update);
  Value value;
  for (std::string_view field; !(field = TakeField(in, value)).empty();) {
    if (!replace(next, payload.size(), value.name, field) &&
        !replace(first, next, value.name, field)) {
      next = payload.append(field).size();
    }
  }
}

void History::Fold(const Event& event, std::string_view payload) {
  if (event.kind == Kind::kUpdate) {
    MergeValues(payload, objects_.Find(event.object)->payload);
  } else if (event.kind == Kind::kDiscover) {
    objects_.Add(event.object, {event.class_id, event.timestamped, std::string(payload)});
  } else if (event.kind == Kind::kRemove) {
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
  for (std::string_view rest = log_.view(); !rest.empty(); rest.remove_prefix(RecordSize(rest))) {
    visit(ParseOwn(rest));
  }
}

}  // namespace lrd::core
