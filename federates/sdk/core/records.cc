#include "federates/sdk/core/records.h"

namespace lrd::core {
namespace {

// Flags in a record's first byte, beside the kind.
constexpr uint8_t kTimestamped = 0x80;
constexpr uint8_t kAddressed = 0x40;
constexpr uint8_t kClocked = 0x20;
// Enough for any record's fixed part.
constexpr size_t kMaxHeaderSize = 80;

bool HasObject(Kind kind) { return kind >= Kind::kDiscover && kind <= Kind::kRemove; }

template <typename WriteBody>
std::string_view Append(net::ByteQueue& queue, uint8_t first, size_t extra, WriteBody write_body) {
  char* record = queue.Reserve(kMaxHeaderSize + extra);
  net::ByteWriter out(record + 4);
  out.Fixed(first);
  write_body(out);
  net::ByteWriter(record).Fixed(static_cast<uint32_t>(out.size()));
  queue.Commit(4 + out.size());
  return {record, 4 + out.size()};
}

void WriteTag(const Tag& tag, net::ByteWriter& out) {
  out.Fixed(tag.time.count());
  out.Varint(tag.microstep);
}

Tag ReadTag(net::ByteReader& in) {
  return {Duration(in.Fixed<int64_t>()), static_cast<uint32_t>(in.Varint())};
}

}  // namespace

std::string_view AppendEvent(net::ByteQueue& out, const Event& event, Fields fields) {
  const uint8_t first = static_cast<uint8_t>(event.kind) | (event.timestamped ? kTimestamped : 0) |
                        (event.to != 0 ? kAddressed : 0) |
                        (event.sent != Duration(0) ? kClocked : 0);
  const size_t extra = event.payload.size() + MaxEncodedSize(fields);
  return Append(out, first, extra, [&](net::ByteWriter& body) {
    if (event.to != 0) body.Varint(event.to);
    body.Varint(event.class_id);
    if (event.timestamped) {
      WriteTag(event.tag, body);
      body.Varint(event.count);
    }
    if (event.sent != Duration(0)) body.Fixed(event.sent);
    if (HasObject(event.kind)) body.Fixed(event.object);
    body.Bytes(event.payload);
    WriteFields(fields, body);
  });
}

void AppendPromise(net::ByteQueue& out, const Promise& promise) {
  Append(out, static_cast<uint8_t>(Kind::kPromise), 0, [&](net::ByteWriter& body) {
    WriteTag(promise.firm, body);
    body.Varint(promise.sent);
    if (promise.conditional <= promise.firm) return;
    WriteTag(promise.conditional, body);
    body.Fixed(promise.basis);
  });
}

void AppendFence(net::ByteQueue& out, const Fence& fence) {
  Append(out, static_cast<uint8_t>(Kind::kFence), 0, [&](net::ByteWriter& body) {
    body.Fixed(fence.channel);
    body.Varint(fence.position);
  });
}

void AppendPeerRecord(net::ByteQueue& out, std::string_view serialized) {
  Append(out, static_cast<uint8_t>(Kind::kPeerRecord), serialized.size(),
         [&](net::ByteWriter& body) { body.Bytes(serialized); });
}

size_t MaxEncodedSize(Fields fields) {
  size_t size = 0;
  for (const Field& field : fields) size += field.name().size() + field.bytes().size() + 8;
  return size;
}

void WriteFields(Fields fields, net::ByteWriter& out) {
  for (const Field& field : fields) {
    out.String(field.name());
    out.Fixed(field.type());
    if (field.type() == ValueType::kBytes) out.Varint(field.bytes().size());
    out.Bytes(field.bytes());
  }
}

Kind KindOf(std::string_view record) {
  const uint8_t first = record.size() > 4 ? record[4] : 0;
  return static_cast<Kind>(first & ~(kTimestamped | kAddressed | kClocked));
}

std::string_view BodyOf(std::string_view record) { return record.substr(5); }

bool ParseEvent(std::string_view record, Event& event) {
  event.kind = KindOf(record);
  if (event.kind < Kind::kInteraction || event.kind > Kind::kGoodbye) return false;
  const uint8_t first = record[4];
  net::ByteReader in(BodyOf(record));
  event.to = (first & kAddressed) != 0 ? in.Varint() : 0;
  event.class_id = in.Varint();
  event.timestamped = (first & kTimestamped) != 0;
  event.tag = event.timestamped ? ReadTag(in) : Tag{};
  event.count = event.timestamped ? in.Varint() : 0;
  event.sent = (first & kClocked) != 0 ? in.Fixed<Duration>() : Duration(0);
  event.object = HasObject(event.kind) ? in.Fixed<uint64_t>() : 0;
  event.payload = in.rest();
  return in.ok() && event.tag >= Tag{} && event.sent >= Duration(0);
}

std::optional<Promise> ParsePromise(std::string_view record) {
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

std::optional<Fence> ParseFence(std::string_view record) {
  net::ByteReader in(BodyOf(record));
  const Fence fence{in.Fixed<Channel>(), in.Varint()};
  if (!in.ok() || fence.channel >= multicast::kMaxChannels) return std::nullopt;
  return fence;
}

}  // namespace lrd::core
