#include "federates/dis/exporter.h"

#include <cmath>

#include "absl/strings/str_cat.h"

namespace lrd::dis {
namespace {

// Past this many, the earliest go out before their time.
constexpr size_t kMaxHeld = 100'000;

Record RecordOf(const Message& message) {
  Record record;
  for (const Value& value : message.values()) record.emplace_back(value.name, value.As<Datum>());
  return record;
}

std::optional<double> Coordinate(const Message& message, const std::string& attribute,
                                 double unit) {
  const std::optional<Value> value = attribute.empty() ? std::nullopt : message.Find(attribute);
  if (!value) return std::nullopt;
  const double metres = value->As<double>() * unit;
  if (!std::isfinite(metres))
    throw Error(Error::Code::kInvalidArgument, "'" + attribute + "' is not finite");
  return metres;
}

}  // namespace

Exporter::Exporter(Federate* federate, const Settings* settings, Outbound* outbound,
                   Complain complain)
    : federate_(*federate),
      settings_(*settings),
      outbound_(*outbound),
      complain_(std::move(complain)) {
  const auto subscribe = [&](std::string_view name, auto handle) {
    federate_.Subscribe(
        name, [this, handle](const Message& m) { Try(m.sender, [&] { handle(m); }); },
        [this](const Message& m) { OnRemove(m); });
  };
  for (const FlatClass& flat : settings_.classes) {
    subscribe(flat.name, [this, &flat](const Message& m) { OnFlatObject(flat, m); });
  }
  if (!federate_.HasClass(kEntityClass)) return;
  for (const std::string_view name : kAttributeClasses)
    subscribe(name, [this](const Message& m) { OnRprObject(m); });
  for (const std::string_view name : kInteractionClasses) {
    if (federate_.HasClass(name))
      subscribe(name, [this, name](const Message& m) { OnInteraction(name, m); });
  }
}

void Exporter::Release(Time time, const Moment& now) {
  while (!held_.empty() && (held_.begin()->first <= time || held_.size() > kMaxHeld)) {
    const auto due = held_.extract(held_.begin());
    Try(due.mapped().first, [&] { due.mapped().second(now); });
  }
}

void Exporter::OnTick(const Moment& now) {
  Release(now.time, now);
  for (auto& [id, object] : flat_objects_) {
    if (object.track.MaybeHalt(now.time)) Show(id, object);
  }
}

void Exporter::OnRprObject(const Message& message) {
  // What another bridge has brought in is in an exercise already.
  if (IsFromExercise(message.object_name)) return;
  const ObjectId id = message.object;
  // Apart from the values, which may be bad.
  if (message.kind == Message::Kind::kDiscover) {
    Hold(message, [this, id, name = std::string(message.object_name)](const Moment&) {
      rpr_objects_[id].name = name;
    });
  }
  Hold(message, [this, id, attributes = RecordOf(message), time = TimeOf(message)](const Moment&) {
    const auto found = rpr_objects_.find(id);
    if (found == rpr_objects_.end()) return;
    auto& [name, entity] = found->second;
    entity.Update(attributes, time);
    if (entity.is_placed()) Show(id, name, entity.state(), entity.moved_at());
  });
}

void Exporter::OnFlatObject(const FlatClass& mapping, const Message& message) {
  const auto east = Coordinate(message, mapping.east, mapping.unit);
  const auto north = Coordinate(message, mapping.north, mapping.unit);
  const auto up = Coordinate(message, mapping.up, mapping.unit);
  if (message.kind == Message::Kind::kDiscover) {
    for (const std::string& attribute : {mapping.east, mapping.north, mapping.up}) {
      if (attribute.empty() || message.Find(attribute)) continue;
      complain_(absl::StrCat("the ", mapping.name, " '", message.object_name, "' of ",
                             message.sender, " has no '", attribute, "' yet"));
    }
  }
  Hold(message, [=, this, &mapping, id = message.object, name = std::string(message.object_name),
                 time = TimeOf(message)](const Moment&) {
    FlatObject& object = flat_objects_.try_emplace(id, name, &mapping).first->second;
    if (east) object.east = east;
    if (north) object.north = north;
    if (up) object.up = *up;
    if (!object.east || !object.north || !(east || north || up)) return;
    object.track.MoveTo(FromFlat(settings_.origin, {*object.east, *object.north,
                                                    object.up + object.mapping->altitude}),
                        time);
    Show(id, object);
  });
}

void Exporter::OnRemove(const Message& message) {
  Hold(message, [this, id = message.object](const Moment& now) {
    rpr_objects_.erase(id);
    flat_objects_.erase(id);
    outbound_.Remove(id, now);
  });
}

void Exporter::OnInteraction(std::string_view class_name, const Message& message) {
  Hold(message,
       [this, interaction = Interaction{class_name, RecordOf(message)}](const Moment& now) {
         if (std::optional<Body> event = ToEvent(interaction, outbound_))
           outbound_.Send(*std::move(event), now.wall);
       });
}

void Exporter::Show(ObjectId id, const FlatObject& object) {
  Show(id, object.name,
       {.force = object.mapping->force,
        .type = object.mapping->type,
        .alternate_type = object.mapping->type,
        .motion = object.track.motion(),
        .marking = Marking::Ascii(object.name)},
       object.track.moved_at());
}

void Exporter::Show(ObjectId id, std::string_view name, const EntityState& state,
                    Duration moved_at) {
  if (const absl::Status status = outbound_.Set(id, name, state, moved_at); !status.ok())
    complain_(status.message());
}

Time Exporter::TimeOf(const Message& message) const {
  return message.timestamped ? message.time : federate_.SimulationTime();
}

void Exporter::Hold(const Message& message, Action action) {
  held_.emplace(TimeOf(message), std::pair(std::string(message.sender), std::move(action)));
}

void Exporter::Try(std::string_view sender, const std::function<void()>& work) const {
  try {
    work();
  } catch (const Error& error) {
    complain_(absl::StrCat("a message of ", sender, " cannot be read: ", error.what()));
  }
}

}  // namespace lrd::dis
