#include "tests/sim/player.h"

#include "absl/strings/str_cat.h"

namespace lrd::sim {
namespace {

using Kind = Event::Kind;
using Blocked = core::FlowControl::Blocked;

std::string Filling(int value, size_t size) {
  std::string bytes(size, '\0');
  for (size_t i = 0; i < size; ++i) bytes[i] = static_cast<char>(value + i * 7 + size);
  return bytes;
}

}  // namespace

Player::Player(core::Engine* engine, const Scenario& scenario, const Part* saved, Life* life,
               Record* record)
    : engine_(*engine),
      life_(*life),
      record_(*record),
      mind_(saved != nullptr ? saved->mind : Mind{Model(*life->role, scenario.model_seed)}),
      resuming_(saved != nullptr) {
  const Role& role = *life_.role;
  if (saved != nullptr) {
    engine_.Restore(saved->engine);
    life_.told = saved->told;
    for (const auto& [id, class_id] : saved->mind.subscribed) Subscribe(class_id);
  } else if (scenario.trade != Scenario::Trade::kNone) {
    mind_.trader.emplace(role, scenario.trade, scenario.model_seed);
  }
  for (int class_id = 0; class_id < kClasses; ++class_id) {
    if (role.publishes[class_id]) {
      published_[class_id] =
          *engine_.Publish(absl::StrCat(class_id), class_id != kReceiveOrderClass);
    }
    if (role.subscribes[class_id] && saved == nullptr) Subscribe(class_id);
  }
  if (role.wants_departures) engine_.WantDepartures();
  if (mind_.trader) mind_.trader->SetUp(engine_);
  if (saved == nullptr) {
    for (const Turn::Action& action : mind_.model.Begin().actions) Do(action, kNever);
  }
  engine_.Fail(engine_.EndSetUp());
}

void Player::Subscribe(int class_id) {
  mind_.subscribed[*engine_.Subscribe(absl::StrCat(class_id))] = class_id;
}

void Player::Start(Duration time, Instant now) {
  life_.start = Tag{time};
  life_.started = now;
  for (Life::Sent& sent : life_.sent) {
    sent.event.tag = life_.start;
    sent.when = now;
  }
  engine_.Start(time);
}

bool Player::Play(Instant now, Random& random) {
  if (now < busy_until_ || life_.drained != kNever) return false;
  if (life_.resigned != kNever) {
    if (engine_.IsDrained()) life_.drained = now;
    return false;
  }
  if (!in_turn_) return Wait(now, random);
  for (; next_action_ < mind_.turn.actions.size(); ++next_action_) {
    const Turn::Action& action = mind_.turn.actions[next_action_];
    const bool wait = action.event.IsMessage() && engine_.IsBacklogged();
    engine_.set_blocked(wait ? Blocked::kSending : Blocked::kNo);
    if (wait) return false;
    Do(action, now);
  }
  if (mind_.trader) mind_.trader->EndTurn(engine_, mind_.turn.next_event);
  if (mind_.turn.limit) {
    Request();
  } else {
    TakeDeliveries();
    life_.resigned = now;
    engine_.Resign();
  }
  in_turn_ = false;
  return true;
}

void Player::Request() { engine_.Request(*mind_.turn.limit, mind_.turn.next_event); }

bool Player::Wait(Instant now, Random& random) {
  const bool delivered = engine_.has_deliveries();
  TakeDeliveries();
  if (engine_.saver().wants_state()) {
    Part part{{}, mind_, life_.told};
    if (engine_.saver().Store(part.engine)) stored_ = std::make_shared<Part>(std::move(part));
    return true;
  }
  if (life_.started == kNever || engine_.time().pending()) return delivered;
  life_.granted = engine_.time().granted();
  if (std::exchange(resuming_, false)) {
    Request();
    return true;
  }
  life_.told.push_back({{.tag = life_.granted}});
  if (mind_.trader) mind_.trader->OnGrant(engine_, life_.granted);
  mind_.turn = mind_.model.OnGrant(life_.granted);
  in_turn_ = true;
  next_action_ = 0;
  busy_until_ = now + random.UpTo(life_.role->computing);
  return true;
}

void Player::Finish() {
  if (!mind_.trader) return;
  life_.deeds = mind_.trader->deeds;
  std::ranges::copy(mind_.trader->complaints, std::back_inserter(record_.complaints));
}

void Player::Do(const Turn::Action& action, Instant now) {
  const Event& event = action.event;
  const std::vector<Field> fields = {{"value", event.value},
                                     {"filling", Filling(event.value, action.size)}};
  core::Outbox& outbox = engine_.outbox();
  absl::Status status;
  if (event.kind == Kind::kInteraction)
    status = outbox.Send(published_[event.class_id], fields, action.at);
  if (event.kind == Kind::kUpdate)
    status = outbox.Update(mind_.own_objects[event.object], fields, action.at);
  if (event.kind == Kind::kRemove) status = outbox.Remove(mind_.own_objects[event.object]);
  if (event.kind == Kind::kDiscover) {
    const auto id = outbox.Register(published_[event.class_id], absl::StrCat(event.object), fields);
    mind_.own_objects[event.object] = id.value_or(0);
    status = id.status();
  }
  if (event.kind == Kind::kSetLookahead) status = engine_.SetLookahead(*action.at);
  if (event.kind == Kind::kSubscribe) Subscribe(event.class_id);
  if (event.kind == Kind::kUnsubscribe) {
    mind_.subscribed.erase(*engine_.Unsubscribe(absl::StrCat(event.class_id)));
    life_.told.push_back({{.kind = event.kind, .timestamped = false, .class_id = event.class_id}});
  }
  if (!status.ok())
    record_.complaints.push_back(
        absl::StrCat(event.ToString(), " was refused: ", status.message()));
  if (event.IsMessage()) life_.sent.push_back({event, now});
}

void Player::TakeDeliveries() {
  net::ByteQueue batch;
  engine_.TakeDeliveries(batch);
  size_t next = 0;
  core::VisitDeliveries(batch, next, [&](const core::Delivery& delivery, std::string_view payload) {
    if (mind_.trader && mind_.trader->OnDelivery(engine_, delivery, payload)) return;
    const bool departure =
        delivery.kind == core::Kind::kLost || delivery.kind == core::Kind::kGoodbye;
    if (departure && !life_.role->wants_departures) return;
    net::ByteReader in(payload);
    Life::Told told{
        {.timestamped = delivery.timestamped, .tag = delivery.tag, .sender = *delivery.sender},
        delivery.member};
    Event& event = told.event;
    if (core::IsMessage(delivery.kind)) {
      if (!mind_.subscribed.contains(delivery.subscription)) return;
      event.kind = static_cast<Kind>(static_cast<int>(delivery.kind) - 1);
      event.class_id = mind_.subscribed[delivery.subscription];
      if (event.kind == Kind::kDiscover || event.kind == Kind::kRemove) {
        mind_.known_objects[delivery.object] = std::stoi(std::string(in.String()));
      }
      event.object = mind_.known_objects[delivery.object];
      if (Value value; core::ReadField(in, value)) {
        event.value = net::ByteReader(value.bytes).Fixed<int64_t>();
        if (!core::ReadField(in, value) ||
            value.bytes != Filling(event.value, value.bytes.size())) {
          record_.complaints.push_back(event.ToString() + " arrived damaged");
        }
      }
    } else if (delivery.kind == core::Kind::kLost) {
      event.kind = Kind::kLost;
      told.complete_before = in.Fixed<core::LossDetail>().complete_before;
    } else {
      event.kind = delivery.kind == core::Kind::kGoodbye ? Kind::kGoodbye : Kind::kMissed;
    }
    mind_.model.OnEvent(event);
    life_.told.push_back(std::move(told));
  });
}

}  // namespace lrd::sim
