#include "federates/dis/outbound.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"

namespace lrd::dis {
namespace {

// How often an entity with no updates is compared with its last PDU.
constexpr Duration kCheckEvery = std::chrono::milliseconds(100);
constexpr Duration kRepeatWindow = std::chrono::seconds(2);
// Half of the numbers, so that none is in use twice.
constexpr size_t kEventsKept = 1 << 15;

}  // namespace

absl::Status Outbound::Set(uint64_t object, std::string_view name, EntityState state,
                           Duration moved_at) {
  if (!by_object_.contains(object)) {
    const auto holder = entities_.find(state.id);
    const bool taken = holder != entities_.end() && !holder->second.removed_at;
    const std::optional<Id> id = state.id.number == 0 || taken ? FreeId() : state.id;
    if (!id)
      return absl::ResourceExhaustedError(
          absl::StrCat("all ", kLastNumber, " entity numbers are in use"));
    if (holder != entities_.end() && !taken) Forget(holder);
    by_object_[object] = by_name_[std::string(name)] = *id;
    entities_[*id].name = name;
  }
  state.id = by_object_[object];
  Entity& entity = entities_[state.id];
  entity.state = std::move(state);
  entity.moved_at = moved_at;
  entity.check_at = Instant::min();
  return absl::OkStatus();
}

std::optional<Id> Outbound::FreeId() {
  for (int tries = 0; tries < kLastNumber && entities_.size() < kLastNumber; ++tries) {
    last_entity_ = last_entity_ % kLastNumber + 1;
    if (!entities_.contains(settings_.OwnId(last_entity_))) return settings_.OwnId(last_entity_);
  }
  return std::nullopt;
}

void Outbound::Remove(uint64_t object, const Moment& now) {
  const auto found = by_object_.extract(object);
  if (found.empty()) return;
  Entity& entity = entities_[found.mapped()];
  entity.removed_at = now.wall;
  EntityState last = StateAt(entity, now);
  last.deactivated = true;
  due_.emplace_back(std::move(last));
}

void Outbound::RemoveAll(const Moment& now) {
  while (!by_object_.empty()) Remove(by_object_.begin()->first, now);
}

void Outbound::Forget(std::map<Id, Entity>::iterator entry) {
  if (IdOf(entry->second.name) == entry->first) by_name_.erase(entry->second.name);
  entities_.erase(entry);
}

Id Outbound::EventId(const std::string& issuer, uint16_t count) {
  const EventKey key(issuer, count);
  if (const auto known = events_.find(key); known != events_.end())
    return settings_.OwnId(known->second);
  last_event_ = last_event_ % kAll + 1;
  if (key != EventKey()) events_[key] = last_event_;
  event_order_.push_back(key);
  if (event_order_.size() > kEventsKept) {
    events_.erase(event_order_.front());
    event_order_.pop_front();
  }
  return settings_.OwnId(last_event_);
}

void Outbound::Send(Body event, Instant now) {
  if (Request* request = RequestIn(event)) {
    request->origin = settings_.OwnId();
    if (!recent_requests_.emplace(Serialize({{}, event}), now).second) return;
  }
  due_.push_back(std::move(event));
}

EntityState Outbound::StateAt(const Entity& entity, const Moment& now) {
  EntityState state = entity.state;
  state.motion = SpeedUp(Extrapolate(state.motion, Seconds(now.time - entity.moved_at)), now.rate);
  state.motion.frozen |= now.paused;
  return state;
}

bool Outbound::IsNews(const Entity& entity, const EntityState& state, Instant now) const {
  if (!entity.sent || now >= entity.sent_at + settings_.heartbeat) return true;
  const Motion& truth = state.motion;
  const Motion shown = Extrapolate(entity.sent->motion, Seconds(now - entity.sent_at));
  EntityState moved = *entity.sent;
  moved.motion = truth;
  const bool has_stopped = truth.velocity == Vector() && entity.sent->motion.velocity != Vector();
  return moved != state || has_stopped || truth.frozen != shown.frozen ||
         truth.algorithm != shown.algorithm ||
         Length(truth.location - shown.location) > settings_.position_threshold ||
         AngleBetween(Axes::FromEuler(truth.orientation), Axes::FromEuler(shown.orientation)) >
             settings_.orientation_threshold;
}

void Outbound::MaybeSend(Entity& entity, const Moment& now, std::vector<Body>& bodies) const {
  if (now.wall < entity.check_at) return;
  if (EntityState state = StateAt(entity, now); IsNews(entity, state, now.wall)) {
    bodies.emplace_back(state);
    entity.sent = std::move(state);
    entity.sent_at = now.wall;
  }
  entity.check_at = std::min(now.wall + kCheckEvery, entity.sent_at + settings_.heartbeat);
}

std::vector<Body> Outbound::Take(const Moment& now) {
  std::erase_if(recent_requests_,
                [&](const auto& entry) { return now.wall >= entry.second + kRepeatWindow; });
  // Entities go first, since an event may name a new one.
  std::vector<Body> bodies;
  const size_t share = std::ceil(Seconds(kTick) * settings_.max_pdus_per_second);
  auto next = entities_.upper_bound(last_checked_);
  for (size_t left = entities_.size(); left > 0 && bodies.size() < share; --left) {
    if (next == entities_.end()) next = entities_.begin();
    const auto entry = next++;
    last_checked_ = entry->first;
    if (!entry->second.removed_at) {
      MaybeSend(entry->second, now, bodies);
    } else if (now.wall >= *entry->second.removed_at + settings_.timeout) {
      Forget(entry);
    }
  }
  for (Body& body : std::exchange(due_, {})) {
    // An entity whose id has passed to another object has not gone.
    const auto* last = std::get_if<EntityState>(&body);
    const auto holder = last != nullptr ? entities_.find(last->id) : entities_.end();
    if (holder == entities_.end() || holder->second.removed_at) bodies.push_back(std::move(body));
  }
  return bodies;
}

bool Outbound::IsEcho(const Body& body) const {
  if (const auto* state = std::get_if<EntityState>(&body))
    return settings_.IsOwn(state->id) || entities_.contains(state->id);
  if (const auto* fire = std::get_if<Fire>(&body)) return settings_.IsOwn(fire->shot.event);
  if (const auto* detonation = std::get_if<Detonation>(&body))
    return settings_.IsOwn(detonation->shot.event);
  return settings_.IsOwn(RequestIn(body)->origin);
}

std::optional<Id> Outbound::IdOf(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::string> Outbound::NameOf(const Id& id) const {
  const auto found = entities_.find(id);
  return found == entities_.end() ? std::nullopt : std::optional(found->second.name);
}

}  // namespace lrd::dis
