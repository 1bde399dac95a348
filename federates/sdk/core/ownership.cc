#include "federates/sdk/core/ownership.h"

#include <algorithm>
#include <ranges>

#include "absl/strings/str_cat.h"
#include "federates/sdk/core/fields.h"
#include "net/status.h"

namespace lrd::core {
namespace {

using v1::Handover;
using News = lrd::Ownership::Kind;

Attributes LoansOf(const Share& share) {
  const auto names = std::views::keys(share.loans);
  return {names.begin(), names.end()};
}

Handover About(Handover::Verb verb, uint64_t object, const Attributes& attributes) {
  Handover handover;
  handover.set_verb(verb);
  handover.set_object(object);
  const std::set<std::string> once(attributes.begin(), attributes.end());
  handover.mutable_attributes()->Assign(once.begin(), once.end());
  return handover;
}

}  // namespace

absl::Status Ownership::CheckTakesPart() const {
  if (parts_.config.observer)
    return absl::FailedPreconditionError("an observer cannot own anything");
  if (parts_.subscriber.follows_ownership()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "set an ownership callback first, to hear what comes of this");
}

bool Ownership::Owns(uint64_t object, std::string_view attribute) {
  if (outbox_.Find(object) == nullptr) return false;
  const auto share = outbox_.shares().find(object);
  return share == outbox_.shares().end() || share->second.Owns(attribute);
}

absl::Status Ownership::CheckOwned(uint64_t object, Attributes& attributes) {
  LRD_RETURN_IF_ERROR(CheckTakesPart());
  const Outbox::Object* known = outbox_.Find(object);
  if (known == nullptr) return absl::NotFoundError("this federate owns no part of that object");
  if (parts_.config.restarts && !known->adopted) {
    return absl::FailedPreconditionError(
        "a federate with `on_loss: restart` cannot part with what it has registered, since its "
        "next incarnation would register that again");
  }
  for (const std::string& attribute : attributes) {
    if (attribute.empty() || !Owns(object, attribute))
      return absl::FailedPreconditionError(
          absl::StrCat("this federate does not own '", attribute, "' of that object"));
  }
  const Share& share = outbox_.shares()[object];
  if (!attributes.empty() || share.loans.empty()) return absl::OkStatus();
  if (share.lender.empty()) {
    const auto& [attribute, holder] = *share.loans.begin();
    return absl::FailedPreconditionError(absl::StrCat("that object cannot change hands while ",
                                                      holder, " has its '", attribute,
                                                      "'; acquire that back first"));
  }
  attributes = LoansOf(share);
  return absl::OkStatus();
}

Handover Ownership::Describe(Handover::Verb verb, uint64_t object, const Attributes& attributes) {
  Handover handover = About(verb, object, attributes);
  const Publisher::Class& published = *parts_.publisher.Find(outbox_.Find(object)->class_id);
  const Share& share = outbox_.shares()[object];
  handover.set_class_name(published.name);
  handover.set_timestamped(published.timestamped);
  handover.set_object_name(share.lender.empty() ? parts_.publisher.NameOf(object)
                                                : share.object_name);
  return handover;
}

absl::Status Ownership::Offer(uint64_t object, const Attributes& attributes) {
  if (outbox_.is_repeating()) return absl::OkStatus();
  Attributes offered = attributes;
  LRD_RETURN_IF_ERROR(CheckOwned(object, offered));
  Share& share = outbox_.shares()[object];
  share.offered.insert(offered.begin(), offered.end());
  share.offered_whole |= offered.empty();
  outbox_.Post(Kind::kOwnership, object,
               Describe(Handover::VERB_OFFER, object, offered).SerializeAsString(), /*last=*/false);
  return absl::OkStatus();
}

absl::Status Ownership::Acquire(uint64_t object, const Attributes& attributes) {
  LRD_RETURN_IF_ERROR(CheckTakesPart());
  if (std::ranges::count(attributes, "") != 0)
    return absl::InvalidArgumentError("an attribute needs a name");
  if (outbox_.is_repeating()) return absl::OkStatus();
  Handover request = About(Handover::VERB_REQUEST, object, attributes);
  if (const std::string* former = parts_.subscriber.LeftBehindBy(object)) {
    if (!parts_.config.regulating || !parts_.config.constrained) {
      return absl::FailedPreconditionError(
          absl::StrCat("only a federate that is regulating and constrained can take what ", *former,
                       " has left behind"));
    }
    request = About(Handover::VERB_CLAIM, object, {});
    request.set_former(*former);
  }
  outbox_.Announce(Kind::kOwnership, 0, request.SerializeAsString());
  return absl::OkStatus();
}

absl::Status Ownership::RequestValues(uint64_t object) {
  if (parts_.config.observer)
    return absl::FailedPreconditionError(
        "an observer cannot ask for values; it gets them all when it subscribes");
  if (!outbox_.is_repeating())
    outbox_.Announce(Kind::kOwnership, 0,
                     About(Handover::VERB_ASK_VALUES, object, {}).SerializeAsString());
  return absl::OkStatus();
}

absl::Status Ownership::Transfer(uint64_t object, std::string_view to, Attributes attributes) {
  LRD_RETURN_IF_ERROR(CheckOwned(object, attributes));
  const Share& share = outbox_.shares()[object];
  if (to.empty() || (to != share.lender && !share.askers.contains(to))) {
    return absl::NotFoundError(
        absl::StrCat("'", to, "' has not asked for that object, or has gone since"));
  }
  Give(object, to, attributes);
  return absl::OkStatus();
}

void Ownership::Give(uint64_t object, std::string_view to, const Attributes& attributes) {
  Share& share = outbox_.shares()[object];
  const bool holds = share.lender.empty();
  Handover gift = Describe(holds ? Handover::VERB_GIVE : Handover::VERB_RETURN, object, attributes);
  gift.set_to(holds ? to : share.lender);
  if (gift.to() != to) gift.set_onward(to);
  outbox_.Post(Kind::kOwnership, object, gift.SerializeAsString(), /*last=*/true);
  for (const std::string& attribute : attributes) {
    share.offered.erase(attribute);
    share.loans.erase(attribute);
    if (holds) share.loans.emplace(attribute, to);
  }
  if (share.loans.empty()) outbox_.Disown(object);
}

std::vector<Ownership::Notice> Ownership::Take(const Delivery& delivery, std::string_view payload) {
  const std::string& sender = *delivery.sender;
  Handover handover;
  if (delivery.kind == Kind::kGoodbye || delivery.kind == Kind::kLost) OnDeparture(sender);
  if (delivery.kind != Kind::kOwnership || !handover.ParseFromString(payload))
    return std::exchange(notices_, {});
  const auto share = outbox_.shares().find(handover.object());
  switch (handover.verb()) {
    case Handover::VERB_OFFER:
      if (parts_.publisher.IdOf(handover.class_name()) != 0)
        notices_.push_back({News::kOffered, sender, handover});
      break;
    case Handover::VERB_REQUEST:
      if (outbox_.Find(handover.object()) != nullptr) OnRequest(sender, handover);
      break;
    case Handover::VERB_GIVE:
      OnGift(sender, handover);
      break;
    case Handover::VERB_RETURN:
      if (share != outbox_.shares().end()) OnReturn(sender, handover);
      break;
    case Handover::VERB_REMOVED:
      if (share != outbox_.shares().end() && share->second.lender == sender)
        EndLoan(handover.object());
      break;
    default:
      break;
  }
  return std::exchange(notices_, {});
}

void Ownership::OnRequest(const std::string& asker, const Handover& request) {
  const uint64_t object = request.object();
  Share& share = outbox_.shares()[object];
  share.askers.insert(asker);
  const bool whole = request.attributes().empty();
  if (whole && !share.lender.empty()) return;
  Attributes offered;
  Attributes kept;
  for (const std::string& attribute : request.attributes()) {
    if (share.Owns(attribute))
      (share.offered_whole || share.offered.contains(attribute) ? offered : kept)
          .push_back(attribute);
  }
  const bool gives_whole = whole && share.offered_whole && share.loans.empty();
  if (whole ? !gives_whole : !kept.empty())
    notices_.push_back({News::kRequested, asker, Describe(request.verb(), object, kept)});
  if (!gives_whole && offered.empty()) return;
  // First, since the model may answer the rest.
  notices_.insert(notices_.begin(),
                  {News::kDivested, asker, Describe(request.verb(), object, offered)});
  Give(object, asker, offered);
}

void Ownership::OnGift(const std::string& giver, const Handover& gift) {
  uint32_t class_id = parts_.publisher.IdOf(gift.class_name());
  if (class_id == 0) {
    const absl::StatusOr<uint32_t> published =
        parts_.publisher.Publish(gift.class_name(), gift.timestamped() && parts_.config.regulating,
                                 /*best_effort=*/false, parts_.now);
    if (!published.ok()) return parts_.Fail(published.status());
    class_id = *published;
  }
  const uint64_t object = gift.object();
  // Its lender may have gone, with the news of that still on its way.
  if (const auto old = outbox_.shares().find(object);
      old != outbox_.shares().end() && !old->second.lender.empty() &&
      (gift.attributes().empty() || old->second.lender != giver))
    EndLoan(object);
  if (Owns(object, "")) return;
  outbox_.Adopt(object, class_id);
  if (gift.attributes().empty()) {
    outbox_.Post(Kind::kDiscover, object, NameAndFields(gift.object_name(), gift.values()),
                 /*last=*/false);
    // Regions may have moved while nobody was there to say so.
    outbox_.Post(Kind::kLeave, object, "", /*last=*/false);
  } else {
    Share& share = outbox_.shares()[object];
    share.lender = giver;
    share.object_name = gift.object_name();
    for (const std::string& attribute : gift.attributes()) share.loans[attribute];
    if (!gift.values().empty())
      outbox_.Post(Kind::kShared, object, NameAndFields(giver, gift.values()), /*last=*/false);
  }
  notices_.push_back({News::kAcquired, giver, gift});
}

void Ownership::OnReturn(const std::string& borrower, const Handover& returned) {
  const uint64_t object = returned.object();
  Share& share = outbox_.shares()[object];
  const Attributes attributes(returned.attributes().begin(), returned.attributes().end());
  for (const std::string& attribute : attributes) {
    // The object may have been removed since, and another registered under its name.
    const auto loan = share.loans.find(attribute);
    if (!share.lender.empty() || loan == share.loans.end() || loan->second != borrower) return;
  }
  for (const std::string& attribute : attributes) share.loans.erase(attribute);
  TakeBack(object, returned.values());
  if (share.askers.contains(returned.onward())) return Give(object, returned.onward(), attributes);
  notices_.push_back({News::kAcquired, borrower, returned});
}

void Ownership::TakeBack(uint64_t object, std::string_view fields) {
  if (!fields.empty()) outbox_.Post(Kind::kUnshared, object, fields, /*last=*/false);
}

void Ownership::OnDeparture(const std::string& name) {
  std::vector<uint64_t> ended;
  for (auto& [object, share] : outbox_.shares()) {
    share.askers.erase(name);
    if (share.lender == name) ended.push_back(object);
    Attributes back;
    std::erase_if(share.loans, [&](const auto& loan) {
      if (loan.second == name) back.push_back(loan.first);
      return loan.second == name;
    });
    if (back.empty()) continue;
    Handover returned = Describe(Handover::VERB_RETURN, object, back);
    returned.set_values(SelectValues(
        parts_.publisher.ValuesOf(object),
        [&](std::string_view attribute) { return std::ranges::count(back, attribute) != 0; }));
    TakeBack(object, returned.values());
    notices_.push_back({News::kAcquired, name, std::move(returned)});
  }
  for (const uint64_t object : ended) EndLoan(object);
}

void Ownership::EndLoan(uint64_t object) {
  const Share& share = outbox_.shares()[object];
  notices_.push_back(
      {News::kDivested, share.lender, Describe(Handover::VERB_REMOVED, object, LoansOf(share))});
  outbox_.Post(Kind::kUnshared, object, "", /*last=*/true);
  outbox_.Disown(object);
}

}  // namespace lrd::core
