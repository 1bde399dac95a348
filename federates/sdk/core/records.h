// The records that a federate writes to its streams. docs/wire-format.md gives the layouts.

#ifndef LRD_FEDERATES_SDK_CORE_RECORDS_H_
#define LRD_FEDERATES_SDK_CORE_RECORDS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "lrd/values.h"
#include "model/tag.h"
#include "multicast/frames.h"
#include "net/byte_queue.h"
#include "net/bytes.h"

namespace lrd::core {

using model::Tag;
using multicast::Channel;
using multicast::kCommonChannel;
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
  kSubscribe,
  kUnsubscribe,
  kRestarted,  // A new incarnation has registered all the objects that it takes over.
  kGoodbye,
  // Records that are acted on when they are read.
  kPromise = 16,
  kFence,
  kPeerRecord,
  // Events that a receiver makes for itself.
  kLost = 24,
  kMissed,
};

// Whether events of this kind belong to a class, and so to a channel.
inline bool IsMessage(Kind kind) { return kind <= Kind::kRemove; }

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

// Later records on the common channel wait until `channel` has been read to `position`.
struct Fence {
  Channel channel = 0;
  uint64_t position = 0;
};

// ---- Writing. Each function appends one record.

// `fields` follow the event's payload. Returns the record, which lasts until `out` changes.
std::string_view AppendEvent(net::ByteQueue& out, const Event& event, Fields fields = {});
void AppendPromise(net::ByteQueue& out, const Promise& promise);
void AppendFence(net::ByteQueue& out, const Fence& fence);
void AppendPeerRecord(net::ByteQueue& out, std::string_view serialized);

size_t MaxEncodedSize(Fields fields);
void WriteFields(Fields fields, net::ByteWriter& out);

// ---- Reading. A parser returns nothing, or false, for bytes that are not valid.

// The size of the record at the front of `bytes`, which may be more than they hold. 0 if there are
// too few bytes to tell.
inline size_t RecordSize(std::string_view bytes) {
  return bytes.size() < 4 ? 0 : size_t{4} + net::ByteReader(bytes).Fixed<uint32_t>();
}

// A kind that may be none of those named.
Kind KindOf(std::string_view record);
std::string_view BodyOf(std::string_view record);

bool ParseEvent(std::string_view record, Event& event);
std::optional<Promise> ParsePromise(std::string_view record);
std::optional<Fence> ParseFence(std::string_view record);

// Takes the next field from a payload. Returns false at its end.
inline bool ReadField(net::ByteReader& in, Value& value) {
  value.name = in.String();
  value.type = in.Fixed<ValueType>();
  value.bytes = value.type == ValueType::kBytes ? in.String() : in.Bytes(8);
  return in.ok() && value.type <= ValueType::kReal;
}

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_RECORDS_H_
