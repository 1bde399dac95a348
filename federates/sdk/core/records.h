// The records that a federate writes to its streams. docs/wire-format.md gives the layouts.

#ifndef LRD_FEDERATES_SDK_CORE_RECORDS_H_
#define LRD_FEDERATES_SDK_CORE_RECORDS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "lrd/values.h"
#include "model/tag.h"
#include "multicast/frames.h"
#include "net/byte_queue.h"
#include "net/bytes.h"

namespace lrd::core {

using model::Tag;
using multicast::Channel;
using multicast::kCommonChannel;
using multicast::kTimeChannel;
using multicast::MemberId;

inline constexpr size_t kMaxValueBytes = 256 << 20;
inline constexpr size_t kMaxRecordSize = kMaxValueBytes + (1 << 20);
inline constexpr size_t kMaxNameSize = 255;
inline constexpr uint32_t kMaxClasses = 1 << 16;

enum class Kind : uint8_t {
  // Events, which take their turn in logical time.
  kInteraction = 1,
  kDiscover,
  kUpdate,
  kRemove,
  kLeave,     // The object is no longer in the addressee's region.
  kHandover,  // Tells a joiner of a gift that was announced before it came.
  kShared,    // Values from one who has borrowed those attributes.
  kUnshared,  // From the lender, values that have come back. From a borrower, that it has no more.
  kSubscribe,
  kUnsubscribe,
  kMoveRegion,
  kOwnership,
  kRestarted,  // A new incarnation has registered all the objects that it takes over.
  kGoodbye,
  // Records that are acted on when they are read.
  kPromise = 16,
  kFence,
  kPeerRecord,
  kCombined,

  // Events that a receiver makes for itself.
  kLost = 24,
  kMissed,
};

// Flags in a record's first byte, beside the kind.
inline constexpr uint8_t kTimestamped = 0x80;
inline constexpr uint8_t kAddressed = 0x40;
inline constexpr uint8_t kClocked = 0x20;

// Whether events of this kind belong to a class, and so to a channel.
inline bool IsMessage(Kind kind) { return kind <= Kind::kUnshared; }

inline bool HasObject(Kind kind) { return kind >= Kind::kDiscover && IsMessage(kind); }

struct Event {
  Kind kind = Kind::kInteraction;
  bool timestamped = false;
  MemberId to = 0;  // If set, only that member takes it.
  // The sender's number for the class, or for its subscription.
  uint32_t class_id = 0;
  // If timestamped: when it happens, and its place among all of the sender's timestamped events.
  Tag tag;
  uint64_t count = 0;
  uint64_t object = 0;
  // In a paced run, the compounded clock when it was sent; otherwise zero.
  Duration sent{0};
  // Encoded fields. In a discovery, they follow the object's name.
  std::string_view payload;
};

// What a regulating federate tells the others about its future events.
struct Promise {
  // None will be earlier than this.
  Tag firm = Tag::BeforeStart();
  // How many it has written so far.
  uint64_t sent = 0;
  // Nor earlier than this, unless it gets an input that `basis` does not cover. See TimeKeeper.
  Tag conditional = Tag::BeforeStart();
  uint64_t basis = 0;

  friend bool operator==(const Promise&, const Promise&) = default;
};

// The least promise of all regulators whose id is at most `newest`. It counts once the reader has
// read these members' common streams so far, and likewise for every earlier one.
struct CombinedPromise {
  Tag bound;
  MemberId newest = 0;
  std::vector<std::pair<MemberId, uint64_t>> positions;
};

// Later records wait until `channel` has been read to `position`.
struct Fence {
  Channel channel = 0;
  uint64_t position = 0;
};

// ---- Writing. Each function appends one record.

struct EventBytes {
  std::string_view record;
  std::string_view payload;  // The end of the record.
};
// `count` stands for the event's own, and `fields` follow its payload. The result lasts until `out`
// changes.
EventBytes AppendEvent(net::ByteQueue& out, const Event& event, uint64_t count, Fields fields);
void AppendPromise(net::ByteQueue& out, const Promise& promise);
void AppendCombined(net::ByteQueue& out, const CombinedPromise& combined);
void AppendFence(net::ByteQueue& out, const Fence& fence);
void AppendPeerRecord(net::ByteQueue& out, std::string_view serialized);

absl::Status CheckArray(const Field& field);
size_t MaxEncodedSize(Fields fields);
void WriteFields(Fields fields, net::ByteWriter& out);

// ---- Reading. A parser returns nothing, or false, for bytes that are not valid. Those that run
// for each message are inlined, so that what they read stays in registers.

// The size of the record at the front of `bytes`, which may be more than they hold. 0 if there are
// too few bytes to tell.
inline size_t RecordSize(std::string_view bytes) {
  return bytes.size() < 4 ? 0 : size_t{4} + net::ByteReader(bytes).Fixed<uint32_t>();
}

[[gnu::always_inline]] inline Tag ReadTag(net::ByteReader& in) {
  return {Duration(in.Fixed<int64_t>()), static_cast<uint32_t>(in.Varint())};
}

// A kind that may be none of those named.
inline Kind KindOf(std::string_view record) {
  const uint8_t first = record.size() > 4 ? record[4] : 0;
  return static_cast<Kind>(first & ~(kTimestamped | kAddressed | kClocked));
}

inline std::string_view BodyOf(std::string_view record) { return record.substr(5); }

[[gnu::always_inline]] inline bool ParseEvent(std::string_view record, Event& event) {
  event.kind = KindOf(record);
  if (event.kind < Kind::kInteraction || event.kind > Kind::kGoodbye) return false;
  const uint8_t first = record[4];
  net::ByteReader in(BodyOf(record));
  event.to = (first & kAddressed) != 0 ? in.Varint() : 0;
  event.class_id = in.Varint();
  event.timestamped = (first & kTimestamped) != 0;
  event.tag.time = event.timestamped ? in.Fixed<Duration>() : Duration(0);
  event.tag.microstep = event.timestamped ? in.Varint() : 0;
  event.count = event.timestamped ? in.Varint() : 0;
  event.sent = (first & kClocked) != 0 ? in.Fixed<Duration>() : Duration(0);
  event.object = HasObject(event.kind) ? in.Fixed<uint64_t>() : 0;
  event.payload = in.rest();
  return in.ok() && event.tag >= Tag{} && event.sent >= Duration(0);
}

[[gnu::always_inline]] inline std::optional<Promise> ParsePromise(std::string_view record) {
  net::ByteReader in(BodyOf(record));
  Promise promise{.firm = ReadTag(in), .sent = in.Varint()};
  promise.conditional = promise.firm;
  if (!in.empty()) {
    promise.conditional = ReadTag(in);
    promise.basis = in.Fixed<uint64_t>();
  }
  if (!in.ok() || promise.firm < Tag{} || promise.conditional < promise.firm) return std::nullopt;
  return promise;
}

std::optional<CombinedPromise> ParseCombined(std::string_view record);
std::optional<Fence> ParseFence(std::string_view record);

// Takes the next field from a payload. Returns false at its end.
[[gnu::always_inline]] inline bool ReadField(net::ByteReader& in, Value& value) {
  value.name = in.String();
  value.type = in.Fixed<ValueType>();
  value.layout = value.type == ValueType::kArray ? in.String() : std::string_view();
  value.bytes = IsNumber(value.type) ? in.Bytes(8) : in.String();
  return in.ok() && value.type <= ValueType::kRegion;
}

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_RECORDS_H_
