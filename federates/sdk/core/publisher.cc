// Classes and messages. publisher_audiences.cc has who gets them.

#include "federates/sdk/core/publisher.h"

#include "absl/strings/str_cat.h"
#include "federates/sdk/core/fields.h"
#include "federates/sdk/core/protos.h"
#include "proto/peer.pb.h"

namespace lrd::core {

absl::StatusOr<uint32_t> Publisher::Publish(std::string_view name, bool timestamped,
                                            bool best_effort, Instant now) {
  if (const uint32_t known = IdOf(name); known != 0) {
    if (Find(known)->timestamped == timestamped && Find(known)->best_effort == best_effort)
      return known;
    return absl::InvalidArgumentError(
        absl::StrCat("class '", name,
                     "' is already published with another order, by an earlier call or by "
                     "acquiring one of its objects"));
  }
  if (classes_.size() + 1 == kMaxClasses) {
    return absl::InvalidArgumentError(
        absl::StrCat("a federate may publish at most ", classes_.size(), " classes"));
  }
  const Audience& audience = audiences_[std::string(name)];
  classes_.push_back({std::string(name), timestamped, best_effort, ChannelOf(name), &audience});
  const uint32_t id = classes_.size();
  class_ids_.emplace(name, id);
  Entrants entrants;
  for (const auto& [member, subscription] : audience.whole) entrants[member][id] = subscription;
  for (const Watcher& watcher : audience.watchers) entrants[watcher.member][id] = watcher.id;
  Introduce(entrants, now);
  return id;
}

uint32_t Publisher::IdOf(std::string_view name) const {
  const auto known = class_ids_.find(name);
  return known == class_ids_.end() ? 0 : known->second;
}

void Publisher::Write(const Event& event, Fields fields) {
  if (event.kind > Kind::kRemove || scopes_) [[unlikely]] {
    if (IsMessage(event.kind)) return WriteScoped(event, fields);
    return event.kind == Kind::kOwnership ? WriteOwnership(event)
                                          : writer_->WriteAnnouncement(event);
  }
  const Class& published = *Find(event.class_id);
  const bool wanted = !published.audience->whole.empty();
  const bool kept = event.timestamped || event.kind != Kind::kInteraction;
  if (!wanted && !kept) return;
  Keep(event, wanted ? writer_->WriteMessage(published.channel, event, fields)
                     : AppendEvent(scratch_, event, 0, fields));
  if (!wanted) scratch_.Clear();
}

[[gnu::always_inline]] inline void Publisher::Keep(const Event& event, const EventBytes& bytes) {
  if (event.timestamped) {
    history_.log().Append(bytes.record);
  } else {
    history_.Fold(event, bytes.payload);
  }
}

Scopes& Publisher::scopes() {
  if (!scopes_) {
    scopes_.emplace(&dimensions_);
    history_.Replay([&](const Event& event) { scopes_->Apply(event, {}, Teller()); });
  }
  return *scopes_;
}

void Publisher::WriteScoped(Event event, Fields fields) {
  const Class& published = *Find(event.class_id);
  const EventBytes bytes = AppendEvent(scratch_, event, 0, fields);
  event.payload = bytes.payload;
  // Those who are here learn of a gift from its announcement, which all get or none.
  const bool silent = event.kind == Kind::kHandover;
  const Watchers nobody;
  scopes().Apply(event, silent ? nobody : published.audience->watchers, Teller());
  if (event.kind != Kind::kLeave) {
    if (!silent && !published.audience->whole.empty())
      writer_->WriteMessage(published.channel, event);
    Keep(event, bytes);
  }
  if (event.kind == Kind::kShared || (event.kind == Kind::kUnshared && event.payload.empty()))
    TellOfLoan(event);
  scratch_.Clear();
}

// The lender answers for the whole object to newcomers, and need not subscribe to the class. The
// end of a loan is told to nobody but this member itself.
void Publisher::TellOfLoan(const Event& event) {
  v1::Handover told;
  told.set_verb(v1::Handover::VERB_TELL_VALUES);
  told.set_object(event.object);
  const auto tell = [&](const auto& write) {
    write(Event{.kind = Kind::kOwnership,
                .timestamped = event.timestamped,
                .tag = event.tag,
                .payload = told.SerializeAsString()});
  };
  if (event.kind == Kind::kShared) {
    const auto [lender, fields] = SplitName(event.payload);
    told.set_to(lender);
    told.set_values(fields);
    tell([&](const Event& announcement) { writer_->WriteAnnouncement(announcement); });
  }
  told.set_verb(v1::Handover::VERB_KEEP_VALUES);
  told.set_class_name(Find(event.class_id)->name);
  tell(loop_back_);
}

void Publisher::Absorb(uint64_t object, std::string_view fields) {
  scopes().Merge(object, fields);
  history_.Merge(object, fields);
}

std::string_view Publisher::ValuesOf(uint64_t object) {
  const Scopes::Object* found = scopes().Find(object);
  return found == nullptr ? "" : SplitName(found->payload).second;
}

std::string_view Publisher::NameOf(uint64_t object) {
  const Scopes::Object* found = scopes().Find(object);
  return found == nullptr ? "" : SplitName(found->payload).first;
}

// Only now, after all of the object's earlier messages, are its values known.
void Publisher::WriteOwnership(Event event) {
  v1::Handover handover;
  handover.ParseFromString(event.payload);
  const bool returns = handover.verb() == v1::Handover::VERB_RETURN;
  if (returns || handover.verb() == v1::Handover::VERB_GIVE) {
    const uint64_t id = handover.object();
    const auto& wanted = handover.attributes();
    const std::string_view all = returns ? scopes().Borrowed(id) : ValuesOf(id);
    handover.set_values(wanted.empty() ? std::string(all)
                                       : SelectValues(all, [&](std::string_view name) {
                                           return std::ranges::find(wanted, name) != wanted.end();
                                         }));
    if (!returns) handover.set_object_name(NameOf(id));
    if (returns || wanted.empty()) {
      const std::string gone =
          returns ? NameAndFields("", handover.values()) : NameAndFields(handover.to(), "");
      WriteScoped({.kind = Kind::kHandover,
                   .timestamped = handover.timestamped(),
                   .class_id = IdOf(handover.class_name()),
                   .tag = event.tag,
                   .object = id,
                   .payload = gone},
                  {});
    }
  } else if (handover.verb() == v1::Handover::VERB_OFFER && handover.object_name().empty()) {
    handover.set_object_name(NameOf(handover.object()));
  }
  const std::string payload = handover.SerializeAsString();
  event.payload = payload;
  writer_->WriteAnnouncement(event);
  if (handover.verb() == v1::Handover::VERB_CLAIM) loop_back_(event);
}

void Publisher::Save(v1::SavedPublisher& saved,
                     absl::FunctionRef<const std::string*(MemberId)> name_of) const {
  for (const Class& published : classes_) {
    v1::SavedPublisher::Class& entry = *saved.add_classes();
    entry.set_name(published.name);
    entry.set_timestamped(published.timestamped);
    entry.set_best_effort(published.best_effort);
  }
  for (const auto& [class_name, audience] : audiences_) {
    const auto add = [&](MemberId member, uint32_t id, const std::string* region) {
      if (name_of(member) == nullptr) return;
      v1::SavedSubscription& entry = *saved.add_subscriptions();
      entry.set_class_name(class_name);
      entry.set_id(id);
      entry.set_subscriber(*name_of(member));
      if (region != nullptr) entry.set_region(*region);
    };
    for (const auto& [member, id] : audience.whole) add(member, id, nullptr);
    for (const Watcher& watcher : audience.watchers)
      add(watcher.member, watcher.id, &watcher.region);
  }
  history_.Replay(
      [&](const Event& event) { *saved.add_history() = ToProto(event, event.payload); });
}

void Publisher::Load(const v1::SavedPublisher& saved, Tag granted) {
  for (const v1::SavedPublisher::Class& entry : saved.classes())
    Publish(entry.name(), entry.timestamped(), entry.best_effort(), Instant()).IgnoreError();
  for (const v1::SavedSubscription& entry : saved.subscriptions()) {
    saved_subscriptions_[entry.subscriber()].push_back(
        {0, entry.id(), entry.class_name(), RegionOf(entry)});
  }
  for (const v1::SavedEvent& entry : saved.history()) {
    const Event event = EventOf(entry);
    Keep(event, AppendEvent(scratch_, event, 0, {}));
    scratch_.Clear();
  }
  history_.FoldThrough(granted);
}

}  // namespace lrd::core
