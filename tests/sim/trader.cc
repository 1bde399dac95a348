#include "tests/sim/trader.h"

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "federates/sdk/core/fields.h"

namespace lrd::sim {
namespace {

using Kind = Deed::Kind;
using News = lrd::Ownership::Kind;

constexpr char kClass[] = "traded";
constexpr const char* kAttributes[] = {"a", "b", "held"};  // The last is never lent.

std::string Encode(const Stretch& stretch) {
  return std::string(Region{{"x", 1.0 * stretch.lower, 1.0 * stretch.upper}}.encoded());
}

std::map<std::string, int64_t> ValuesIn(std::string_view fields) {
  std::map<std::string, int64_t> values;
  net::ByteReader in(fields);
  for (Value value; core::ReadField(in, value);) {
    if (IsNumber(value.type))
      values[std::string(value.name)] = net::ByteReader(value.bytes).Fixed<int64_t>();
  }
  return values;
}

auto PickFrom(const auto& items, Random& random) {
  return *std::next(items.begin(), random.Below(items.size()));
}

}  // namespace

std::string Deed::ToString() const {
  constexpr const char* kNames[] = {"interaction", "discovery", "update", "removal",  "leave",
                                    "move",        "turn",      "gain",   "giving up"};
  return absl::StrFormat("%s %s(%s, turn %s, %s, object %04x, %s%s)", told ? "told" : "did",
                         kNames[static_cast<int>(kind)], tag.ToString(), turn.ToString(), other,
                         object & 0xffff, absl::StrJoin(values, " ", absl::PairFormatter("=")),
                         place ? absl::StrFormat(", at %d to %d", place->lower, place->upper) : "");
}

Trader::Trader(const Role& role, Scenario::Trade trade, uint64_t seed)
    : name_(role.name),
      observer_(role.observer),
      deals_(trade == Scenario::Trade::kOwnership && !role.observer),
      random_(~seed) {
  for (const char letter : role.name) random_.Stir(letter);
  if (!random_.Percent(deals_ ? 50 : 80)) return;
  watched_ = RandomStretch(8);
  deeds.push_back({.kind = Kind::kMove, .tag = Tag::BeforeStart(), .place = watched_});
}

Stretch Trader::RandomStretch(int longest) {
  const int lower = random_.Below(10);
  return {lower, lower + random_.Below(longest + 1)};
}

void Trader::Expect(const absl::Status& status) {
  if (!status.ok())
    complaints.push_back(
        absl::StrFormat("%s was refused at %s: %s", name_, turn_.ToString(), status.message()));
}

void Trader::SetUp(core::Engine& engine) {
  if (!observer_) class_id_ = *engine.Publish(kClass, /*timestamped=*/true);
  subscription_ =
      *engine.Subscribe(kClass, watched_ ? std::optional(Encode(*watched_)) : std::nullopt);
  if (deals_) engine.FollowOwnership();
}

bool Trader::OnDelivery(core::Engine& engine, const core::Delivery& delivery,
                        std::string_view payload) {
  if (!core::IsMessage(delivery.kind)) {
    turn_ = engine.time().granted();
    if (!deals_) return false;
    for (const auto& notice : engine.ownership().Take(delivery, payload))
      OnNotice(engine, notice, delivery);
    return delivery.kind == core::Kind::kOwnership;
  }
  if (delivery.subscription != subscription_) return false;
  const auto kind = static_cast<Kind>(static_cast<int>(delivery.kind) - 1);
  const bool named = kind != Kind::kInteraction && kind != Kind::kUpdate;
  deeds.push_back({.kind = kind,
                   .told = true,
                   .tag = delivery.tag,
                   .other = *delivery.sender,
                   .object = delivery.object,
                   .values = ValuesIn(named ? core::SplitName(payload).second : payload)});
  if (kind == Kind::kDiscover) known_.insert(delivery.object);
  if (kind >= Kind::kRemove) known_.erase(delivery.object);
  random_.Stir(delivery.object + static_cast<int>(kind));
  return true;
}

void Trader::Note(Kind kind, uint64_t object, const Attributes& attributes, Tag tag) {
  Deed& deed = deeds.emplace_back(Deed{.kind = kind, .tag = tag, .turn = turn_, .object = object});
  for (const std::string& attribute : attributes) deed.values[attribute];
  if (attributes.empty()) {
    for (const char* attribute : kAttributes) deed.values[attribute];
  }
}

void Trader::OnNotice(core::Engine& engine, const core::Ownership::Notice& notice,
                      const core::Delivery& cause) {
  const uint64_t object = notice.about.object();
  const Attributes attributes(notice.about.attributes().begin(), notice.about.attributes().end());
  if (notice.about.class_name() != kClass) return;
  random_.Stir(object);
  if (notice.kind == News::kOffered) {
    if (random_.Percent(70) && actions_left_-- > 0 && engine.parts().config.regulating)
      Expect(engine.ownership().Acquire(object, attributes));
  } else if (notice.kind == News::kRequested) {
    // It may be refused, as when the object is partly lent.
    if (random_.Percent(70) && engine.ownership().Transfer(object, notice.other, attributes).ok())
      Note(Kind::kGaveUp, object, attributes, turn_);
  } else {
    Note(notice.kind == News::kAcquired ? Kind::kGained : Kind::kGaveUp, object, attributes,
         cause.tag);
    deeds.back().other = notice.other;
    deeds.back().abrupt =
        cause.kind != core::Kind::kOwnership || notice.about.verb() == v1::Handover::VERB_REMOVED;
    for (const auto& [name, value] : ValuesIn(notice.about.values()))
      deeds.back().values[name] = value;
    if (notice.kind == News::kAcquired) owned_[object];
    if (notice.kind == News::kAcquired && attributes.empty()) known_.erase(object);
  }
}

Attributes Trader::Owned(core::Engine& engine, uint64_t object) const {
  Attributes owned;
  for (const char* attribute : kAttributes) {
    if (engine.ownership().Owns(object, attribute)) owned.emplace_back(attribute);
  }
  return owned;
}

void Trader::OnGrant(core::Engine& engine, Tag tag) {
  turn_ = tag;
  for (int n = random_.Below(4); n > 0 && actions_left_-- > 0 && !tag.IsForever() && !observer_;
       --n)
    Act(engine);
}

void Trader::EndTurn(const core::Engine& engine, bool next_event) {
  deeds.push_back({.tag = engine.time().firm(),
                   .turn = turn_,
                   .lookahead = engine.time().lookahead(),
                   .next_event = next_event});
}

void Trader::Act(core::Engine& engine) {
  std::erase_if(owned_, [&](const auto& entry) { return Owned(engine, entry.first).empty(); });
  const int choice = random_.Below(deals_ ? 16 : 10);
  if (choice < 2 && watched_) {
    watched_ = RandomStretch(8);
    engine.MoveRegion(kClass, Encode(*watched_));
    deeds.push_back(
        {.kind = Kind::kMove, .tag = engine.time().firm(), .turn = turn_, .place = watched_});
  } else if (choice < 3) {
    Send(engine, Kind::kInteraction, 0);
  } else if (choice >= 13 && !known_.empty()) {
    const uint64_t object = PickFrom(known_, random_);
    const Attributes wanted =
        random_.Percent(50) ? Attributes() : Attributes{random_.Pick({"a", "b"})};
    if (engine.parts().config.regulating)
      Expect(random_.Percent(20) ? engine.ownership().RequestValues(object)
                                 : engine.ownership().Acquire(object, wanted));
  } else if (choice < 5 || owned_.empty()) {
    Send(engine, Kind::kDiscover, 0);
  } else if (const uint64_t object = PickFrom(owned_, random_).first; choice >= 10) {
    Deal(engine, object);
  } else {
    Send(engine, choice == 5 && engine.ownership().Owns(object, "") ? Kind::kRemove : Kind::kUpdate,
         object);
  }
}

void Trader::Deal(core::Engine& engine, uint64_t object) {
  const Attributes some = {random_.Pick({"a", "b"})};
  if (!engine.ownership().Owns(object, "") && random_.Percent(50)) {
    const Attributes borrowed = Owned(engine, object);
    const std::string lender = engine.outbox().shares().at(object).lender;
    Expect(engine.ownership().Transfer(object, lender, {}));
    return Note(Kind::kGaveUp, object, borrowed, turn_);
  }
  engine.ownership().Offer(object, random_.Percent(50) ? Attributes() : some).IgnoreError();
}

void Trader::Send(core::Engine& engine, Kind kind, uint64_t object) {
  core::Outbox& outbox = engine.outbox();
  Deed deed{.kind = kind, .tag = engine.time().firm(), .turn = turn_, .object = object};
  std::optional<Duration> at;
  if (kind == Kind::kUpdate && engine.parts().config.regulating && random_.Percent(20))
    at = deed.tag.time + Duration(random_.Below(12));
  if (kind == Kind::kUpdate) deed.tag = std::max(deed.tag, outbox.Find(object)->born);
  if (at) deed.tag = std::max(deed.tag, Tag{*(at = std::max(*at, deed.tag.time))});
  if (kind == Kind::kRemove) deed.tag = std::max(deed.tag, owned_[object]);

  std::vector<Field> fields;
  for (const char* attribute : kAttributes) {
    if (kind == Kind::kRemove ||
        (kind == Kind::kUpdate &&
         (!engine.ownership().Owns(object, attribute) || random_.Percent(30))))
      continue;
    deed.values[attribute] = deed.tag.time.count() * 1'000'000 +
                             std::min(deed.tag.microstep, 9999u) * 100 + (40 - actions_left_) % 100;
    fields.emplace_back(attribute, deed.values[attribute]);
  }
  Region region;
  if (kind != Kind::kRemove && (kind != Kind::kUpdate || engine.ownership().Owns(object, "")) &&
      random_.Percent(80)) {
    deed.place = RandomStretch(1);
    region = {{"x", 1.0 * deed.place->lower, 1.0 * deed.place->upper}};
    fields.emplace_back(region);
  }

  const Attributes owned = Owned(engine, object);
  if (kind == Kind::kDiscover) {
    const absl::StatusOr<uint64_t> id = outbox.Register(class_id_, "", fields);
    Expect(id.status());
    deed.object = object = id.value_or(0);
    Note(Kind::kGained, object, {}, turn_);
  } else {
    Expect(kind == Kind::kInteraction ? outbox.Send(class_id_, fields, at)
           : kind == Kind::kUpdate    ? outbox.Update(object, fields, at)
                                      : outbox.Remove(object));
  }
  if (object != 0) owned_[object].RaiseTo(deed.tag);
  deeds.push_back(std::move(deed));
  if (kind == Kind::kRemove) Note(Kind::kGaveUp, object, owned, turn_);
}

}  // namespace lrd::sim
