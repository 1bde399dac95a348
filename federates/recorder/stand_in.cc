#include "federates/recorder/stand_in.h"

#include <algorithm>
#include <chrono>
#include <ranges>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "federates/sdk/core/records.h"
#include "federates/sdk/errors.h"
#include "lrd/federate.h"
#include "net/status.h"

namespace lrd::recorder {
namespace {

using model::Tag;
using sdk::Call;
using Kind = Call::Kind;

// Time for the others to take what a stand-in has sent, before it is lost.
constexpr Duration kLastWords = std::chrono::milliseconds(100);

Field FieldOf(const Value& value, bool has_model) {
  switch (value.type) {
    case ValueType::kInteger:
      return {value.name, value.As<int64_t>()};
    case ValueType::kUnsigned:
      return {value.name, value.As<uint64_t>()};
    case ValueType::kReal:
      return {value.name, value.As<double>()};
    case ValueType::kText:
      return {value.name, value.bytes};
    case ValueType::kArray:
      return {value.name, value.As<Array>()};
    default:
      return has_model ? Field(value.name, Encoded{value.bytes})
                       : Field(value.name, Bytes(value.bytes));
  }
}

class Player {
 public:
  Player(Federate* federate, Recording::Reader calls, bool has_model, bool was_regulating)
      : federate_(*federate),
        calls_(std::move(calls)),
        has_model_(has_model),
        was_regulating_(was_regulating) {}

  // A loss that would fail the run is left out, since the live federates have yet to get there.
  absl::Status Run(bool may_be_lost);

 private:
  void Fetch();
  void OnCallback();
  void AdvanceTo(Tag tag, bool by_events);
  // For a call that does not wait.
  void TryNext();
  void Make(const Call& call, const Message& message);
  const std::vector<Field>& FieldsOf(const Message& message);
  Tag now() const { return {federate_.now(), federate_.microstep()}; }

  Federate& federate_;
  Recording::Reader calls_;
  const bool has_model_;
  const bool was_regulating_;
  const Event* next_ = nullptr;
  absl::Status status_;

