#include "federates/sdk/core/outbox.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "federates/sdk/core/fields.h"
#include "model/text.h"
#include "net/crypto.h"
#include "net/status.h"
#include "proto/peer.pb.h"

namespace lrd::core {
namespace {

absl::Status NoSuchObject() {
  return absl::NotFoundError(
      "this federate does not own that object: it never did, removed it or gave it away");
}

std::string NameOfNumber(uint64_t number) { return absl::StrCat("#", number); }

}  // namespace

Outbox::Outbox(std::string name, std::string id_prefix, bool regulating, size_t max_bytes,
               const TimeKeeper* time, Publisher* publisher)
    : name_(std::move(name)),
      id_prefix_(std::move(id_prefix)),
      regulating_(regulating),
      max_bytes_(max_bytes),
      time_(time),
      publisher_(publisher) {}

absl::Status Outbox::Send(uint32_t class_id, Fields fields, const std::optional<Duration>& at) {
  if (is_repeating()) [[unlikely]] {
    return absl::OkStatus();
  }
  Event event{.kind = Kind::kInteraction, .class_id = class_id};
  LRD_RETURN_IF_ERROR(Prepare(event, fields, at));
  Submit(event, fields);
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> Outbox::Register(uint32_t class_id, std::string_view name, Fields fields) {
  if (name.size() > kMaxNameSize) {
    return absl::InvalidArgumentError(
        absl::StrCat("an object's name may have at most ", kMaxNameSize, " bytes"));
  }
  Event event{.kind = Kind::kDiscover, .class_id = class_id};
  LRD_RETURN_IF_ERROR(Prepare(event, fields, std::nullopt));
  uint64_t& unnamed = is_repeating() ? *repeated_registrations_ : unnamed_objects_;
  const std::string chosen = name.empty() ? NameOfNumber(++unnamed) : std::string(name);
  event.object = net::Hash64({id_prefix_, chosen});
  if (is_repeating()) return event.object;
  if (given_.contains(event.object)) {
    return absl::AlreadyExistsError(
        absl::StrCat("the name '", chosen, "' went with an object that this federate gave away"));
  }
  if (const auto dying = dying_.find(event.object); dying != dying_.end()) {
    event.tag = std::max(event.tag, dying->second);
  }
  if (!objects_.Add(event.object, {class_id, false, event.tag, event.tag})) {
    return absl::AlreadyExistsError(
        absl::StrCat("this federate already has an object named '", chosen, "'"));
  }
  char encoded_name[kMaxNameSize + net::kMaxVarintSize];
  net::ByteWriter out(encoded_name);
  out.String(chosen);
  event.payload = {encoded_name, out.size()};
  Submit(event, fields);
  return event.object;
}

std::string Outbox::LastNumber() const { return NameOfNumber(unnamed_objects_); }

absl::Status Outbox::Update(uint64_t object, Fields fields, const std::optional<Duration>& at) {
  if (is_repeating()) [[unlikely]] {
    return absl::OkStatus();
  }
  Object* found = objects_.Find(object);
  if (found == nullptr) return NoSuchObject();
  Object& known = *found;
  Event event{.kind = Kind::kUpdate, .class_id = known.class_id, .object = object};
  std::string lender;
  if (const auto share = shares_.find(object); share != shares_.end()) [[unlikely]] {
    LRD_RETURN_IF_ERROR(CheckShare(share->second, fields));
    if (!share->second.lender.empty()) {
      event.kind = Kind::kShared;
      event.payload = lender = NameAndFields(share->second.lender, "");
    }
  }
  LRD_RETURN_IF_ERROR(Prepare(event, fields, at));
  if (at && *at < known.born.time) {
    return absl::InvalidArgumentError(absl::StrCat("that object does not exist before ",
                                                   known.born.ToString(),
                                                   ", when the last one of its name is removed"));
  }
  event.tag.RaiseTo(known.born);
  known.last.RaiseTo(event.tag);
  Submit(event, fields);
  return absl::OkStatus();
}

absl::Status Outbox::Remove(uint64_t object) {
  if (is_repeating()) return absl::OkStatus();
  const Object* found = objects_.Find(object);
  if (found == nullptr) return NoSuchObject();
  Event event{.kind = Kind::kRemove, .class_id = found->class_id, .object = object};
  LRD_RETURN_IF_ERROR(Prepare(event, {}, std::nullopt));
  if (const auto share = shares_.find(object); share != shares_.end()) {
    if (!share->second.lender.empty()) {
      return absl::FailedPreconditionError(
          absl::StrCat("only ", share->second.lender, ", which holds that object, may remove it"));
    }
    v1::Handover removed;
    removed.set_verb(v1::Handover::VERB_REMOVED);
    removed.set_object(object);
    if (!share->second.loans.empty())
      Post(Kind::kOwnership, object, removed.SerializeAsString(), /*last=*/true);
    shares_.erase(share);
  }
  if (found->last > event.tag) dying_[object] = event.tag = found->last;
  objects_.Remove(object);
  Submit(event, {});
  return absl::OkStatus();
}

absl::Status Outbox::CheckShare(const Share& share, Fields fields) const {
  for (const Field& field : fields) {
    const bool region = field.type() == ValueType::kRegion;
    if (region ? share.lender.empty() : share.Owns(field.name())) continue;
    return absl::FailedPreconditionError(absl::StrCat(
        name_, " does not own ", region ? "the region" : absl::StrCat("'", field.name(), "'"),
        " of that object",
        share.lender.empty() ? "; it has lent that to " + share.loans.find(field.name())->second
                             : ", which " + share.lender + " holds"));
  }
  return absl::OkStatus();
}

void Outbox::Adopt(uint64_t object, uint32_t class_id) {
  // What it sent when it last had a part of the object may still be held.
  const auto dying = dying_.extract(object);
  const Tag tag = std::max(time_->firm(), dying ? dying.mapped() : Tag{});
  objects_.Add(object, {class_id, given_.erase(object) == 0, tag, tag});
}

void Outbox::Disown(uint64_t object) {
  const Object& known = *objects_.Find(object);
  if (!known.adopted) given_.insert(object);
  if (known.last > time_->firm()) dying_[object] = known.last;
  objects_.Remove(object);
  shares_.erase(object);
}

void Outbox::Post(Kind kind, uint64_t object, std::string_view payload, bool last) {
  Object& known = *objects_.Find(object);
  const bool message = IsMessage(kind);
  const Tag tag = std::max(time_->firm(), last ? known.last : known.born);
  known.last.RaiseTo(tag);
  Submit({.kind = kind,
          .timestamped = message ? publisher_->Find(known.class_id)->timestamped : regulating_,
          .class_id = message ? known.class_id : 0,
          .tag = tag,
          .object = object,
          .payload = payload},
         {});
}

void Outbox::Announce(Kind kind, uint32_t id, std::string_view payload) {
  Submit({.kind = kind,
          .timestamped = regulating_,
          .class_id = id,
          .tag = time_->firm(),
          .payload = payload},
         {});
}

[[gnu::always_inline]] inline absl::Status Outbox::Prepare(
    Event& event, Fields fields, const std::optional<Duration>& at) const {
  const Publisher::Class* published = publisher_->Find(event.class_id);
  if (published == nullptr) [[unlikely]] {
    return absl::InvalidArgumentError("that class did not come from this federate's Publish()");
  }
  size_t size = 0;
  size_t name_bytes = 0;
  for (const Field& field : fields) {
    if (field.name().size() > kMaxNameSize) [[unlikely]] {
      return absl::InvalidArgumentError(
          absl::StrCat("a value's name may have at most ", kMaxNameSize, " bytes"));
    }
    if (field.type() == ValueType::kArray) [[unlikely]] {
      LRD_RETURN_IF_ERROR(CheckArray(field));
    } else if (field.type() > ValueType::kRegion) [[unlikely]] {
      return absl::InvalidArgumentError(absl::StrCat(
          "the value '", field.name(), "' of '", published->name,
          "' needs a data type from an object model; see `fom` in the federation file"));
    }
    size += field.bytes().size();
    name_bytes += field.name().size() + field.layout().size() + 10;
  }
  if (size > kMaxValueBytes || name_bytes > (kMaxRecordSize - kMaxValueBytes) / 2) [[unlikely]] {
    return absl::InvalidArgumentError(
        absl::StrCat("a '", published->name, "' message with ", size, " bytes of values and ",
                     name_bytes, " of names is over the limit of 256 MiB and 512 KiB"));
  }
  if (stored_bytes_ + publisher_->kept_bytes() + size > max_bytes_) [[unlikely]] {
    return absl::ResourceExhaustedError(absl::StrCat(
        name_, " has sent more than ", max_bytes_ >> 20, " MiB for times after ",
        time_->granted().ToString(),
        " without advancing; advance, use receive order, or raise the option max_step_bytes"));
  }
  event.timestamped = published->timestamped;
  event.sent = clock_time_;
  event.tag = time_->firm();
  return at ? CheckTime(event, *at) : absl::OkStatus();
}

absl::Status Outbox::CheckTime(Event& event, Duration at) const {
  if (!event.timestamped) {
    return absl::InvalidArgumentError(absl::StrCat(
        "'", publisher_->Find(event.class_id)->name, "' cannot be sent at a time, because ",
        regulating_ ? "it is published in receive order" : "this federate is not regulating"));
  }
  if (at == model::kForever)
    return absl::InvalidArgumentError("cannot send at forever, which never comes");
  const Tag earliest = Earliest();
  if (at < earliest.time) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot send at ", model::FormatTime(at), ": the earliest legal time is ",
                     model::FormatTime(earliest.time), " (granted ", time_->granted().ToString(),
                     ", lookahead ", model::FormatTime(time_->lookahead()), ")"));
  }
  event.tag = std::max(earliest, Tag{at});
  return absl::OkStatus();
}

