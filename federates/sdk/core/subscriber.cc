#include "federates/sdk/core/subscriber.h"

#include <algorithm>
#include <ranges>

#include "absl/strings/str_cat.h"
#include "federates/sdk/core/fields.h"

namespace lrd::core {

absl::StatusOr<Subscriber::Subscription> Subscriber::Subscribe(std::string_view class_name,
                                                               std::optional<std::string> region) {
  const auto [entry, is_new] = subscriptions_.emplace(
      class_name, Subscription{static_cast<uint32_t>(active_.size()), std::move(region)});
  if (is_new) {
    active_.push_back(1);
  } else if (!entry->second.saved || std::exchange(entry->second.renewed, true)) {
    return absl::AlreadyExistsError(
        absl::StrCat("this federate already subscribes to '", class_name, "'"));
  }
  return entry->second;
}

absl::StatusOr<uint32_t> Subscriber::Unsubscribe(std::string_view class_name,
                                                 std::optional<Tag> told_at) {
  const auto found = subscriptions_.find(class_name);
  if (found == subscriptions_.end()) {
    return absl::NotFoundError(
        absl::StrCat("this federate does not subscribe to '", class_name, "'"));
  }
  const uint32_t id = found->second.id;
  subscriptions_.erase(found);
  active_[id] = 0;
  const auto is_its = [id](const auto& entry) { return entry.first.first == id; };
  if (told_at) {
    for (const Key& key : Select([&](const Key& k, const Object&) { return k.first == id; }))
      Remove(Kind::kLeave, key, {.sender = objects_.at(key).owner_name, .tag = *told_at});
  }
  absl::erase_if(objects_, is_its);
  std::erase_if(borrowed_, is_its);
  return id;
}

void Subscriber::GiveAs(Kind kind, Delivery delivery, std::string_view payload) {
  delivery.kind = kind;
  delivery.size = payload.size();
  Give(delivery, payload);
}

void Subscriber::AcceptChange(Delivery delivery, std::string_view payload) {
  if (IsMessage(delivery.kind) && !IsActive(delivery.subscription)) return;
  const Key key(delivery.subscription, delivery.object);
  const auto remove_if = [&](auto doomed) {
    for (const Key& each : Select([&](const Key&, const Object& o) { return doomed(o); }))
      Remove(Kind::kRemove, each, delivery);
  };
  switch (delivery.kind) {
    case Kind::kDiscover:
      return Discover(delivery, payload);
    case Kind::kUpdate:
      return Update(delivery, payload);
    case Kind::kRemove:
    case Kind::kLeave:
      if (objects_.contains(key)) Remove(delivery.kind, key, delivery);
      return;
    case Kind::kHandover:
      return HandOver(key, SplitName(payload).first, delivery);
    case Kind::kShared:
    case Kind::kUnshared:
      return AcceptLoan(delivery, payload);
    case Kind::kRestarted:
      return remove_if([&](const Object& o) {
        return o.owner_name == delivery.sender && o.owner < delivery.member && !o.orphan;
      });
    case Kind::kGoodbye:
    case Kind::kLost:
      return OnDeparture(delivery, payload);
    case Kind::kMissed:
      Give(delivery, payload);
      return remove_if([&](const Object& o) {
        return o.owner == delivery.member && o.channel == delivery.channel;
      });
    default:
      return;
  }
}

void Subscriber::OnDeparture(const Delivery& delivery, std::string_view payload) {
  const auto detail = net::ByteReader(payload).Fixed<LossDetail>();
  for (auto& [key, borrowers] : borrowed_) {
    // A borrower's values stay until its lender has them back, and says so.
    std::erase_if(borrowers, [&](const auto& loan) {
      return SplitName(loan.second).first == *delivery.sender;
    });
  }
  std::erase_if(borrowed_, [](const auto& entry) { return entry.second.empty(); });
  // Before the offers, so that a borrower has given up its part when it claims the whole.
  const bool told_first = follows_ownership_ && bequeathing_.contains(delivery.sender);
  const auto tell = [&] {
    if ((wants_departures_ || follows_ownership_) && detail.started) Give(delivery, payload);
  };
  if (told_first) tell();
  departed_.insert(delivery.sender);
  // A restarted federate's objects outlive it, so they may belong to any earlier incarnation.
  if (!detail.restarting) {
    for (const Key& key : Select([&](const Key&, const Object& o) {
           return o.owner_name == delivery.sender && o.owner <= delivery.member && !o.orphan;
         })) {
      Dispose(key, delivery);
    }
  }
  if (!told_first) tell();
}

void Subscriber::Discover(const Delivery& delivery, std::string_view payload) {
  const Key key(delivery.subscription, delivery.object);
  std::string merged;
  const auto merge = [&](std::string_view values) {
    if (values.empty()) return;
    if (merged.empty()) merged = payload;
    MergeValues(values, merged);
    payload = merged;
  };
  if (const auto lent = borrowed_.find(key); lent != borrowed_.end()) {
    for (const auto& [name, values] : lent->second) merge(SplitName(values).second);
  }
  const std::string_view fields = SplitName(payload).second;
  const auto [entry, is_new] = objects_.try_emplace(key);
  Object& object = entry->second;
  // If it is known, another has taken it over, or its values were asked for.
  careful_ |= !is_new && object.owner_name != delivery.sender;
  object = {
      std::string(KeepsValues() ? payload : payload.substr(0, payload.size() - fields.size())),
      delivery.sender,
      delivery.member,
      delivery.channel,
      is_new ? next_serial_++ : object.serial,
      delivery.timestamped && (is_new || object.timestamped)};
  GiveAs(is_new ? Kind::kDiscover : Kind::kUpdate, delivery, is_new ? payload : fields);
}

// An observer may have more of a lost owner's events than the survivors agreed on, and owners'
// messages in receive order may pass each other.
void Subscriber::Update(const Delivery& delivery, std::string_view fields) {
  const auto known = objects_.find({delivery.subscription, delivery.object});
  if (known == objects_.end()) return;
  if (KeepsValues()) MergeValues(fields, known->second.payload);
  GiveAs(Kind::kUpdate, delivery, fields);
}

void Subscriber::Remove(Kind kind, const Key& key, Delivery cause) {
  const Object object = std::move(objects_.extract(key).mapped());
  std::tie(cause.subscription, cause.object) = key;
  // What came in no fixed order must not go among the events that repeat.
  cause.timestamped &= object.timestamped;
  GiveAs(kind, cause, NameAndFields(SplitName(object.payload).first, ""));
}

std::vector<Subscriber::Key> Subscriber::Select(
    absl::FunctionRef<bool(const Key&, const Object&)> wanted) const {
  // That of the table differs from run to run.
  std::vector<std::pair<uint64_t, Key>> ordered;
  for (const auto& [key, object] : objects_) {
    if (wanted(key, object)) ordered.emplace_back(object.serial, key);
  }
  std::ranges::sort(ordered);
  const auto keys = std::views::values(ordered);
  return {keys.begin(), keys.end()};
}

}  // namespace lrd::core
