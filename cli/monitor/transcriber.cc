#include "cli/monitor/transcriber.h"

#include "net/status.h"

namespace lrd::monitor {

using Kind = recorder::Event::Kind;

Transcriber::Transcriber(const v1::Task& task, Tape* tape) : tape_(*tape) {
  for (const v1::Role& role : task.roster()) {
    if (role.terms().bequeaths()) bequeathing_.insert(role.name());
    restored_ |= role.has_saved();
  }
}

absl::Status Transcriber::OnEvent(const recorder::Event& event, Time time) {
  Message message = event.message;
  message.time = time;
  if (event.is_message()) return OnMessage(message);
  const Kind kind = event.call.kind;
  if (kind == Kind::kResign || kind == Kind::kLost) return OnDeparture(message.sender, time);
  // A call with attributes only lends them.
  const auto found = objects_.find(message.object);
  if (found == objects_.end() || !event.call.fields.empty()) return absl::OkStatus();
  Held& held = found->second;
  if (kind == Kind::kOffer) held.offered = true;
  if (kind == Kind::kTransfer || (kind == Kind::kAcquire && held.offered)) {
    held.holder = kind == Kind::kTransfer ? event.call.name : message.sender;
    held.offered = false;
  }
  return absl::OkStatus();
}

absl::Status Transcriber::OnMessage(Message message) {
  // It was registered before the checkpoint, and so before the recording.
  if (restored_ && message.kind == Message::Kind::kUpdate && !objects_.contains(message.object))
    message.kind = Message::Kind::kDiscover;
  if (message.kind == Message::Kind::kDiscover) {
    objects_[message.object] = {std::string(message.sender), std::string(message.class_name)};
  } else {
    message.object_name = {};
  }
  if (message.kind == Message::Kind::kRemove) objects_.erase(message.object);
  return tape_.Append(message);
}

absl::Status Transcriber::OnDeparture(std::string_view name, Time time) {
  for (auto entry = objects_.begin(); entry != objects_.end();) {
    const auto current = entry++;
    auto& [id, held] = *current;
    if (held.holder != name) continue;
    if (bequeathing_.contains(name)) {
      held.offered = true;
      continue;
    }
    LRD_RETURN_IF_ERROR(tape_.Append({.kind = Message::Kind::kRemove,
                                      .class_name = held.class_name,
                                      .sender = name,
                                      .time = time,
                                      .object = id}));
    objects_.erase(current);
  }
  return tape_.AppendDeparture(name, time);
}

}  // namespace lrd::monitor
