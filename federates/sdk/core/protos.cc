#include "federates/sdk/core/protos.h"

namespace lrd::core {

Tag FromProto(const v1::Tag& tag) { return {Duration(tag.ns()), tag.microstep()}; }

v1::Tag ToProto(const Tag& tag) {
  v1::Tag proto;
  proto.set_ns(tag.time.count());
  proto.set_microstep(tag.microstep);
  return proto;
}

v1::SavedEvent ToProto(const Event& event, std::string_view payload) {
  v1::SavedEvent saved;
  saved.set_kind(static_cast<uint32_t>(event.kind));
  saved.set_timestamped(event.timestamped);
  saved.set_id(event.class_id);
  *saved.mutable_tag() = ToProto(event.tag);
  saved.set_count(event.count);
  saved.set_object(event.object);
  saved.set_payload(payload);
  return saved;
}

v1::SavedEvent ToProto(const Delivery& delivery, std::string_view payload) {
  v1::SavedEvent saved =
      ToProto(Event{delivery.kind, delivery.timestamped, 0, delivery.subscription, delivery.tag,
                    delivery.count, delivery.object},
              payload);
  saved.set_sender(*delivery.sender);
  return saved;
}

Event EventOf(const v1::SavedEvent& saved) {
  return {.kind = static_cast<Kind>(saved.kind()),
          .timestamped = saved.timestamped(),
          .class_id = saved.id(),
          .tag = FromProto(saved.tag()),
          .count = saved.count(),
          .object = saved.object(),
          .payload = saved.payload()};
}

Delivery DeliveryOf(const v1::SavedEvent& saved, const std::string* sender) {
  const Event event = EventOf(saved);
  return {.kind = event.kind,
          .timestamped = event.timestamped,
          .subscription = event.class_id,
          .size = static_cast<uint32_t>(event.payload.size()),
          .sender = sender,
          .tag = event.tag,
          .count = event.count,
          .object = event.object};
}

}  // namespace lrd::core
