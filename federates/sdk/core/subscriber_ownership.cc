// How a subscriber follows objects that change hands. ownership.h has the rules.

#include <algorithm>

#include "federates/sdk/core/fields.h"
#include "federates/sdk/core/subscriber.h"
#include "proto/peer.pb.h"

namespace lrd::core {

using v1::Handover;

void Subscriber::AcceptOwnership(Delivery delivery, const Handover& handover) {
  careful_ = true;
  departed_.erase(delivery.sender);
  if (handover.verb() == Handover::VERB_CLAIM) return OnClaim(delivery, handover);
  if (handover.verb() == Handover::VERB_REMOVED) {
    for (const auto& [class_name, each] : subscriptions_)
      borrowed_.erase({each.id, handover.object()});
  }
  const auto subscription = subscriptions_.find(handover.class_name());
  if (handover.verb() == Handover::VERB_GIVE && handover.attributes().empty() &&
      subscription != subscriptions_.end()) {
    HandOver({subscription->second.id, handover.object()}, handover.to(), delivery);
  }
  if (follows_ownership_ && (handover.to().empty() || handover.to() == *own_name_))
    GiveAs(Kind::kOwnership, delivery, handover.SerializeAsString());
}

void Subscriber::OnClaim(Delivery delivery, const Handover& claim) {
  const std::string* former = LeftBehindBy(claim.object());
  if (former == nullptr || *former != claim.former()) return;
  const Key key(subscriptions_.at(*ClassOf(claim.object())).id, claim.object());
  Object& object = objects_.at(key);
  object.orphan = false;
  Handover gift = Describe(key, object);
  gift.set_verb(Handover::VERB_GIVE);
  gift.set_values(SplitName(object.payload).second);
  const std::string* claimant = std::exchange(delivery.sender, former);
  HandOver(key, *claimant, delivery);
  if (claimant == own_name_) GiveAs(Kind::kOwnership, delivery, gift.SerializeAsString());
}

void Subscriber::HandOver(const Key& key, std::string_view to, const Delivery& cause) {
  const auto known = objects_.find(key);
  if (to.empty() || known == objects_.end() || known->second.owner_name != cause.sender) return;
  if (to == *own_name_) {
    // A gift from before the start was for an earlier federate of this name. So may one be that
    // is known only from the giver's history, even if it lands later.
    if (catch_up_ || cause.kind == Kind::kHandover) return Remove(Kind::kLeave, key, cause);
    objects_.erase(known);
    borrowed_.erase(key);
    return;
  }
  known->second.owner_name = peers_.Intern(to);
  known->second.owner = 0;
  if (departed_.contains(known->second.owner_name)) Dispose(key, cause);
}

void Subscriber::Dispose(const Key& key, Delivery cause) {
  Object& object = objects_.at(key);
  if (!bequeathing_.contains(object.owner_name)) return Remove(Kind::kRemove, key, cause);
  object.orphan = true;
  if (!KeepsValues() || !follows_ownership_) return;
  cause.sender = object.owner_name;
  cause.timestamped &= object.timestamped;
  GiveAs(Kind::kOwnership, cause, Describe(key, object).SerializeAsString());
}

Handover Subscriber::Describe(const Key& key, const Object& object) const {
  Handover offer;
  offer.set_object(key.second);
  offer.set_class_name(std::ranges::find(subscriptions_, key.first, [](const auto& entry) {
                         return entry.second.id;
                       })->first);
  offer.set_timestamped(object.timestamped);
  offer.set_object_name(SplitName(object.payload).first);
  return offer;
}

const std::string* Subscriber::ClassOf(uint64_t object) const {
  for (const auto& [class_name, subscription] : subscriptions_) {
    if (objects_.contains({subscription.id, object})) return &class_name;
  }
  return nullptr;
}

const std::string* Subscriber::LeftBehindBy(uint64_t object) const {
  const std::string* class_name = ClassOf(object);
  if (class_name == nullptr) return nullptr;
  const Object& known = objects_.at({subscriptions_.at(*class_name).id, object});
  return known.orphan ? known.owner_name : nullptr;
}

void Subscriber::AcceptLentValues(Delivery delivery, std::string_view class_name, uint64_t object,
                                  std::string_view fields) {
  const auto subscription = subscriptions_.find(class_name);
  if (subscription == subscriptions_.end()) return;
  delivery.subscription = subscription->second.id;
  delivery.object = object;
  GiveAs(Kind::kUpdate, delivery, fields);
}

void Subscriber::AcceptOwnLoan(const Handover& told) {
  const auto subscription = subscriptions_.find(told.class_name());
  if (subscription == subscriptions_.end()) return;
  const uint32_t id = subscription->second.id;
  if (!told.to().empty())
    return KeepOwnLoan(id, told.object(), NameAndFields(told.to(), told.values()));
  AcceptLoan(
      {.kind = Kind::kUnshared, .subscription = id, .sender = own_name_, .object = told.object()},
      "");
}

void Subscriber::KeepOwnLoan(uint32_t subscription, uint64_t object,
                             std::string_view lender_and_fields) {
  const auto [lender, fields] = SplitName(lender_and_fields);
  if (departed_.contains(peers_.Intern(lender))) return;
  const Key key(subscription, object);
  MergeShared(lender_and_fields, borrowed_[key][*own_name_]);
  const auto known = objects_.find(key);
  if (known != objects_.end() && KeepsValues()) MergeValues(fields, known->second.payload);
}

void Subscriber::AcceptLoan(const Delivery& delivery, std::string_view fields) {
  const Key key(delivery.subscription, delivery.object);
  if (delivery.kind == Kind::kShared) {
    // The lender is told apart. If it has gone, the borrower has yet to hear that the loan has
    // ended, and an heir may have the object by now.
    const std::string* lender = peers_.Intern(SplitName(fields).first);
    if (lender == own_name_ || departed_.contains(lender)) return;
  }
  auto& borrowers = borrowed_[key];
  if (delivery.kind == Kind::kShared) {
    MergeShared(fields, borrowers[*delivery.sender]);
    fields = SplitName(fields).second;
  } else if (fields.empty()) {
    borrowers.erase(*delivery.sender);
  } else {
    for (auto entry = borrowers.begin(); entry != borrowers.end();)
      entry = StripValues(fields, entry->second) ? std::next(entry) : borrowers.erase(entry);
  }
  if (borrowers.empty()) borrowed_.erase(key);
  if (!fields.empty()) Update(delivery, fields);
}

}  // namespace lrd::core
