#include "federates/sdk/dispatcher.h"

#include "absl/cleanup/cleanup.h"
#include "federates/sdk/core/fields.h"

namespace lrd::sdk {

using core::Kind;

void Dispatcher::Route(uint32_t subscription, const Handler* handler) {
  if (subscription >= handlers_.size()) handlers_.resize(subscription + 1);
  handlers_[subscription] = handler;
}

void Dispatcher::Call(absl::FunctionRef<void()> callback) {
  const absl::Cleanup done = [this, was = std::exchange(dispatching_, true)] {
    dispatching_ = was;
  };
  callback();
}

void Dispatcher::Dispatch(Time now) {
  for (; !retired_.empty(); retired_.pop_back()) *retired_.back() = {};
  if (batch_.empty()) return;
  Call([&] {
    if (!notices_.empty()) GiveNotices(now);
    core::VisitDeliveries(batch_, next_,
                          [&](const core::Delivery& delivery, std::string_view payload) {
                            if (core::IsMessage(delivery.kind)) [[likely]] {
                              OnMessage(delivery, payload, now);
                            } else {
                              OnOther(delivery, payload, now);
                            }
                          });
  });
  batch_.Clear();
  next_ = 0;
}

void Dispatcher::OnMessage(const core::Delivery& delivery, std::string_view payload, Time now) {
  if (delivery.subscription >= handlers_.size() || handlers_[delivery.subscription] == nullptr)
    return;
  const Handler& handler = *handlers_[delivery.subscription];
  const bool gone = delivery.kind >= Kind::kRemove;
  const bool named = gone || delivery.kind == Kind::kDiscover;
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
                 : std::optional(std::max(driver_.clock().Read().time - delivery.sent, Time(0))),
      .object = delivery.object,
      .object_name = named ? in.String() : std::string_view(),
      .encoded = in.rest(),
      .schema = handler.schema};
  if (trace_ && delivery.timestamped)
    Record(message, static_cast<uint64_t>(delivery.kind), payload);
  // An update may be only of attributes that a subclass has added.
  if (handler.schema != nullptr && delivery.kind == Kind::kUpdate &&
      handler.schema->family.size() > 1 && !handler.schema->SeesAny(message.encoded) &&
      !core::FindRegion(message.encoded))
    return;
  const Callback& callback = gone ? handler.on_remove : handler.on_message;
  if (!callback) return;
  ++dispatched_;
  callback(message);
}

void Dispatcher::Record(const Message& message, uint64_t kind, std::string_view payload) {
  for (const uint64_t number : {kind, message.object, static_cast<uint64_t>(message.time.count()),
                                uint64_t{message.microstep}})
    trace_->Add(number);
  for (const std::string_view part : {message.sender, message.class_name, payload})
    trace_->Add(part);
}

void Dispatcher::OnOther(const core::Delivery& delivery, std::string_view payload, Time now) {
  if (on_ownership_) {
    const Driver::Lock lock = driver_.Acquire();
    if (driver_.engine().failure().ok()) {
      for (auto& news : driver_.engine().ownership().Take(delivery, payload))
        notices_.push_back({std::move(news), delivery});
      driver_.OnSent(driver_.engine().outbox().last_was_timestamped());
    }
  }
  if (delivery.kind != Kind::kOwnership) OnDeparture(delivery, payload, now);
  GiveNotices(now);
}

void Dispatcher::GiveNotices(Time now) {
  while (!notices_.empty()) {
    const auto [news, cause] = std::move(notices_.front());
    notices_.pop_front();
    const v1::Handover& about = news.about;
    const Ownership ownership{
        .kind = news.kind,
        .other = news.other,
        .attributes = {about.attributes().begin(), about.attributes().end()},
        .object = {.kind = Message::Kind::kDiscover,
                   .class_name = about.class_name(),
                   .sender = news.other,
                   .timestamped = cause.timestamped,
                   .time = cause.timestamped ? cause.tag.time : now,
                   .microstep = cause.tag.microstep,
                   .object = about.object(),
                   .object_name = about.object_name(),
                   .encoded = about.values(),
                   .schema = schema_ == nullptr
                                 ? nullptr
                                 : schema_->Find(about.class_name()).value_or(nullptr)}};
    if (trace_ && cause.timestamped) {
      Record(ownership.object,
             static_cast<uint64_t>(Kind::kOwnership) << 8 | static_cast<uint64_t>(news.kind),
             about.values());
      for (const std::string& attribute : ownership.attributes) trace_->Add(attribute);
    }
    ++dispatched_;
    const auto callback = on_ownership_;  // It may replace itself.
    if (callback) callback(ownership);
  }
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
