#include "federates/sdk/core/outbox.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "model/text.h"
#include "net/crypto.h"
#include "net/status.h"

namespace lrd::core {
namespace {

// What storing an event costs beyond its payload.
constexpr size_t kStoredOverhead = 128;

absl::Status NoSuchObject() {
  return absl::NotFoundError("that object was not registered by this federate, or was removed");
}

}  // namespace

Outbox::Outbox(std::string name, bool regulating, size_t max_bytes, const TimeKeeper* time,
               Publisher* publisher)
    : name_(std::move(name)),
      regulating_(regulating),
      max_bytes_(max_bytes),
      time_(time),
      publisher_(publisher) {}

absl::Status Outbox::Send(uint32_t class_id, Fields fields, const std::optional<Duration>& at) {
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
  const std::string chosen =
      name.empty() ? absl::StrCat("#", ++unnamed_objects_) : std::string(name);
  event.object = net::Hash64({name_, chosen});
  if (const auto dying = dying_.find(event.object); dying != dying_.end()) {
    event.tag = std::max(event.tag, dying->second);
  }
  if (!objects_.Add(event.object, {class_id, event.tag, event.tag})) {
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

absl::Status Outbox::Update(uint64_t object, Fields fields, const std::optional<Duration>& at) {
  Object* found = objects_.Find(object);
  if (found == nullptr) return NoSuchObject();
  Object& known = *found;
  Event event{.kind = Kind::kUpdate, .class_id = known.class_id, .object = object};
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
  const Object* found = objects_.Find(object);
  if (found == nullptr) return NoSuchObject();
  Event event{.kind = Kind::kRemove, .class_id = found->class_id, .object = object};
  LRD_RETURN_IF_ERROR(Prepare(event, {}, std::nullopt));
  if (found->last > event.tag) dying_[object] = event.tag = found->last;
  objects_.Remove(object);
  Submit(event, {});
  return absl::OkStatus();
}

void Outbox::Announce(Kind kind, uint32_t id, std::string_view payload) {
  Submit({.kind = kind,
          .timestamped = regulating_,
          .class_id = id,
          .tag = time_->firm(),
          .payload = payload},
         {});
}

absl::Status Outbox::Prepare(Event& event, Fields fields, const std::optional<Duration>& at) const {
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
        " without advancing; advance, use receive order, or raise Options::max_step_bytes"));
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

void Outbox::Submit(const Event& event, Fields fields) {
  last_was_timestamped_ = event.timestamped;
  const bool stamped = time_->started() && !(event.timestamped && time_->awaiting_event());
  if (stamped && (!event.timestamped || event.tag == time_->firm())) [[likely]] {
    publisher_->Write(event, fields);
    return;
  }
  Stored stored{event, std::string(event.payload.size() + MaxEncodedSize(fields), '\0')};
  net::ByteWriter out(stored.payload.data());
  out.Bytes(event.payload);
  WriteFields(fields, out);
  stored.payload.resize(out.size());
  stored_bytes_ += out.size() + kStoredOverhead;
  if (stamped) {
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

void Outbox::Release(Tag through) {
  while (!held_.empty() && held_.begin()->first <= through) {
    Place(std::move(held_.extract(held_.begin()).mapped()));
  }
}

void Outbox::Place(Stored stored) {
  stored_bytes_ -= stored.payload.size() + kStoredOverhead;
  stored.event.payload = stored.payload;
  if (const auto dying = dying_.find(stored.event.object); dying != dying_.end() &&
                                                           stored.event.kind == Kind::kRemove &&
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