Tag Outbox::Earliest() const {
  const Tag firm = std::max(time_->firm(), Tag{});
  // The grant may come at any time up to the limit.
  return time_->awaiting_event() ? std::max(firm, time_->limit().After(time_->lookahead())) : firm;
}

[[gnu::always_inline]] inline void Outbox::Submit(const Event& event, Fields fields) {
  last_was_timestamped_ = event.timestamped;
  last_tag_ = {event.tag.time, event.tag.microstep};
  const bool stamped = time_->started() && !(event.timestamped && time_->awaiting_event());
  if (stamped && !frozen_ && (!event.timestamped || event.tag == time_->firm())) [[likely]] {
    publisher_->Write(event, fields);
  } else {
    Store(event, fields, stamped);
  }
}

void Outbox::Store(const Event& event, Fields fields, bool stamped) {
  Stored stored{event, std::string(event.payload.size() + MaxEncodedSize(fields), '\0')};
  net::ByteWriter out(stored.payload.data());
  out.Bytes(event.payload);
  WriteFields(fields, out);
  stored.payload.resize(out.size());
  stored_bytes_ += stored.size();
  if (stamped && event.timestamped) {
    held_.emplace(event.tag, std::move(stored));
  } else {
    unstamped_.push_back(std::move(stored));
  }
}