  absl::flat_hash_map<std::string, Class> classes_;
  Tag goal_;
  uint64_t callbacks_ = 0;  // Since it reached the goal.
  bool has_skipped_ = false;
  std::vector<Field> fields_;
  Region region_;
};

void Player::Fetch() {
  const absl::StatusOr<const Event*> next = calls_.Next();
  status_ = next.status();
  next_ = next.value_or(nullptr);
}

absl::Status Player::Run(bool may_be_lost) {
  for (Fetch(); next_ != nullptr;) {
    const Kind kind = next_->call.kind;
    const Tag tag = next_->call.tag;
    if (kind == Kind::kJoin) {
      // It came late. Here it is present from the start, with nothing to say before its time.
      if (tag.time > Time(0) && federate_.incarnation() == 1) {
        federate_.SetLookahead(tag.time);
        federate_.Start();
        federate_.SetLookahead(Time(1));
      }
      Fetch();
    } else if (kind == Kind::kAdvanced || kind == Kind::kReachedEvent) {
      Fetch();
      AdvanceTo(tag, kind == Kind::kReachedEvent);
    } else if (!was_regulating_ && tag.time > now().time && !federate_.finished()) {
      AdvanceTo({tag.time}, /*by_events=*/false);
    } else if (kind == Kind::kSynchronize) {
      const std::string label(next_->call.name);
      Fetch();
      federate_.Synchronize(label);
    } else if (kind == Kind::kResign) {
      return absl::OkStatus();
    } else if (kind == Kind::kLost && may_be_lost) {
      // Its last grant may not have been recorded.
      AdvanceTo({tag.time - federate_.lookahead()}, /*by_events=*/false);
      for (const Instant end = Now() + kLastWords; Now() < end;) federate_.Poll(end - Now());
      return absl::AbortedError("it was lost in the recording");
    } else {
      TryNext();
    }
  }
  // The recording breaks off. Resigning now would remove objects that were still there.
  if (status_.ok()) federate_.AdvanceTo(kForever);
  return status_;
}

void Player::AdvanceTo(Tag tag, bool by_events) {
  goal_ = tag;
  callbacks_ = 0;
  federate_.Start();
  while (federate_.advancing()) federate_.Poll(kForever);
  while (now().time < tag.time &&
         (by_events ? federate_.NextEvent(tag.time) : federate_.AdvanceTo(tag.time))) {
  }
  while (now() < tag && federate_.Iterate()) {
  }
}

void Player::OnCallback() {
  if (now() < goal_) return;
  ++callbacks_;
  while (next_ != nullptr && next_->call.callback != 0 && next_->call.callback <= callbacks_)
    TryNext();
}

void Player::TryNext() {
  try {
    Make(next_->call, next_->message);
  } catch (const Error& error) {
    const Error::Code code = error.code();
    if (code != Error::Code::kInvalidArgument && code != Error::Code::kNotFound &&
        code != Error::Code::kAlreadyExists && code != Error::Code::kWrongState)
      throw;
    if (!std::exchange(has_skipped_, true)) {
      absl::FPrintF(
          stderr, "the run has left the recording: the stand-in cannot repeat its '%s' at %s: %s\n",
          KindName(next_->call.kind), now().ToString(), error.what());
    }
  }
  Fetch();
}

const std::vector<Field>& Player::FieldsOf(const Message& message) {
  fields_.clear();
  net::ByteReader in(message.encoded);
  for (Value value; core::ReadField(in, value);) {
    if (value.type != ValueType::kRegion) {
      fields_.push_back(FieldOf(value, has_model_));
    } else {
      region_ = message.region().value_or(Region());
      fields_.emplace_back(region_);
    }
  }
  return fields_;
}

void Player::Make(const Call& call, const Message& message) {
  const bool later = message.timestamped && call.tag.time > federate_.earliest_send();
  const auto callback_if = [&](Call::Flag flag) -> Federate::Callback {
    if ((call.flags & flag) == 0) return nullptr;
    return [this](const Message&) { OnCallback(); };
  };
  const auto attributes = [&] {
    Attributes names;
    for (const Value& value : message.values()) names.emplace_back(value.name);
    return names;
  };
  switch (call.kind) {
    case Kind::kInteraction:
      return later ? federate_.SendAt(call.tag.time, classes_[call.class_name], FieldsOf(message))
                   : federate_.Send(classes_[call.class_name], FieldsOf(message));
    case Kind::kDiscover:
      federate_.Register(classes_[call.class_name], call.name, FieldsOf(message));
      return;
    case Kind::kUpdate:
      return later ? federate_.UpdateAt(call.tag.time, call.object, FieldsOf(message))
                   : federate_.Update(call.object, FieldsOf(message));
    case Kind::kRemove:
      return federate_.Remove(call.object);
    case Kind::kOffer:
      return federate_.Offer(call.object, attributes());
    case Kind::kAcquire:
      return federate_.Acquire(call.object, attributes());
    case Kind::kTransfer:
      return federate_.Transfer(call.object, call.name, attributes());
    case Kind::kRequestValues:
      return federate_.RequestValues(call.object);
    case Kind::kMoveRegion:
      return federate_.MoveRegion(call.class_name, message.region().value_or(Region()));
    case Kind::kPublish:
      classes_[call.class_name] = federate_.Publish(
          call.class_name, message.timestamped ? Order::kTimestamp : Order::kReceive);
      return;
    case Kind::kSubscribe:
      if (const std::optional<Region> region = message.region())
        return federate_.Subscribe(call.class_name, *region, callback_if(Call::kOnMessage),
                                   callback_if(Call::kOnRemove));
      return federate_.Subscribe(call.class_name, callback_if(Call::kOnMessage),
                                 callback_if(Call::kOnRemove));
    case Kind::kUnsubscribe:
      return federate_.Unsubscribe(call.class_name);
    case Kind::kOnDeparture:
      if (call.flags == 0) return federate_.OnDeparture(nullptr);
      return federate_.OnDeparture([this](const Departure&) { OnCallback(); });
    case Kind::kOnOwnership:
      return federate_.OnOwnership([this](const Ownership&) { OnCallback(); });
    case Kind::kSetLookahead:
      if (was_regulating_) federate_.SetLookahead(Time(call.object));
      return;
    case Kind::kRequestAdvance:
      return federate_.RequestAdvanceTo(Time(call.object));
    case Kind::kRequestEvent:
      return federate_.RequestNextEvent(Time(call.object));
    default:
      return;
  }
}

}  // namespace

absl::Status StandIn(Recording& recording, Options where) try {
  const auto& members = recording.members();
  const auto find = [&](uint32_t incarnation) {
    return std::ranges::find_if(members, [&](const auto& entry) {
      return entry.second.name == where.name && entry.second.incarnation >= incarnation;
    });
  };
  if (find(1) == members.end())
    return absl::NotFoundError(absl::StrCat(recording.path(), " has no federate ", where.name));
  // One that only followed the run now holds the others back, so that what it sent reaches them at
  // about the same time as it did.
  const bool was_regulating = find(1)->second.regulating;
  where.regulating =
      std::ranges::any_of(std::views::values(members), &Recording::Member::regulating);
  where.constrained = find(1)->second.constrained || where.regulating != was_regulating;
  where.lookahead = Time(1);
  // The federate that is being debugged may stand still for long, and the recorded one kept within
  // its own limits.
  where.log = [](const std::string&) {};
  where.max_step_bytes = SIZE_MAX / 2;
  where.max_microsteps = UINT32_MAX;
  Federate federate(where);
  const auto member = find(federate.incarnation());
  if (member == members.end()) return absl::OkStatus();
  LRD_ASSIGN_OR_RETURN(Recording::Reader calls, recording.ReadCalls(member->first));
  Player player(&federate, std::move(calls), recording.schema() != nullptr, was_regulating);
  absl::Status status =
      player.Run(std::ranges::any_of(recording.task().roster(), [&](const v1::Role& role) {
        return role.name() == where.name && role.terms().on_loss() != v1::LOSS_POLICY_FAIL;
      }));
  // While the player is still there for any callback.
  status.ok() ? federate.Resign() : federate.Abandon(status.message());
  return status;
} catch (const Error& error) {
  return {sdk::StatusCodeOf(error.code()), error.what()};
}

}  // namespace lrd::recorder
