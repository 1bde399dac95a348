#include "federates/sdk/journal.h"

#include <algorithm>
#include <utility>

#include "federates/sdk/core/records.h"

namespace lrd::sdk {

using Kind = Call::Kind;

Journal::Journal(Session* session, const Dispatcher* dispatcher,
                 std::function<Time()> simulation_time)
    : driver_(session->driver()),
      engine_(driver_.engine()),
      dispatcher_(*dispatcher),
      simulation_time_(std::move(simulation_time)) {
  const Driver::Lock lock = driver_.Acquire();
  const core::Config& config = engine_.parts().config;
  if (!session->assignment().settings().recorded() || config.observer) return;
  class_id_ = engine_.Publish(kCallClass, /*timestamped=*/false).value_or(0);
  Add({.kind = Kind::kJoin,
       .flags = static_cast<uint8_t>((config.regulating ? Call::kTimestamped : 0) |
                                     (config.constrained ? Call::kConstrained : 0)),
       .object = config.incarnation});
  AddLookahead();
}

void Journal::WriteMessage(Kind kind, uint32_t class_id, ObjectId object, Fields fields,
                           std::string_view name) {
  const core::Outbox& outbox = engine_.outbox();
  if (outbox.is_repeating()) return;
  const std::string number = kind == Kind::kDiscover && name.empty() ? outbox.LastNumber() : "";
  Write({.kind = kind,
         .flags = outbox.last_was_timestamped() ? Call::kTimestamped : Call::kNone,
         .tag = outbox.last_tag(),
         .object = object,
         .class_name = engine_.parts().publisher.Find(class_id)->name,
         .name = number.empty() ? name : number},
        fields);
}

void Journal::AddOwnership(Kind kind, ObjectId object, const Attributes& attributes,
                           std::string_view to) {
  if (!is_on()) return;
  std::vector<Field> fields;
  fields.reserve(attributes.size());
  for (const std::string& attribute : attributes) fields.emplace_back(attribute, Bytes(""));
  Write({.kind = kind, .object = object, .name = to}, fields);
}

void Journal::AddLookahead() {
  Add({.kind = Kind::kSetLookahead,
       .object = static_cast<uint64_t>(engine_.time().lookahead().count())});
}

void Journal::WriteGrant(model::Tag tag, bool next_event) {
  now_ = tag;
  request_.reset();
  dispatched_at_grant_ = dispatcher_.dispatched();
  Release(started_ ? engine_.time().firm() : tag);
  const bool first = !std::exchange(started_, true);
  Write({.kind = next_event && !first ? Kind::kReachedEvent : Kind::kAdvanced}, {});
}

void Journal::AddResignation() {
  Add({.kind = Kind::kResign});
  Release(engine_.time().firm());
}

void Journal::Write(Call call, Fields fields) {
  if (engine_.parts().resigned || !engine_.failure().ok()) return;
  const core::Config& config = engine_.parts().config;
  if (request_ && config.regulating) Write(*std::exchange(request_, std::nullopt), {});
  if (call.kind > Kind::kRemove && call.kind < Kind::kJoin && config.regulating) {
    call.flags = Call::kTimestamped;
    call.tag = engine_.time().firm();
  }
  const bool lands = call.kind < Kind::kJoin && (call.flags & Call::kTimestamped) != 0;
  if (!lands) {
    const bool follows = started_ && !config.regulating && !config.constrained;
    call.tag = follows ? std::max(now_, model::Tag{simulation_time_()}) : now_;
  }
  if (dispatcher_.is_dispatching() && call.kind < Kind::kRequestAdvance)
    call.callback = dispatcher_.dispatched() - dispatched_at_grant_;
  call.clock = ReadClock();

  scratch_.clear();
  AppendHead(call, scratch_);
  const size_t head = scratch_.size();
  scratch_.resize(head + core::MaxEncodedSize(fields));
  net::ByteWriter out(scratch_.data() + head);
  core::WriteFields(fields, out);
  scratch_.resize(head + out.size());
  if (!started_ || !held_.empty() || (lands && engine_.time().awaiting_event())) {
    held_.push_back(scratch_);
  } else {
    engine_.Note(class_id_, scratch_);
  }
}

std::optional<Duration> Journal::ReadClock() const {
  const clock::Reading reading = driver_.clock().Read();
  return reading.error_bound == kForever ? std::nullopt : std::optional(reading.time);
}

// Gives them their tags as Outbox::Stamp() does.
void Journal::Release(model::Tag earliest) {
  for (const std::string& held : std::exchange(held_, {})) {
    Call call = ParseCall(held).value_or(Call());
    if ((call.flags & Call::kTimestamped) != 0 || !started_)
      call.tag = std::max(call.tag, earliest);
    if (!call.clock) call.clock = ReadClock();
    scratch_.clear();
    AppendHead(call, scratch_);
    engine_.Note(class_id_, scratch_.append(call.fields));
  }
}

}  // namespace lrd::sdk
