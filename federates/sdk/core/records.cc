#include "federates/sdk/core/records.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace lrd::core {
namespace {

// Enough for any record's fixed part.
constexpr size_t kMaxHeaderSize = 80;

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

}  // namespace

[[gnu::flatten]] EventBytes AppendEvent(net::ByteQueue& out, const Event& event, uint64_t count,
                                        Fields fields) {
  const uint8_t first = static_cast<uint8_t>(event.kind) | (event.timestamped ? kTimestamped : 0) |
                        (event.to != 0 ? kAddressed : 0) |
                        (event.sent != Duration(0) ? kClocked : 0);
  const size_t extra = event.payload.size() + MaxEncodedSize(fields);
  size_t head = 0;
  const std::string_view record = Append(out, first, extra, [&](net::ByteWriter& body) {
    if (event.to != 0) body.Varint(event.to);
    body.Varint(event.class_id);
    if (event.timestamped) {
      WriteTag(event.tag, body);
      body.Varint(count);
    }
    if (event.sent != Duration(0)) body.Fixed(event.sent);
    if (HasObject(event.kind)) body.Fixed(event.object);
    head = 4 + body.size();
    body.Bytes(event.payload);
    WriteFields(fields, body);
  });
  return {record, {record.data() + head, record.size() - head}};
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

void AppendCombined(net::ByteQueue& out, const CombinedPromise& combined) {
  const size_t extra = combined.positions.size() * 2 * net::kMaxVarintSize;
  Append(out, static_cast<uint8_t>(Kind::kCombined), extra, [&](net::ByteWriter& body) {
    WriteTag(combined.bound, body);
    body.Varint(combined.newest);
    for (const auto& [member, position] : combined.positions) {
      body.Varint(member);
      body.Varint(position);
    }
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

absl::Status CheckArray(const Field& field) {
  constexpr std::string_view kElements[] = {"b1", "i1", "i2", "i4", "i8", "u1", "u2",
                                            "u4", "u8", "f2", "f4", "f8", "c8", "c16"};
  const std::vector<std::string_view> words = absl::StrSplit(field.layout(), ' ');
  size_t element = 0;
  bool valid = field.layout().size() <= kMaxNameSize &&
               std::ranges::count(kElements, words[0]) == 1 &&
               absl::SimpleAtoi(words[0].substr(1), &element);
  double size = element;
  for (size_t axis = 1; axis < words.size() && valid; ++axis) {
    uint32_t length = 0;
    valid = absl::SimpleAtoi(words[axis], &length);
    size *= length;
  }
  if (!valid) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the array '", field.name(), "' needs a layout such as 'f8' or 'u1 480 640 3'"));
  }
  if (words.size() == 1 ? field.bytes().size() % element == 0 : size == field.bytes().size())
    return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "the array '", field.name(), "' has ", field.bytes().size(),
      " bytes, which do not fit the layout '", field.layout().substr(0, kMaxNameSize), "'"));
}

size_t MaxEncodedSize(Fields fields) {
  size_t size = 0;
  for (const Field& field : fields)
    size += field.name().size() + field.layout().size() + field.bytes().size() + 10;
  return size;
}

void WriteFields(Fields fields, net::ByteWriter& out) {
  for (const Field& field : fields) {
    out.String(field.name());
    out.Fixed(field.type());
    if (field.type() == ValueType::kArray) out.String(field.layout());
    if (!IsNumber(field.type())) out.Varint(field.bytes().size());
    out.Bytes(field.bytes());
  }
}

std::optional<CombinedPromise> ParseCombined(std::string_view record) {
  net::ByteReader in(BodyOf(record));
  CombinedPromise combined{ReadTag(in), static_cast<MemberId>(in.Varint())};
  while (!in.empty()) {
    const MemberId member = in.Varint();
    combined.positions.emplace_back(member, in.Varint());
  }
  if (!in.ok() || combined.bound < Tag{}) return std::nullopt;
  return combined;
}

std::optional<Fence> ParseFence(std::string_view record) {
  net::ByteReader in(BodyOf(record));
  const Fence fence{in.Fixed<Channel>(), in.Varint()};
  if (!in.ok() || fence.channel >= multicast::kMaxChannels) return std::nullopt;
  return fence;
}

}  // namespace lrd::core