void Outbox::Stamp(Tag earliest) {
  for (Stored& stored : unstamped_) {
    stored.event.tag = std::max(stored.event.tag, earliest);
    if (stored.event.timestamped) {
      held_.emplace(stored.event.tag, std::move(stored));
    } else {
      Place(std::move(stored));
    }
  }
  unstamped_.clear();
  ReleaseThrough(earliest);
}

void Outbox::Thaw() {
  frozen_ = false;
  for (Stored& stored : std::exchange(unstamped_, {})) {
    stored.event.timestamped ? unstamped_.push_back(std::move(stored)) : Place(std::move(stored));
  }
  ReleaseThrough(time_->firm());
}

void Outbox::Release(Tag through) {
  while (!held_.empty() && held_.begin()->first <= through) {
    Place(std::move(held_.extract(held_.begin()).mapped()));
  }
}

void Outbox::Place(Stored stored) {
  stored_bytes_ -= stored.size();
  stored.event.payload = stored.payload;
  if (const auto dying = dying_.find(stored.event.object);
      dying != dying_.end() &&
      (stored.event.kind == Kind::kRemove || stored.event.kind >= Kind::kUnshared) &&
      dying->second <= stored.event.tag) {
    dying_.erase(dying);
  }
  publisher_->Write(stored.event, {});
}

void Outbox::Close(Tag last) {
  Stamp(last);
  if (!held_.empty()) last = held_.rbegin()->first;
  ReleaseThrough(last);
  publisher_->Write({.kind = Kind::kGoodbye, .timestamped = regulating_, .tag = last}, {});
}

}  // namespace lrd::core
