#include "federates/sdk/dispatcher.h"

#include "absl/cleanup/cleanup.h"

namespace lrd::sdk {

using core::Kind;

void Dispatcher::Add(std::string class_name, Callback on_message, Callback on_remove) {
  handlers_.push_back({std::move(class_name), std::move(on_message), std::move(on_remove)});
}

void Dispatcher::Dispatch(Time now) {
  if (batch_.empty()) return;
  dispatching_ = true;
  const absl::Cleanup done = [this] { dispatching_ = false; };
  core::VisitDeliveries(batch_, next_,
                        [&](const core::Delivery& delivery, std::string_view payload) {
                          if (core::IsMessage(delivery.kind)) {
                            OnMessage(delivery, payload, now);
                          } else {
                            OnDeparture(delivery, payload, now);
                          }
                        });
  batch_.Clear();
  next_ = 0;
}

void Dispatcher::OnMessage(const core::Delivery& delivery, std::string_view payload, Time now) {
  const Handler& handler = handlers_[delivery.subscription - 1];
  if (!handler.active) return;
  const bool named = delivery.kind == Kind::kDiscover || delivery.kind == Kind::kRemove;
  net::ByteReader in(payload);
  const Message message{
      .kind = static_cast<Message::Kind>(static_cast<int>(delivery.kind) - 1),
      .class_name = handler.class_name,
      .sender = *delivery.sender,
      .timestamped = delivery.timestamped,
      .time = delivery.timestamped ? delivery.tag.time : now,
      .microstep = delivery.tag.microstep,
      .age = delivery.sent == Time(0)
                 ? std::nullopt
                 : std::optional(std::max(clock_.Read().time - delivery.sent, Time(0))),
      .object = delivery.object,
      .object_name = named ? in.String() : std::string_view(),
      .encoded = in.rest()};
  if (trace_ && delivery.timestamped) {
    for (const std::string_view part : {message.sender, message.class_name, payload})
      trace_->Add(part);
    for (const uint64_t number :
         {static_cast<uint64_t>(delivery.kind), delivery.object,
          static_cast<uint64_t>(message.time.count()), uint64_t{message.microstep}}) {
      trace_->Add(number);
    }
  }
  const Callback& callback =
      delivery.kind == Kind::kRemove ? handler.on_remove : handler.on_message;
  if (!callback) return;
  ++dispatched_;
  callback(message);
}

void Dispatcher::OnDeparture(const core::Delivery& delivery, std::string_view payload, Time now) {
  Departure departure{.name = *delivery.sender,
                      .time = delivery.timestamped ? delivery.tag.time : now};
  if (delivery.kind == Kind::kMissed) departure.kind = Departure::Kind::kMissed;
  if (delivery.kind == Kind::kLost) {
    const auto detail = net::ByteReader(payload).Fixed<core::LossDetail>();
    departure.kind = detail.restarting ? Departure::Kind::kRestarting : Departure::Kind::kLost;
    departure.complete_before = std::max(detail.complete_before.time, Time(0));
  }
  if (!on_departure_) return;
  ++dispatched_;
  const auto callback = on_departure_;  // It may replace itself.
  callback(departure);
}

}  // namespace lrd::sdk
