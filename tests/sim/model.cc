#include "tests/sim/model.h"

#include "absl/strings/str_format.h"

namespace lrd::sim {

using Kind = Event::Kind;

std::string Event::ToString() const {
  constexpr const char* kNames[] = {"interaction",  "discovery",      "update",   "removal",
                                    "grant",        "goodbye",        "loss",     "miss",
                                    "subscription", "unsubscription", "lookahead"};
  return absl::StrFormat("%s(%s, from %s, class %d, object %d, value %d)",
                         kNames[static_cast<int>(kind)], timestamped ? tag.ToString() : "untimed",
                         sender, class_id, object, value);
}

Model::Model(const Role& role, uint64_t seed) : role_(role), random_(seed) {
  for (const char letter : role.name) random_.Stir(letter);
}

Turn Model::Begin() {
  Turn turn;
  for (int class_id = 0; class_id < kClasses; ++class_id) {
    if (!role_.publishes[class_id] || random_.Percent(40)) continue;
    const bool object = random_.Percent(70);
    turn.actions.push_back(Message(object ? Kind::kDiscover : Kind::kInteraction, class_id,
                                   object ? ++last_object_ : 0, /*may_delay=*/false));
  }
  return turn;
}

void Model::OnEvent(const Event& event) {
  if (!event.timestamped || !role_.constrained) return;
  random_.Stir(event.value * 8 + static_cast<int>(event.kind));
  random_.Stir(event.sender.back());
}

Turn Model::OnGrant(Tag tag) {
  earliest_ = std::max(earliest_, tag.After(role_.lookahead));
  Turn turn;
  if (tag.IsForever()) return turn;
  if (role_.changes_lookahead && random_.Percent(20)) {
    role_.lookahead = Duration(random_.Pick({0, 1, 4, 12}));
    earliest_ = std::max(earliest_, tag.After(role_.lookahead));
    turn.actions.push_back({.event = {.kind = Kind::kSetLookahead}, .at = role_.lookahead});
  }
  if (role_.changes_subscriptions && random_.Percent(25)) {
    const int class_id = random_.Below(kClasses);
    const bool now_subscribed = role_.subscribes.flip(class_id)[class_id];
    turn.actions.push_back(
        {{.kind = now_subscribed ? Kind::kSubscribe : Kind::kUnsubscribe, .class_id = class_id}});
  }
  for (int n = random_.Below(4); n > 0 && sent_ < role_.messages && role_.publishes.any(); --n)
    Act(turn);
  if (tag.time < role_.until) Request(tag, turn);
  return turn;
}

void Model::Act(Turn& turn) {
  const int choice = random_.Below(10);
  if (choice < 5 && !objects_.empty()) {
    const auto [id, object] = *std::next(objects_.begin(), random_.Below(objects_.size()));
    turn.actions.push_back(
        Message(choice == 0 ? Kind::kRemove : Kind::kUpdate, object.class_id, id, choice != 0));
    return;
  }
  int class_id = random_.Below(kClasses);
  while (!role_.publishes[class_id]) class_id = (class_id + 1) % kClasses;
  const bool object = choice == 9;
  turn.actions.push_back(Message(object ? Kind::kDiscover : Kind::kInteraction, class_id,
                                 object ? ++last_object_ : 0, !object));
}

Turn::Action Model::Message(Kind kind, int class_id, int object, bool may_delay) {
  const bool timestamped = role_.regulating && class_id != kReceiveOrderClass;
  Turn::Action action{
      .event = {kind, timestamped, earliest_, role_.name, class_id, object, ++sent_},
      .size = random_.Below(role_.largest_message + 1)};
  Tag& tag = action.event.tag;
  if (timestamped && may_delay && random_.Percent(30)) {
    action.at = earliest_.time + Duration(random_.Below(15));
    tag = std::max(earliest_, Tag{*action.at});
  }
  if (kind == Kind::kRemove) {
    tag = std::max(tag, objects_.extract(object).mapped().last);
    action.event.value = 0;
  } else if (object != 0) {
    objects_[object] = {class_id, std::max(tag, objects_[object].last)};
  }
  if (timestamped) latest_ = std::max(latest_, tag);
  return action;
}

void Model::Request(Tag now, Turn& turn) {
  turn.next_event = role_.step == Duration(0);
  const int choice = random_.Below(10);
  if (!turn.next_event) {
    turn.limit = Tag{now.time + role_.step};
  } else if (choice < 3) {
    turn.limit = Tag::Forever();
  } else if (choice < 5 && now.microstep != Tag::kLastMicrostep) {
    turn.limit = Tag{now.time, Tag::kLastMicrostep};  // The rest of this instant.
  } else {
    turn.limit = Tag{now.time + Duration(1 + random_.Below(20))};
  }
}

}  // namespace lrd::sim
