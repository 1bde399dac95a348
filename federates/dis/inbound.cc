#include "federates/dis/inbound.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace lrd::dis {
namespace {

constexpr Duration kBurst = std::chrono::seconds(1);
// A timestamp that is further behind than this is taken for a clock that has been set.
constexpr Duration kReordering = std::chrono::seconds(1);

bool IsJustBefore(uint32_t timestamp, uint32_t last) {
  const uint32_t behind = (last | 1) - (timestamp | 1);  // It wraps with the hour.
  return behind != 0 && behind < ClockTime::From(kReordering).timestamp;
}

}  // namespace

void Inbound::OnDatagram(std::string_view datagram, Instant now, double rate) {
  while (!datagram.empty()) {
    absl::StatusOr<Pdu> pdu = TakePdu(datagram);
    if (!pdu.ok()) {
      Count(absl::IsUnimplemented(pdu.status()) ? Skip::kUnsupported : Skip::kMalformed,
            pdu.status().message());
    } else if (pdu->header.exercise != settings_.exercise) {
      Count(Skip::kOtherExercise, absl::StrCat("it is of exercise ", pdu->header.exercise));
    } else if (outbound_.IsEcho(pdu->body)) {
      Count(Skip::kEcho,
            "it has this bridge's ids; unless it is an echo, give the bridge another site or "
            "application");
    } else if (!Spend(now)) {
      Count(Skip::kOverRate, "more than max_pdus_per_second are coming");
    } else if (auto* state = std::get_if<EntityState>(&pdu->body)) {
      OnEntityState(std::move(*state), pdu->header.timestamp, now, rate);
    } else {
      ++taken_;
      delegate_.OnEvent(pdu->body);
    }
  }
}

bool Inbound::Spend(Instant now) {
  const Instant busy_until =
      std::max(busy_until_, now) +
      Duration(std::chrono::seconds(1)) / static_cast<int64_t>(settings_.max_pdus_per_second);
  if (busy_until > now + kBurst) return false;
  busy_until_ = busy_until;
  return true;
}

void Inbound::OnEntityState(EntityState state, uint32_t timestamp, Instant now, double rate) {
  const auto known = entities_.find(state.id);
  const bool is_new = known == entities_.end();
  if (!is_new && now < known->second.heard_at + kReordering &&
      IsJustBefore(timestamp, known->second.timestamp)) {
    return Count(Skip::kStale, "a later one of its entity came first");
  }
  if (is_new && !state.deactivated && entities_.size() >= settings_.max_entities) {
    return Count(Skip::kOverEntities, "the exercise has more entities than max_entities");
  }
  ++taken_;
  if (is_new && state.deactivated) return;
  const Motion motion = std::exchange(state.motion, SpeedUp(state.motion, 1 / rate));
  const Id id = state.id;
  delegate_.OnEntity(state, is_new ? nullptr : &known->second.told);
  if (state.deactivated) {
    entities_.erase(known);
    delegate_.OnEntityGone(id);
  } else {
    entities_[id] = {std::move(state), motion, rate, timestamp, now, now};
  }
}

void Inbound::OnTick(Instant now) {
  for (auto entry = entities_.begin(); entry != entities_.end();) {
    Entity& entity = entry->second;
    if (now >= entity.heard_at + settings_.timeout) {
      delegate_.OnEntityGone(entry->first);
      entry = entities_.erase(entry);
      continue;
    }
    ++entry;
    if (settings_.extrapolate_every == Duration(0) ||
        now < entity.told_at + settings_.extrapolate_every)
      continue;
    EntityState state = entity.told;
    state.motion =
        SpeedUp(Extrapolate(entity.motion, Seconds(now - entity.heard_at)), 1 / entity.rate);
    if (state.motion != entity.told.motion) delegate_.OnEntity(state, &entity.told);
    entity.told = std::move(state);
    entity.told_at = now;
  }
}

void Inbound::Count(Skip skip, std::string_view cause) {
  if (skipped_[static_cast<int>(skip)]++ == 0) delegate_.OnSkip(skip, cause);
}

}  // namespace lrd::dis
